"""A batch's worlds, against the same worlds run alone."""

import os

import numpy as np
import pytest

from skein import Batch, InputError, ModelError, ModelWarning, Simulation, sweep

HERD = """local g = sk.globals { wish = 0 }
local Cow = sk.kind("cow", { age = "u8", mood = sk.enum { "calm", "cross" }, name = "string", weight = "f32",
                             mate = sk.ref "cow", gates = sk.array("vec2", 3) })
sk.setup(function() Cow:spawn(math.random(2, 6), function(me, i) me.name = "cow " .. i end) end)
sk.module "age" { each = Cow, run = function(me) me.age = me.age + 1 end }
sk.module "fate" { run = function()
  if g.wish == 1 then sk.stop() end
  if g.wish == 2 then error("as wished") end
  while g.wish == 3 do end
end }
sk.metric("age", function() return Cow:sum("age") end)
"""


def alone(model, seed, ticks, **params):
    simulation = Simulation(model, seed=seed, threads=1, **params)
    simulation.step(ticks)
    return simulation


@pytest.mark.parametrize("threads", [1, 3])
def test_each_world_has_the_bits_that_it_would_have_alone(tag, threads, monkeypatch):
    if threads > 1:
        monkeypatch.setenv("SKEIN_SPLIT", "always")
    seeds = [5, 2**64 - 1, 0]
    batch = Batch(tag, 3, seeds, threads=threads, prey=30)
    singles = [Simulation(tag, seed=seed, threads=1, prey=30) for seed in seeds]
    random = np.random.default_rng(1)
    for _ in range(15):
        pushes = random.normal(size=(3, 4, 2)).astype(np.float32)
        batch.set_column("predator.push", pushes)
        batch.step(2)
        for single, own in zip(singles, pushes):
            for agent, push in enumerate(own):
                single[f"predator/{agent + 1}/push"] = push
            single.step(2)
        assert batch.hashes == [single.hash for single in singles]
    assert len(set(batch.hashes)) == 3 and batch.ticks.tolist() == [30] * 3
    for name in ("prey.pos", "prey.id", "predator.sees"):
        expected = np.stack([single.column(name) for single in singles])
        assert batch.column(name).dtype == expected.dtype and np.array_equal(batch.column(name), expected)


def test_enough_worlds_to_copy_on_all_threads_share_one_watchdog(model):
    path = model('local g = sk.globals { x = 0 }\nsk.module "m" { run = function() g.x = g.x + 1 end }')
    before = len(os.listdir("/proc/self/task"))
    batch = Batch(path, 70, threads=2)
    assert len(os.listdir("/proc/self/task")) - before < 10
    batch.set_column("globals.x", np.arange(70).reshape(70, 1))
    batch.step(3)
    assert batch.column("globals.x").ravel().tolist() == list(range(3, 73))


@pytest.mark.parametrize("extra", [
    "",
    "local n = 0\nsk.module 'count' { compiled = false, run = function() n = n + 1; g.wish = -n end }",
    "local n = math.random()\nsk.module 'draw' { run = function() g.wish = -n end }",
    "Cow:mind { idle = function(me) sk.wait(math.random(2)); me.weight = me.weight + 1 end }",
])
def test_a_reset_world_is_a_fresh_one_and_the_others_go_on(model, extra):
    path = model(HERD + extra)
    batch = Batch(path, 3)
    batch.step(2)
    batch.reset([True, False, True], [7, 8, 9])
    batch.step(1)
    batch.reset(np.array([False, False, True]), [4])
    batch.step(3)
    assert batch.ticks.tolist() == [4, 6, 3]
    assert batch.hashes == [alone(path, seed, ticks).hash for seed, ticks in [(7, 4), (2, 6), (4, 3)]]
    batch.reset()
    assert batch.hashes == [alone(path, seed, 0).hash for seed in (7, 2, 4)]


def test_counts_that_differ_must_be_padded(model):
    path = model(HERD)
    batch = Batch(path, 4)
    counts = batch.counts("cow")
    assert counts.tolist() == [len(alone(path, seed, 0).column("cow.id")) for seed in (1, 2, 3, 4)]
    used = np.arange(counts.max()) < counts[:, None]
    assert not used.all()
    with pytest.raises(InputError, match="fill="):
        batch.column("cow.age")
    for fill in (-1, np.nan):
        with pytest.raises(InputError, match="cannot be filled"):
            batch.column("cow.age", fill=fill)
    with pytest.raises(InputError, match="padded=True"):
        batch.set_column("cow.age", used.astype(int))

    batch.set_column("cow.age", np.where(used, 9, -1), padded=True)
    assert np.array_equal(batch.column("cow.age", fill=0), used * 9)
    assert np.array_equal(batch.column("metrics.age"), np.zeros((4, 1)))
    batch.step()
    assert np.array_equal(batch.column("metrics.age")[:, 0], counts * 10)
    assert np.array_equal(np.isnan(batch.column("cow.gates", fill=np.nan)[:, :, 2, 1]), ~used)
    room = np.empty((4, 8), np.float32)
    assert batch.column("cow", "age", fill=-1, out=room) is room and (room == 10).sum(axis=1).tolist() == list(counts)


