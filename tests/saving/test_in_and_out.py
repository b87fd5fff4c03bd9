"""Arrays, files, orders and calls between Python and a run."""

import ctypes
import json
import math
import urllib.error
import urllib.request

import numpy as np
import pandas as pd
import pytest

from skein import InputError, ModelError, ModelWarning, Recording, Simulation, _arrow

TOWN = """local sk = require "skein"
local town = sk.space { size = { 10, 10 }, edges = "wrap" }
local Person = sk.kind("person", {
  pos = town, age = "u8", height = "f32", wealth = 5, tame = false, name = "string", job = sk.enum { "none", "smith" },
  friend = sk.ref "person", seen = "i32", trail = sk.list("f64", 2),
})
sk.module "look" { each = Person, run = function(me) me.seen = 0 for _ in Person:near(me, 2) do
  me.seen = me.seen + 1
end end }
"""


@pytest.fixture
def write(tmp_path):
    def to_file(source):
        (tmp_path / "m.lua").write_text(source)
        return tmp_path / "m.lua"
    return to_file


def people(count):
    dice = np.random.default_rng(1)
    return pd.DataFrame({
        "pos.x": dice.uniform(-5, 15, count), "pos.y": dice.uniform(0, 10, count), "age": dice.integers(0, 99, count),
        "height": dice.random(count), "tame": dice.random(count) < 0.5, "name": [f"é{i % 7}" for i in range(count)],
        "job": pd.Categorical(dice.choice(["none", "smith"], count))})


def test_bulk_changes_are_what_commands_do_one_by_one(write):
    bulk, single, table = Simulation(write(TOWN)), Simulation(write(TOWN)), people(60)
    for run in (bulk, single):  # So that rows are not in id order.
        for _ in range(40):
            run.command(spawn="person", fields={"pos": [(_ * 7) % 10, _ % 9]})
        run.step(2)

    assert bulk.spawn("person", table).tolist() == list(range(41, 101))
    for row in table.to_dict("records"):
        single.command(spawn="person", fields={"pos": [row.pop("pos.x"), row.pop("pos.y")], **row})
    for run in (bulk, single):
        run.step()
    assert bulk.hash == single.hash

    bulk.set_column("person.pos", np.arange(200).reshape(100, 2) / 7)
    bulk.set_column("person.friend", [3, None], ids=[9, 4])
    bulk.set_column("person.wealth", pd.Series([1.5, 2.5], pd.Index([7, 2], name="id")))
    for index in range(100):
        single[f"person/{index + 1}/pos"] = [2 * index / 7, (2 * index + 1) / 7]
    single["person/9/friend"], single["person/7/wealth"], single["person/2/wealth"] = {"agent": "person/3"}, 1.5, 2.5
    for run in (bulk, single):
        run.step()
    assert bulk.hash == single.hash

    bulk.kill("person", [3, 100])
    assert bulk["person/9/friend"] is None and len(bulk.column("person.id")) == 98


