import csv
import json
import os
import pty
import re
import signal
import time

import pytest

ENDLESS = 'local sk = require "skein"\nsk.module "spin" { run = function() while sk.tick() == 3 do end end }\n'
MINDS = """local sk = require "skein"
local Monk = sk.kind("monk")
Monk:mind { idle = function() sk.wait(1) end }
sk.setup(function() Monk:spawn() end)
"""


def rows(skein, name):
    return list(csv.DictReader(skein.read(name).splitlines()))


def wait_for(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_json_has_the_promised_fields(skein, zoo):
    summary = skein.summary(zoo, "--ticks", 4, "--seed", 7, "--set", "animals=5")
    assert list(summary) == ["ticks", "seed", "hash", "agents", "metrics", "compile_ms", "run_ms", "tick_ms",
                             "overruns", "modules", "minds", "minds_ms", "metrics_ms"]
    assert (summary["ticks"], summary["seed"], summary["overruns"]) == (4, 7, 0)
    assert re.fullmatch("[0-9a-f]{16}", summary["hash"])
    assert summary["agents"] == {"animal": 5, "plot": 8}
    assert summary["metrics"] == {"animals": 5, "third": 4 / 3}
    times = summary["tick_ms"]
    assert 0 < times["p50"] <= times["p95"] <= times["p99"] <= times["max"] <= summary["run_ms"]
    assert [(module["name"], module["compiled"]) for module in summary["modules"]] == [("walk", True), ("keep", False)]


def test_the_summary_has_the_time_in_minds_metrics_and_replaying(skein, zoo):
    summary = skein.summary(zoo, "--ticks", 4, "--record", "run.db")
    assert summary["minds_ms"] == 0 < summary["metrics_ms"] < summary["run_ms"]
    assert json.loads(skein("resume", "run.db", "--ticks", 6, "--json").stdout.splitlines()[-1])["replay_ms"] > 0
    assert re.search(r"besides +metrics .*, replay \d", skein("resume", "run.db", "--ticks", 8).stdout)
    model = skein.write("minds.lua", MINDS)
    assert skein.summary(model, "--ticks", 2)["minds_ms"] > 0
    assert re.search(r"besides +minds \d", skein("run", model, "--ticks", 2).stdout)


def test_only_the_seed_and_params_change_the_hash(skein, flock):
    def hash_with(*options):
        return skein.summary(flock, "--ticks", 5, "--set", "birds=300", *options)["hash"]

    expected = hash_with()
    for options in (["--seed", 1], ["--threads", 3], ["--no-compile"], ["--lockstep"], ["--rate", 1000],
                    ["--metrics", "m.csv", "--dump", "bird=b.csv"]):
        assert hash_with(*options) == expected
    assert expected not in (hash_with("--seed", 2), hash_with("--set", "speed=0.2"))


def test_a_run_ends_at_setup_or_when_the_model_says(skein, zoo):
    assert skein.summary(zoo, "--ticks", 0)["metrics"] == {"animals": 3, "third": None}
    assert skein.summary(zoo, "--set", "stop_at=6")["ticks"] == 6
    assert "6 ticks in" in skein("run", zoo, "--set", "stop_at=6").stdout


def test_csv_outputs_read_back_exactly(skein, zoo):
    skein("run", zoo, "--ticks", 2, "--metrics", "m.csv", "--dump", "animal=a.csv", "--dump", "plot=p.csv",
          "--log", "births=b.csv")
    assert skein.read("m.csv") == f"tick,animals,third\n0,3,\n1,3,{1 / 3!r}\n2,3,{2 / 3!r}\n"
    first, second, _ = rows(skein, "a.csv")
    assert list(first)[:3] == ["id", "pos.x", "pos.y"]
    assert first["friend"] == ""
    assert 0 <= float(second.pop("luck")) < 1
    assert second == {"id": "2", "pos.x": "4", "pos.y": "0.1", "age": "2", "friend": "1", "meals.1": "0",
                      "meals.2": repr(2 / 3), "mood": "calm", "name": "a2", "tame": "false"}
    assert rows(skein, "p.csv")[5] == {"id": "6", "pos.x": "37.5", "pos.y": "37.5", "grass": "true"}
    assert [(row["tick"], row["name"]) for row in rows(skein, "b.csv")] == [
        ("0", "a1"), ("0", "a2"), ("0", "a3"), ("2", 'late, and "loud"')]


def test_a_table_on_standard_output_stands_alone(skein, zoo):
    done = skein("run", zoo, "--ticks", 0, "--metrics", "-")
    assert done.stdout == "tick,animals,third\n0,3,\n"
    assert "hash" in done.stderr


def test_a_fault_keeps_the_rows_before_it_and_an_older_dump(skein, zoo):
    skein.write("a.csv", "older")
    done = skein("run", zoo, "--set", "fail_at=3", "--metrics", "m.csv", "--dump", "animal=a.csv", "--json", status=1)
    assert re.search(r"zoo\.lua:\d+.*the keeper fell", done.stderr)
    assert done.stdout == ""
    assert [row["tick"] for row in rows(skein, "m.csv")] == ["0", "1", "2"]
    assert skein.read("a.csv") == "older"


@pytest.mark.parametrize("options, status, cause", [
    (["--ticks", "-1"], 2, "--ticks"),
    (["--ticks", "1.5"], 2, "whole number"),
    (["--ticks"], 2, "--ticks"),
    (["--threads", "0"], 2, "1 or more"),
    (["--rate", "nan"], 2, "--rate"),
    (["--seed", "x"], 2, "--seed"),
    (["--set", "pace"], 2, "KEY=VALUE"),
    (["--tiks", "3"], 2, "did you mean --ticks"),
    (["other.lua"], 2, "other.lua"),
    (["--dump", "animal"], 2, "KIND=FILE"),
    (["--dump", "animal=./m.csv"], 2, "two outputs"),
    (["--dump", "animal=zoo.lua"], 2, "an input"),
    (["--set", "pase=2"], 1, "pace"),
    (["--dump", "animl=a.csv"], 1, "animal, plot"),
    (["--dump", "births=a.csv"], 1, "--log"),
    (["--log", "deaths=a.csv"], 1, "births"),
    (["--dump", "animal=nowhere/a.csv"], 1, "nowhere/a.csv"),
    (["--dump", "animal=."], 1, "directory"),
    (["--commands", "absent.jsonl"], 1, "absent.jsonl"),
])
def test_a_wrong_command_line_says_why_and_touches_nothing(skein, zoo, options, status, cause):
    skein.write("m.csv", "older")
    assert cause in skein("run", zoo, "--set", "stop_at=1", "--metrics", "m.csv", *options, status=status).stderr
    assert skein.read("m.csv") == "older"


def test_help_version_and_mistaken_commands(skein):
    assert re.fullmatch(r"skein \d+\.\d+\.\d+\n", skein("--version").stdout)
    assert "explain" in skein("--help").stdout
    assert "--no-compile" in skein("run", "--help").stdout
    assert skein("help", "run").stdout == skein("run", "--help").stdout
    assert "explain" in skein(status=2).stderr
    assert "MODEL" in skein("run", status=2).stderr
    assert "skein run" in skein("rnu", status=2).stderr
    assert skein("frobnicate", status=2).stderr == "error: unknown command 'frobnicate'\nSee 'skein --help'.\n"
    assert skein("export", "x", "--set", status=2).stderr == "error: unknown option --set\nSee 'skein export --help'.\n"
    assert "absent.lua" in skein("run", "absent.lua", status=1).stderr


@pytest.mark.parametrize("option, value", [("--metrics", "/dev/full"), ("--dump", "animal=/dev/full"),
                                           ("--log", "births=/dev/full"), ("--trace", "/dev/full")])
def test_a_full_disk_is_an_error(skein, zoo, option, value):
    assert "No space left" in skein("run", zoo, "--ticks", 3, option, value, status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_as_if_at_its_last_tick(skein, zoo, number):
    process = skein.start("run", zoo, "--rate", 500, "--metrics", "m.csv", "--dump", "animal=a.csv")
    wait_for(lambda: (skein.folder / "m.csv").exists() and len(rows(skein, "m.csv")) > 3)
    process.send_signal(number)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == 0
    last = rows(skein, "m.csv")[-1]["tick"]
    assert rows(skein, "a.csv")[0]["age"] == last
    assert skein.summary(zoo, "--ticks", last)["hash"] in output


@pytest.mark.skipif(os.environ.get("SKEIN_SANITIZE") == "thread", reason="it holds signals back while a kernel runs")
def test_a_second_ctrl_c_gives_up_an_endless_tick(skein):
    process = skein.start("run", skein.write("endless.lua", ENDLESS), "--timeout", 0, "--metrics", "m.csv")
    wait_for(lambda: (skein.folder / "m.csv").exists() and rows(skein, "m.csv"))
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert any("Ctrl-C again" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert "endless.lua:2" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert [row["tick"] for row in rows(skein, "m.csv")] == ["0", "1", "2"]


def test_progress_shows_on_a_terminal_only(skein, zoo):
    arguments = ("run", zoo, "--ticks", 40, "--rate", 50)
    assert skein(*arguments).stderr == ""
    screen, terminal = pty.openpty()
    process = skein.start(*arguments, stderr=terminal)
    process.communicate(timeout=60)
    assert re.search(r"\[=* *\] \d+ of 40 .* ticks/s", os.read(screen, 1 << 16).decode())


def test_explain_prints_the_modules(skein, zoo):
    assert all(word in skein("explain", zoo).stdout for word in ("walk", "keep", "animal.pos"))
    assert skein("explain", zoo, "--dot").stdout.startswith("digraph")


def test_a_trace_shows_each_module_inside_its_tick(skein, flock):
    skein("run", flock, "--set", "birds=3000", "--ticks", 3, "--trace", "trace.json")
    spans = [event for event in json.loads(skein.read("trace.json")) if event["ph"] == "X"]
    ticks = [span for span in spans if span["name"] == "tick"]
    assert len(ticks) == 3
    for tick in ticks:
        inside = {span["name"] for span in spans if tick["ts"] < span["ts"] < tick["ts"] + tick["dur"]}
        assert {"fly", "sorting into the grid", "polarisation"} <= inside
    assert "cannot write" in skein("run", flock, "--ticks", 1, "--trace", "no/such/folder.json", status=1).stderr


@pytest.mark.parametrize("threads", [1, 2])
def test_a_trace_says_what_share_of_each_span_is_serial(skein, threads):
    model = skein.write("shares.lua", """
local sk = require "skein"
local A = sk.kind("a", { n = 0 })
sk.setup(function() A:spawn(200000) end)
sk.module "together" { each = A, run = function(me) me.n = math.sin(me.n + me.id) end }
sk.module "once" { run = function() sk.add(A:get(1), "n", 1) end }
""")
    skein("run", model, "--ticks", 1, "--threads", threads, "--trace", "trace.json")
    events = json.loads(skein.read("trace.json"))
    spans = [event for event in events if event["ph"] == "X"]
    shares = {span["name"]: span["args"]["serial_share"] for span in spans if "args" in span}
    assert shares["once"] == 1
    assert 0 <= shares["together"] < 1
    assert 0 < shares["tick"] < 1


def test_strings_that_are_held_outlast_those_that_are_dropped(skein):
    model = skein.write("names.lua", """
local sk = require "skein"
local Tag = sk.kind("tag", { kept = "string", passing = "string" })
sk.setup(function() Tag:spawn(3000, function(me, i) me.kept = "kept " .. i end) end)
sk.module "rename" { each = Tag, compiled = false, run = function(me)
  assert(me.kept == "kept " .. me.id and (sk.tick() == 1 or me.passing == me.id .. " at " .. sk.tick() - 1))
  me.passing = me.id .. " at " .. sk.tick()
end }
""")
    skein("run", model, "--ticks", 15, "--dump", "tag=tags.csv")
    assert skein.read("tags.csv").splitlines()[-1] == "3000,kept 3000,3000 at 15"
