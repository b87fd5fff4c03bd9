"""Rewinding, branching and editing a run under `skein view`. Whatever it shows must be what `skein run` gives."""

import csv
import io
import json
import random

import pytest
from viewing import DRIFT

# Chance, a mind that is paused most of the time, a log, and deaths.
HERD = """local sk = require "skein"
local p = sk.params { cows = 6, pace = 1, fails_at = -1 }
local field = sk.space { size = { 50, 50 } }
local Cow = sk.kind("cow", { pos = field, meals = 0, walked = 0 })
local Meal = sk.log("meal", { size = 0 })
Cow:mind {
  idle = function(me)
    sk.wait(math.random(3, 9))
    me.meals = me.meals + 1
    Meal:add { size = math.random() }
  end,
  orders = { sulk = function(me) sk.wait(2) return false end, go = function(me) me:die() end },
}
sk.setup(function() Cow:spawn(p.cows, function(me) me.pos = field:random_point() end) end)
sk.module "walk" { each = Cow, run = function(me)
  assert(sk.tick() ~= p.fails_at or me.id ~= 3, "stumbled")
  me.walked = me.walked + p.pace * math.random()
end }
sk.metric("walked", function() return Cow:sum("walked") end)
sk.view { cow = { color = "red" } }
"""
FASTER = HERD.replace("p.pace * math.random()", "100")


@pytest.fixture
def herd(view, skein):
    """Paused at tick 40."""
    skein.write("herd.lua", HERD)

    def start(*arguments, tick=40):
        server = view("--rate", 0.001, *arguments, file="herd.lua")
        server.go_to(tick)
        return server

    return start


def saved(server, skein, name="page.sav"):
    (skein.folder / name).write_bytes(server.page("save"))
    return name


def assert_is_run(server, skein, tick, *commands):
    """The whole state on show is that of an unbroken run with these commands."""
    skein.write("original.lua", HERD)
    skein.write("c.jsonl", "".join(json.dumps(command) + "\n" for command in commands))
    given = ("--commands", "c.jsonl") if commands else ()
    assert server.tick() == tick
    later = skein.summary("--from", saved(server, skein), "--ticks", tick + 20)
    assert later["hash"] == skein.summary("original.lua", "--ticks", tick + 20, *given)["hash"]


def table(server, route):
    return list(csv.reader(io.StringIO(server.page(route).decode())))


def causes(state):
    return [future["cause"] for future in state["futures"]]


def test_any_tick_comes_back_with_its_minds_and_its_commands(herd, skein):
    server = herd(tick=10)
    assert server.command(set="params/pace", value=3) == 200
    seen = {}
    for tick in range(11, 41):
        server.go_to(tick)
        seen[tick] = (server.get("keys/cow/2"), server.get("keys/cow/2/mind"))
    for tick in (25, 11, 39, 12, 40):
        server.go_to(tick)
        assert (server.get("keys/cow/2"), server.get("keys/cow/2/mind")) == seen[tick]
    server.go_to(3)
    assert server.get("keys/params/pace") == 1
    server.control("rate", value=2000)
    server.control("play")
    server.until(lambda status: status["tick"] > 60)
    server.go_to(60)
    assert_is_run(server, skein, 60, {"tick": 11, "set": "params/pace", "value": 3})
    assert len(server.state()["futures"]) == 1


def test_a_change_in_the_past_begins_a_future_and_the_old_one_stays(herd, skein):
    server = herd(tick=30)
    server.command(set="cow/1/meals", value=50)
    server.go_to(40)
    server.go_to(20)
    server.command(set="params/pace", value=4)
    server.command(set="params/pace", value=5)
    state = server.state()
    assert (causes(state), state["future"]) == (["the first run", "pace = 5"], 2)
    assert state["pending"] == {"params/pace": {"tick": 21, "value": 5}}
    server.go_to(35)
    assert_is_run(server, skein, 35, {"tick": 21, "set": "params/pace", "value": 5})

    server.control("choose", future=1, value=35)
    assert_is_run(server, skein, 35, {"tick": 31, "set": "cow/1/meals", "value": 50})
    rows = table(server, "futures")
    walked = {(future, int(tick)): value for future, tick, value in rows[1:]}
    assert rows[0] == ["future", "tick", "walked"] and len(walked) == 41 + 36
    assert walked["1", 20] == walked["2", 20] and walked["1", 21] != walked["2", 21]

    server.control("drop", future=1)
    assert causes(server.state()) == ["pace = 5"]
    server.go_to(5)
    assert_is_run(server, skein, 5)