def test_a_wrong_change_changes_nothing(write):
    run = Simulation(write(TOWN))
    run.spawn("person", people(3))
    state, places = run.state_hash, np.ones((3, 2))
    for wrong, complaint in [
        (lambda: run.set_column("person.age", [1, 2, 256]), "256 does not fit"),
        (lambda: run.set_column("person.age", [1, 2, 2.5]), "2.5 does not fit"),
        (lambda: run.set_column("person.age", [1, 2]), r"needs the shape \(3,\)"),
        (lambda: run.set_column("person.age", ["a", "b", "c"]), "does not hold strings"),
        (lambda: run.set_column("person.pos", places.T), r"needs the shape \(3, 2\)"),
        (lambda: run.set_column("person.pos", places * np.nan), "position"),
        (lambda: run.set_column("person.job", ["none", "smith", "king"]), '"king" does not fit'),
        (lambda: run.set_column("person.name", ["a", None, "c"]), "None does not fit"),
        (lambda: run.set_column("person.friend", [1, 2, 9]), "living person"),
        (lambda: run.set_column("person.age", [1, 2], ids=[1, 9]), "no living person with id 9"),
        (lambda: run.set_column("person.age", [1, 2], ids=[True, False]), "whole numbers"),
        (lambda: run.set_column("person.id", [4, 5, 6]), "cannot be set"),
        (lambda: run.set_column("person.aeg", [1, 2, 3]), "did you mean 'age'"),
        (lambda: run.spawn("person", {"pos": places, "age": [1, 2, -1]}), "in row 2 of the newborn"),
        (lambda: run.spawn("person", {"pos": places, "age": [1, 2]}), "differ in length"),
        (lambda: run.spawn("person", {"pos.x": [1]}), "all of pos.x, pos.y"),
        (lambda: run.spawn("person", {"pos": places, "trail": places}), "trail.length"),
        (lambda: run.spawn("person", 2), "needs its position"),
        (lambda: run.spawn("persn", 2), "did you mean 'person'"),
        (lambda: run.spawn("person", 10**9), "at most"),
        (lambda: run.kill("person", [1, 9]), "no living person with id 9"),
    ]:
        with pytest.raises(InputError, match=complaint):
            wrong()
        assert run.state_hash == state, complaint
    assert run.spawn("person", {"pos": places, "age": 7}).tolist() == [4, 5, 6]
    assert run.column("person.wealth").tolist() == [5] * 6


def test_a_table_goes_back_in_as_it_came_out(write):
    first, second = Simulation(write(TOWN)), Simulation(write(TOWN))
    first.spawn("person", people(20).assign(friend=2))
    first["person/3/trail"] = [4]
    second.spawn("person", first.table("person"))
    assert second.hash == first.hash


def test_vectors_come_as_a_frame_or_an_array_holds_them(write):
    run = Simulation(write(TOWN))
    run.spawn("person", pd.DataFrame({"pos": [(1, 2), np.array([3, 4])]}))
    run.spawn("person", np.array([((5, 6), 7)], [("pos", "f8", 2), ("age", "u1")]))
    assert run.column("person.pos").tolist() == [[1, 2], [3, 4], [5, 6]] and run["person/3/age"] == 7
    with pytest.raises(TypeError, match="a frame, a dict of columns or a count"):
        run.spawn("person", [{"pos": [1, 2]}])
    with pytest.raises(InputError, match="masked"):
        run.set_column("person.wealth", np.ma.masked_array([1, 2, 3], [False, True, False]))
    with pytest.raises(InputError, match="nan does not fit"):
        run.set_column("person.job", pd.Categorical(["smith", None, "none"]))


def test_a_column_comes_in_its_own_type_or_into_an_array(write):
    run, table = Simulation(write(TOWN)), people(50)
    run.spawn("person", table)
    run.step()
    native = {field: run.column("person", field, native=True) for field in ("id", "age", "height", "tame", "job")}
    assert [str(each.dtype) for each in native.values()] == ["int64", "uint8", "float32", "bool", "uint8"]
    assert np.array_equal(native["height"], table.height.astype("f4")) and run.column("person.height").dtype == "f8"
    assert np.array_equal(native["job"], table.job.cat.codes) and list(run.column("person.job")) == list(table.job)

    room, strided = np.zeros((50, 2), "f4"), np.zeros((50, 3))
    assert run.column("person.pos", out=room) is room and np.array_equal(room[:, 1], table["pos.y"].astype("f4"))
    run.column("person.age", out=strided[:, 1])
    assert np.array_equal(strided.sum(axis=1), table.age)
    for wrong in (np.zeros(49), np.zeros(50, "i4"), np.zeros(50, bool), run.column("person.wealth")):
        with pytest.raises(InputError):
            run.column("person.height", out=wrong)


def test_an_arrow_capsule_holds_a_stream_for_as_long_as_it_lives(zoo):
    open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi))
    with Simulation(zoo) as run:
        kept = run.arrow("animal").__arrow_c_stream__()
        for _ in range(9):
            run.arrow("births").__arrow_c_stream__()
        with pytest.raises(InputError, match="its table is 'animal'"):
            run.arrow("animal.age")
    assert len(_arrow._lent) == 2

    # A stream is five pointers, of which `get_next` is the second, and an array starts with its length.
    stream, array = open_capsule(kept, b"arrow_array_stream"), (ctypes.c_int64 * 10)()
    get_next = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    assert get_next((ctypes.c_void_p * 5).from_address(stream)[1])(stream, array) == 0 and array[0] == 3


