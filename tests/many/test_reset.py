"""A simulation that is reset, against a fresh one."""

import pytest

from skein import InputError, ModelError, Simulation

TOWN = """local p = sk.params { side = 10, people = 20, step = { 1, max = 5 }, word = "a", loud = false, fails = -1 }
print "loading"
local town = sk.space { size = { p.side, p.side } }
local Person = sk.kind("person", { pos = town, name = "string" })
local Moves = sk.log("moves", { who = sk.ref "person" })
local count = 0
sk.setup(function() Person:spawn(p.people, function(me) me.pos, me.name = town:random_point(), p.word end) end)
sk.setup(function() assert(p.fails ~= 0, "no start") end)
Person:mind { idle = function(me)
  sk.wait(math.random(3))
  count = count + (p.loud and 2 or 1)
  me.pos = me.pos + town:random_direction() * (p.step + count % 3 + sk.noise(count / 7))
  Moves:add { who = me }
  assert(sk.tick() ~= p.fails, "tripped")
  if math.random() < 0.05 then me:die() end
end }
sk.metric("people", function() return Person:count() end)
"""


def assert_goes_on_as(simulation, fresh):
    assert (simulation.tick, simulation.hash) == (0, fresh.hash)
    simulation.step(8)
    fresh.step(8)
    assert simulation.state_hash == fresh.state_hash
    assert simulation.metrics().equals(fresh.metrics()) and simulation.table("moves").equals(fresh.table("moves"))


@pytest.mark.parametrize("extra, changes, loads", [
    ("", {}, 0),
    ("", {"seed": 9}, 0),
    ("", {"people": 7, "word": "b", "loud": True, "side": 10}, 0),
    ("", {"side": 30}, 1),
    ("count = math.random(100)", {"seed": 9}, 1),
    ("count = math.random(100)", {"people": 7}, 0),
])
def test_it_is_a_fresh_run_that_keeps_what_is_not_given(model, capfd, extra, changes, loads):
    path = model(TOWN + extra)
    town = Simulation(path, seed=4, people=12)
    town.step(5)
    town["params/step"] = 0.1 + 0.2
    town.command(spawn="person", fields={"pos": [1, 1]}, tick=7)
    capfd.readouterr()
    town.reset(**changes)
    assert "".join(capfd.readouterr()).count("loading") == loads
    given = {"seed": 4, "people": 12, "step": 0.1 + 0.2, **changes}
    assert_goes_on_as(town, Simulation(path, **given))
    town.reset(params={"fails": -2})
    assert_goes_on_as(town, Simulation(path, **given, fails=-2))


def test_a_copy_and_a_loaded_run_start_from_setup(model):
    path = model(TOWN)
    town = Simulation(path, people=5)
    town.step(3)
    for other in (town.copy(seed=2, step=3), Simulation.load(town.save_bytes(), seed=2, step=3)):
        other.reset()
        assert_goes_on_as(other, Simulation(path, seed=2, people=5, step=3))


def test_it_undoes_a_fault(model):
    path = model(TOWN)
    town = Simulation(path, fails=3)
    with pytest.raises(ModelError, match="tripped"):
        town.step(5)
    with pytest.raises(ModelError, match="no start"):
        town.reset(fails=0)
    with pytest.raises(ModelError, match="no start"):
        town.step()
    town.reset(fails=-1)
    assert_goes_on_as(town, Simulation(path))


@pytest.mark.parametrize("changes, error", [({"step": 6}, "at most 5"), ({"stpe": 1}, "did you mean 'step'"),
                                            ({"side": 0}, "size of a space"), ({"seed": -1}, "the seed")])
def test_a_mistake_changes_nothing(model, changes, error):
    town = Simulation(model(TOWN))
    town.step(2)
    before = town.state_hash
    with pytest.raises(InputError, match=error):
        town.reset(**changes)
    assert town.state_hash == before


def test_a_recording_holds_one_run(model, tmp_path):
    with Simulation(model(TOWN), record=tmp_path / "run.db") as town, pytest.raises(InputError, match="recorded"):
        town.reset()