@pytest.mark.parametrize("seed", [1, 2])
def test_any_walk_among_the_futures_shows_runs_that_could_have_been(herd, skein, seed):
    dice = random.Random(seed)
    server = herd(tick=10)
    futures, present, tick = {1: {"head": 10, "given": []}}, 1, 10
    for _ in range(40):
        future = futures[present]
        move = dice.choice(["go", "go", "change", "choose"])
        if move == "go":
            tick = dice.randint(0, future["head"] + 8)
            future["head"] = max(future["head"], tick)
            server.go_to(tick)
        elif move == "choose":
            present = dice.choice(sorted(futures))
            tick = dice.randint(0, futures[present]["head"])
            server.control("choose", future=present, value=tick)
        elif tick == future["head"] or len(futures) < 8:
            if tick < future["head"]:
                present = len(futures) + 1
                futures[present] = {"head": tick, "given": [each for each in future["given"] if each[0] < tick]}
            command = {"tick": tick + dice.choice([1, 1, 6]), **dice.choice([
                {"set": "params/pace", "value": dice.random()}, {"order": "sulk", "to": f"cow/{dice.randint(1, 6)}"}])}
            assert server.command(**command) == 200
            futures[present]["given"].append((tick, command))
    assert len(futures) > 2
    for number, future in futures.items():
        server.control("choose", future=number, value=future["head"])
        assert_is_run(server, skein, future["head"], *(command for _, command in future["given"]))


def test_a_restart_keeps_the_params_and_the_run_before_it(herd):
    server = herd()
    walked = server.get("keys/metrics/walked")
    server.command(set="params/pace", value=2)
    server.control("restart", seed="7", params={"cows": 2})
    assert causes(server.state()) == ["the first run", "cows = 2, seed 7"]
    assert server.get("keys/params") == {"cows": 2, "pace": 2, "fails_at": -1}
    server.control("choose", future=1, value=40)
    assert (server.get("keys/metrics/walked"), server.get("status")["seed"]) == (walked, 1)
    for _ in range(9):
        server.control("restart", seed="1", params={})
        server.go_to(1)
    assert len(server.state()["futures"]) == 8


def test_an_edit_keeps_the_world_and_the_past_keeps_its_source(herd, skein):
    server = herd()
    server.command(set="params/pace", value=2)
    server.go_to(41)
    walked = server.get("keys/cow/1/walked")
    skein.write("herd.lua", FASTER)
    state = server.state(lambda state: state["futures"][0]["edits"] == [41])
    assert (state["offer"], server.get("keys/cow/1/walked"), server.get("keys/params/pace")) == ("", walked, 2)
    server.go_to(43)
    assert server.get("keys/cow/1/walked") == walked + 100 + 100

    server.go_to(39)
    assert server.state()["isOutdated"]
    assert_is_run(server, skein, 39)
    for _ in range(4):
        server.control("step")
    assert server.get("keys/cow/1/walked") == walked + 100 + 100

    server.go_to(10)
    walked = server.get("keys/cow/1/walked")
    server.control("reload")
    server.go_to(11)
    assert (causes(server.state())[1], server.get("keys/cow/1/walked")) == ("an edit", walked + 100)


def test_an_edit_of_the_view_changes_nothing_even_in_the_past(herd, skein):
    server = herd()
    server.go_to(20)
    skein.write("herd.lua", HERD.replace('color = "red"', '\n  color = "meals", size = 2'))
    server.control("reload")
    state = server.state()
    assert [(future["edits"], future["last"]) for future in state["futures"]] == [([], 40)]
    server.go_to(50)
    assert_is_run(server, skein, 50)


@pytest.mark.parametrize("old, new, words, is_kept", [
    ("cows = 6", "cows = 9", "'cows' has changed", True),
    ("field:random_point()", "sk.vec2(1, 1)", "Setup has changed", True),
    ("{ 50, 50 }", "{ 20, 20 }", "another size", False),
    ("meals = 0", 'meals = "vec2"', "another type", False),
])
def test_a_restart_is_offered_for_an_edit_that_needs_one(herd, skein, old, new, words, is_kept):
    server = herd(tick=2)
    cow = server.get("keys/cow/1")
    skein.write("herd.lua", HERD.replace(old, new))
    state = server.state(lambda state: state["offer"])
    assert words in (state["offer"] if is_kept else state["fault"]["cause"])
    assert (server.tick(), server.get("keys/cow/1")) == (2, cow)
    server.control("restart", seed="1", params={})
    assert (server.tick(), server.state()["offer"], server.state()["fault"]) == (0, "", None)
    assert (server.get("keys/cow/1"), server.get("status")["agents"]) != (cow, {"cow": 6})