def test_strings_enums_and_refs_go_in_and_out(model):
    batch = Batch(model(HERD), 2, seeds=[3, 3])
    count = batch.counts("cow")[0]
    assert batch.column("cow.name")[1].tolist() == [f"cow {i + 1}" for i in range(count)]
    for name, values in {"cow.name": ["é", "b"], "cow.mood": ["cross", "calm"], "cow.mate": [0, 2]}.items():
        batch.set_column(name, np.repeat(values, count).reshape(2, count))
        assert batch.column(name).tolist() == [[value] * count for value in values]
    assert batch.column("cow.mood", native=True)[:, 0].tolist() == [1, 0]
    assert batch.column("cow.weight", native=True).dtype == np.float32


@pytest.mark.parametrize("name, last, error", [
    ("cow.age", 256, "256 does not fit in field 'age' of cow.*\n.*in world 1, agent cow/"),
    ("cow.mood", "glum", '"glum" does not fit'),
    ("cow.mate", 99, "the id of a living cow"),
    ("cow.id", 1, "cannot be set"),
    ("cow.aeg", 1, "did you mean 'cow.age'"),
    ("cow.gates", 1, r"shaped \(2, agents, 3, 2\)"),
    ("cow.weight", "heavy", "cannot take an array"),
    ("cow", 1, "is a table"),
])
def test_a_write_reaches_every_world_or_none(model, name, last, error):
    batch = Batch(model(HERD), 2, seeds=[3, 3])
    before = batch.hashes
    values = np.full((2, batch.counts("cow")[0]), "cross" if isinstance(last, str) else 1)
    values[-1, -1] = last
    with pytest.raises(InputError, match=error):
        batch.set_column(name, values)
    assert batch.hashes == before


@pytest.mark.parametrize("wish, error", [(2, "as wished"), (3, "timeout")])
def test_a_world_that_stops_or_fails_leaves_the_others_alone(model, wish, error):
    path = model(HERD)
    batch = Batch(path, 3, timeout=1.5)
    batch.set_column("globals.wish", [[1], [wish], [0]])
    with pytest.raises(ModelError, match=f"(?s){error}.*in world 1, module 'fate', tick 1"):
        batch.step()
    assert batch.stopped.tolist() == [True, True, False] and batch.column("globals.wish")[1, 0] == wish
    with pytest.raises(ModelError, match=error):
        batch.step()
    batch.reset([False, True, False])
    batch.step(4)
    assert batch.ticks.tolist() == [1, 4, 5]
    assert batch.hashes[1:] == [alone(path, 2, 4).hash, alone(path, 3, 5).hash]


def test_a_param_keeps_its_keyword(model):
    path = model('local p = sk.params { seeds = 1, options = 1, threads = 1 }\nlocal g = sk.globals { x = 0 }\n'
                 'sk.setup(function() g.x = p.seeds * p.options * p.threads + math.random() end)')
    batch = Batch(path, 1, seeds=2, threads=1, params={"threads": 5}, options={"seeds": [9]})
    assert batch.hashes == [Simulation(path, seed=9, params={"seeds": 2, "threads": 5}).hash]
    assert int(Batch(path, 1, options=3).column("globals.x")[0, 0]) == 3


def test_mistakes_are_named(model):
    path = model(HERD)
    with pytest.raises(ModelError, match="no param 'cows'"):
        Batch(path, 2, cows=3)
    for worlds, seeds in [(0, None), (10**9, None), (2, [1]), (2, [1, -1]), (2, [1, 2.5])]:
        with pytest.raises(InputError):
            Batch(path, worlds, seeds)
    with pytest.raises(ModelError, match="depend on its seed"):
        Batch(model('sk.kind("a", { x = sk.array("u8", math.random(1000)) })'), 2)

    batch = Batch(model(HERD), 2)
    with pytest.raises(InputError, match="a mask is 2 booleans"):
        batch.reset([0, 2])
    with pytest.raises(InputError, match="cannot hold"):
        batch.column("globals.wish", out=np.empty((2, 1), np.int32))
    batch.close()
    with pytest.raises(InputError, match="closed"):
        batch.step()


def test_a_warning_is_given_once(model):
    with pytest.warns(ModelWarning, match="ignored") as given:
        Batch(model("sk.params { a = { 1, min = 0 } }\nsk.params { a = { 1, min = 1 } }"), 3)
    assert len(given) == 1


def test_many_worlds_have_data_and_a_host(model):
    file = model("""local p, g, twice = sk.params { add = 0 }, sk.globals { n = 0 }, sk.host "twice"
        sk.setup(function() g.n = twice(sk.read_csv("n.csv")[1].n) + p.add end)
        sk.metric("n", function() return g.n end)""")
    given = {"data": {"n.csv": {"n": [21]}}, "host": {"twice": lambda n: 2 * n}}
    assert Batch(file, 3, None, 2, **given).column("globals.n").tolist() == [[42]] * 3
    assert sweep(file, design={"add": [1, 2]}, ticks=1, progress=False, **given)["n"].tolist() == [43, 44]