def test_data_stands_in_for_files_and_is_kept(write, skein):
    model = write("""local sk = require "skein"
        local A = sk.kind("a", { age = 0, old = false, note = "string" })
        sk.setup(function() for _, row in ipairs(sk.read_csv "in/ages.csv") do
          A:spawn { age = row.age * require "scale", old = row.old, note = sk.read_text "note.txt" }
        end end)""")
    (skein.folder / "note.txt").write_text("from the disk")
    ages = pd.DataFrame({"age": [0.1 + 0.2, 70], "old": [False, True]})
    with Simulation(model, data={"./in/ages.csv": ages, "scale.lua": b"return 2"}, record=skein.folder / "r.db") as run:
        assert run.table("a").to_dict("list") == {"age": [2 * (0.1 + 0.2), 140], "note": ["from the disk"] * 2,
                                                  "old": [False, True]}
        assert run.copy().hash == run.hash
    skein("replay", "r.db")
    with pytest.warns(ModelWarning, match="has not read 'notes.txt'"):
        Simulation(model, data={"in/ages.csv": ages, "scale.lua": "return 2", "notes.txt": ""})


def test_tickets_say_how_each_order_went(patrol):
    run = Simulation(patrol, guards=0)
    ids = run.spawn("unit", {"pos": np.ones((5, 2))})
    run.kill("unit", ids[4])
    tickets = run.order("unit", ids, "rest", each=[1, 50, 50, 50, 1])
    assert tickets.status == ["queued"] * 4 + ["failed"]
    run.step(3)
    before = run.snapshot()
    tickets[1].cancel()
    run.kill("unit", ids[2])
    assert tickets.status == ["done", "cancelled", "failed", "running", "failed"] and tickets[3].status == "running"
    assert len(run.table("reports")) == 2  # One has had its rest, and one was buried.

    run.restore(before)
    assert Simulation.load(run.save_bytes()).tickets(tickets.numbers).status == tickets.status
    assert tickets[1:4].status == ["running"] * 3
    for wrong in (lambda: run.order("unit", [99], "rest"), lambda: run.order("unit", ids, "rset"),
                  lambda: run.order("unit", ids, "rest", each=[1]), lambda: run.tickets([6]).status):
        with pytest.raises(InputError):
            wrong()


def test_old_tickets_stay_known_and_take_little_room(patrol):
    run = Simulation(patrol, guards=0)
    ids = run.spawn("unit", {"pos": np.ones((100, 2))})
    rounds = []
    for number in range(60):
        rounds.append(run.order("unit", ids, "move", {"vec2": [1, 1] if number % 2 else [30, 30]}, replace=True))
        run.set_column("unit.pos", 1, ids)
        run.step(4)
    assert [set(each.status) for each in rounds] == [{"cancelled"}, {"done"}] * 30
    assert len(run.save_bytes()) < 60_000


SEER = """local sk = require "skein"
local ask = sk.host "ask"
local g, A = sk.globals { sum = 0, caught = "string" }, sk.kind("a", { x = 0 })
sk.setup(function() A:spawn(2, function(me) me.x = ask(nil, math.huge) end) end)
A:mind { idle = function(me) me.x = ask(me, sk.vec2(1, sk.tick()), { far = true }).y end }
sk.module "m" { compiled = false, run = function()
  local ok, answer = pcall(ask, "sum")
  if ok then g.sum = g.sum + answer else g.caught = answer end
end }
"""