def test_a_bad_edit_loses_nothing(herd, skein):
    server = herd("--set", "fails_at=1000")
    skein.write("herd.lua", HERD + "return +")
    assert server.state(lambda state: state["phase"] == "failed")["isSetAside"]
    server.control("dismiss")
    server.go_to(41)
    skein.write("herd.lua", HERD.replace(", fails_at = -1", "").replace("p.fails_at", "-1"))
    server.state(lambda state: state["futures"][0]["edits"] == [41])


def test_a_failed_tick_can_be_read_and_is_run_again_after_an_edit(herd, skein):
    server = herd("--set", "fails_at=13", tick=12)
    walked = server.get("keys/cow/3/walked")
    server.control("step")
    assert server.state()["fault"]["agent"] == "cow/3"
    assert server.get("keys/cow/3/walked") == walked
    assert (server.command(set="params/pace", value=2), server.request("/page/save")[0]) == (409, 409)
    skein.write("herd.lua", FASTER.replace("~= p.fails_at", "~= nil"))
    server.state(lambda state: state["phase"] == "paused")
    assert server.tick() == 12
    server.go_to(13)
    assert server.get("keys/cow/3/walked") == walked + 100


def test_an_edit_ends_an_endless_loop_and_a_missing_file_is_watched(herd, skein):
    server = herd(tick=5)
    walked = server.get("keys/cow/1/walked")
    skein.write("herd.lua", "while true do end\n" + HERD)
    server.until(lambda status: status["state"] == "loading")
    skein.write("herd.lua", 'require "parts.late"\n' + HERD.replace("me.walked =", "while true do end me.walked ="))
    assert "parts" in server.until(lambda status: status["state"] == "failed")["error"]
    (skein.folder / "parts").mkdir()
    skein.write("parts/late.lua", "return 1")
    server.until(lambda status: status["state"] == "paused")
    server.control("step")
    skein.write("herd.lua", FASTER)
    server.state(lambda state: state["phase"] == "paused")
    server.go_to(6)
    assert server.get("keys/cow/1/walked") == walked + 100


def test_the_tables_are_those_that_a_run_writes(herd, skein):
    server = herd()
    skein("run", "herd.lua", "--ticks", 40, "--metrics", "m.csv", "--dump", "cow=c.csv", "--log", "meal=l.csv")
    server.go_to(7)
    server.go_to(40)
    for route, file in (("metrics", "m.csv"), ("table/cow", "c.csv"), ("table/meal", "l.csv")):
        assert server.page(route).decode() == skein.read(file) and len(table(server, route)) > 6
    assert server.request("/page/table/goat")[0] == 404


def test_each_future_has_files_of_its_own_that_replay(herd, skein):
    server = herd("--record", "run.skein", "--metrics", "m.csv", "--dump", "cow=c.csv")
    server.go_to(10)
    server.go_to(45)
    cows = server.page("table/cow").decode()
    server.go_to(20)
    server.command(set="params/pace", value=5)
    server.go_to(30)
    skein.write("herd.lua", FASTER)
    server.state(lambda state: state["futures"][1]["edits"] == [30])
    server.go_to(33)
    server.go_to(2)
    server.stop()
    assert skein.read("c.csv") == cows
    for suffix, first, last in (("", 0, 45), ("-2", 20, 30), ("-3", 30, 33)):
        assert f"from tick {first} to {last}" in skein("replay", f"run{suffix}.skein").stdout
        ticks = [line.split(",")[0] for line in skein.read(f"m{suffix}.csv").split()[1:]]
        assert ticks == [str(tick) for tick in range(first, last + 1)]


def test_a_run_that_has_ended_can_be_rewound_and_changed(view):
    server = view("--ticks", 30, "--rate", 0)
    before = server.until(lambda status: status["state"] == "ended")["metrics"]
    server.go_to(10)
    assert server.command(set="params/speed", value=0) == 200
    server.control("play")
    after = server.until(lambda status: status["state"] == "ended")["metrics"]
    assert (before["<b>x</b>"], after["<b>x</b>"]) == pytest.approx((11.5, 10.5))