def test_a_hosts_answers_are_recorded(write, skein):
    asked, dice = [], np.random.default_rng()

    def ask(*arguments):
        asked.append(arguments)
        if arguments == ("sum",) and len(asked) % 4 == 1:
            raise LookupError("no idea")
        return {"vec2": dice.random(2)} if len(arguments) == 3 else dice.random()

    with Simulation(write(SEER), host={"ask": ask}, record=skein.folder / "r.db") as run:
        run.step(3)
        undone = run.snapshot()
        run.step(9)
        run.restore(undone)
        run.step(12)
        assert run["globals/sum"] > 0 and "LookupError: no idea" in run["globals/caught"]
    assert asked[0] == (None, math.inf) and asked[2] == ({"agent": "a/1"}, [1, 1], {"far": True})
    assert "from tick 0 to 15." in skein("replay", "r.db").stdout
    assert Simulation.load(skein.folder / "r.db", tick=7).hash == Recording(skein.folder / "r.db").hashes()[7]
    assert "has no host" in skein("resume", "r.db", "--ticks", 20, status=1).stderr


def test_a_hosts_failure_names_the_models_line(write):
    model = write("""local sk = require "skein"
        local ask = sk.host "ask"
        sk.module "m" { compiled = false, run = function() ask() end }""")
    for function, complaint, cause in [(lambda: 1 / 0, "division by zero", ZeroDivisionError),
                                       (lambda: run.tick, "cannot use the simulation", InputError),
                                       (lambda: run.close(), "cannot use the simulation", InputError),
                                       (object, "cannot be sent", TypeError)]:
        run = Simulation(model, host={"ask": function})
        with pytest.raises(ModelError, match=complaint) as caught:
            run.step()
        assert caught.value.line == 3 and isinstance(caught.value.__cause__, cause)
    with pytest.raises(ModelError, match='turns = "id"'):
        Simulation(write(TOWN + 'sk.module "m" { each = Person, run = sk.host "ask" }'))


EVENTS = """local sk = require "skein"
local p, Log = sk.params { rows = 1 }, sk.log("died", { n = 0, how = "string" })
sk.module "m" { run = function()
  for n = 1, p.rows do Log:add { n = n, how = sk.tick() % 2 == 0 and "a" or "b" } end
end }
"""


@pytest.mark.parametrize("history", [True, False])
def test_drain_gives_each_row_once(write, history):
    run = Simulation(write(EVENTS), history=history)
    run.step(200)
    first = run.drain("died")
    assert list(first.index) == list(range(1, 201)) and list(first.how) == ["b", "a"] * 100
    assert run.drain("died").empty
    drained = run.snapshot()
    for _ in range(2):
        run.step(3)
        assert list(run.drain("died").index) == [201, 202, 203]
        assert len(run.table("died")) == (203 if history else 1)
        run.restore(drained)
    with pytest.raises(InputError, match="did you mean 'died'"):
        run.drain("dide")


def test_rows_that_nobody_has_asked_for_are_bounded(write):
    run = Simulation(write(EVENTS), history=False, rows=100_000)
    run.step(6)
    with pytest.warns(ModelWarning, match="the first 400000 rows of 'died' were not kept"):
        assert len(run.drain("died")) == 200_000
    run.step(6)
    assert len(run.drain("died")) == 600_000


def test_the_view_follows_the_host(patrol):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path, body=None):
        request = urllib.request.Request(view.url + path, body, {"Content-Type": "application/json"})
        with direct.open(request, timeout=20) as response:
            return json.load(response)

    run = Simulation(patrol)
    with run.view() as view:
        run.step(7)
        assert get("api/status")["tick"] == 7 and get("api/keys/unit/2/name") == "guard 2"
        assert get("api/commands", b'{"set": "params/pace", "value": 2}') == {"tick": 8}
        run.step()
        assert run["params/pace"] == 2 and f'<iframe src="{view.url}"' in view._repr_html_()
        assert get("page/state")["mode"] == "hosted"
        with pytest.raises(urllib.error.HTTPError, match="400"):
            get("page/control", b'{"action": "seek", "value": 3}')
        with direct.open(view.url + "page/save", timeout=20) as save:
            assert Simulation.load(save.read()).state_hash == run.state_hash
        with direct.open(view.url + "page/metrics", timeout=20) as table:
            assert len(table.readlines()) == 1 + 9
        with direct.open(view.url, timeout=20) as page:
            assert "frame-ancestors 'self' http://localhost:*" in page.headers["Content-Security-Policy"]
    with pytest.raises(urllib.error.URLError):
        get("api/status")