def test_a_recording_waits_and_goes_on_live_from_any_tick(view, skein):
    skein.write("herd.lua", HERD)
    skein("run", "herd.lua", "--ticks", 35, "--record", "run.skein", "--metrics", "m.csv", "--log", "meal=l.csv")
    assert "skein view run.skein" in skein("replay", "run.skein").stdout
    server = view("--rate", 0.001, file="run.skein")
    assert [server.get("status")[key] for key in ("state", "tick")] == ["paused", 0]
    for route, file in (("metrics", "m.csv"), ("table/meal", "l.csv")):
        assert server.page(route).decode() == skein.read(file)
    assert server.request("/page/control", {"action": "go_live", "value": 36})[0] == 400

    server.control("go_live", value=17)
    server.go_to(50)
    assert_is_run(server, skein, 50)
    server.control("choose", future=0, value=25)
    server.until(lambda status: status["tick"] == 20)
    assert server.command(set="params/pace", value=2) == 409
    server.control("choose", future=1, value=25)
    assert_is_run(server, skein, 25)
    skein.write("herd.lua", FASTER)
    assert causes(server.state(lambda state: len(state["futures"]) == 2)) == ["live from 17", "an edit"]
    server.stop()


def test_a_save_goes_on_live_and_a_restart_goes_back_to_it(herd, view, skein):
    save = saved(herd(), skein, "noon.sav")
    (skein.folder / "herd.lua").unlink()
    opened = view("--rate", 0.001, file=save)
    opened.control("go_live", value=40)
    for server in (opened, view("--rate", 0.001, file=f"--from={save}")):
        server.go_to(45)
        server.control("seek", value=0)
        assert server.tick() == 40
        server.control("restart", seed="1", params={"pace": 2})
        server.go_to(42)
        assert_is_run(server, skein, 42, {"tick": 41, "set": "params/pace", "value": 2})


def test_a_file_of_commands_holds_in_every_future(herd, skein):
    scripted = {"tick": 25, "set": "cow/2/meals", "value": 70}
    server = herd("--commands", skein.write("script.jsonl", json.dumps(scripted)))
    server.go_to(20)
    server.command(set="params/pace", value=2)
    server.go_to(22)
    assert_is_run(server, skein, 22, {"tick": 21, "set": "params/pace", "value": 2}, scripted)


def test_the_page_is_told_of_a_death_and_of_a_failed_order(herd):
    server = herd(tick=5)
    assert server.page("fate/cow/1") is None
    server.command(order="go", to="cow/1", tick=8)
    server.command(order="sulk", to="cow/2", arg={"vec2": [3, 4]})
    server.go_to(7)
    last = server.get("keys/cow/1")
    assert (server.page("mind/cow/2")["goal"], server.page("orders")["open"]) == ([3, 4], 1)
    server.page("fate/cow/1")
    server.control("step")
    assert server.page("fate/cow/1") == {"values": last, "alive": 7, "dead": 8}
    assert server.page("orders")["failed"] == [{"to": "cow/2", "order": "sulk", "tick": 6}]


def test_with_no_timeline_a_run_still_reloads(herd, skein):
    server = herd("--timeline", 0, tick=5)
    server.control("seek", value=2)
    assert (server.tick(), server.state()["futures"][0]["first"]) == (5, None)
    walked = server.get("keys/cow/1/walked")
    skein.write("herd.lua", FASTER)
    server.control("reload")
    server.go_to(6)
    assert server.get("keys/cow/1/walked") == walked + 100


def test_a_world_too_large_for_the_timeline_runs_and_says_so(view, skein):
    skein.write("crowd.lua", DRIFT.replace("8 + 2 * i", "8"))
    server = view("--timeline", 1, "--set", "dots=50000", file="crowd.lua")
    server.until(lambda status: status["tick"] > 2)
    assert "--timeline" in server.state()["notice"]["text"]


def test_the_timeline_of_a_run_on_a_gpu(view, skein, flock):
    options = ("--set=birds=300", "--ticks=9")
    server = view(*options, "--gpu", "--rate=0", file=str(flock))
    server.until(lambda status: status["tick"] == 9)
    last = server.get("keys/bird/5/pos")
    server.go_to(4)
    assert server.get("keys/bird/5/pos") != last
    server.go_to(9)
    assert server.get("keys/bird/5/pos") == last
    assert skein.summary(flock, *options)["hash"] in "".join(server.stop())
