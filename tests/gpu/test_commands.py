"""--gpu from the command line."""

import json
import os
from collections import Counter

import pytest

MIXED = """local sk = require "skein"
local p = sk.params { n = 200, step = 0.1 }
local land = sk.space { size = { 20, 20 }, edges = "wrap" }
local Ant = sk.kind("ant", { pos = land, load = 0, angle = 0 })
local Queen = sk.kind("queen", { store = 0 })
sk.setup(function()
  Ant:spawn(p.n, function(me) me.pos = land:random_point() end)
  Queen:spawn(2)
end)
sk.module "walk" { each = Ant, run = function(me)
  me.pos, me.load = me.pos + sk.vec2(math.random(), p.step), me.load + math.random()
end }
sk.module "collect" { each = Queen, turns = "id", run = function(me) me.store = me.store + Ant:get(me.id).load end }
sk.module "turn" { each = Ant, run = function(me) me.angle = math.sin(me.id + sk.tick()) end }
sk.metric("load", function() return Ant:mean("load") end)
sk.metric("heavy", function() return Ant:count(function(a) return a.load > 2 end) end)
"""


@pytest.fixture
def mixed(skein):
    return skein.write("mixed.lua", MIXED)


def last_json(done):
    return json.loads(done.stdout.splitlines()[-1])


def test_the_summary_says_where_each_module_ran(skein, mixed):
    cpu, gpu = (skein.summary(mixed, "--ticks=6", *option) for option in ([], ["--gpu"]))
    assert (gpu["hash"], gpu["metrics"]) == (cpu["hash"], cpu["metrics"])
    assert [module["gpu"] for module in cpu["modules"]] == [False, False, False]
    assert [module["gpu"] for module in gpu["modules"]] == [True, False, False]
    assert "(on the GPU)" in skein("run", mixed, "--ticks=2", "--gpu").stdout


def test_explain_says_where_why_and_what_is_copied_and_needs_no_gpu(skein, mixed):
    text = skein("explain", mixed, "--gpu", env={**os.environ, "SKEIN_GPU": "", "CUDA_VISIBLE_DEVICES": ""}).stdout
    walk, collect, turn, load, heavy = (text.split(f"  {name}: ")[1].split("waits for")[0]
                                        for name in ("walk", "collect", "turn", "metric load", "metric heavy"))
    assert "runs on the GPU\n    copies nothing" in walk
    assert "runs on the CPU: its agents take turns\n    copies from the GPU each tick: ant.load\n" in collect
    assert "it needs sin" in turn and "Add the line sk.edition(2)" in turn
    assert "takes its totals where their fields are" in load
    assert "runs on the GPU" in heavy
    assert "GPU" not in skein("explain", mixed).stdout


def copies(skein, model, ticks, *options):
    skein("run", model, "--gpu", "--ticks", ticks, "--trace=trace.json", *options)
    return Counter(span["name"] for span in json.loads(skein.read("trace.json")) if span["name"].startswith("copying"))


def test_columns_stay_on_the_gpu(skein, flock):
    few = copies(skein, flock, 2, "--set=birds=300")
    assert few["copying to the GPU"] > 0
    assert copies(skein, flock, 9, "--set=birds=300") == few


def test_only_what_the_cpu_touches_is_copied(skein, mixed):
    assert copies(skein, mixed, 9) - copies(skein, mixed, 4) == {"copying from the GPU": 5}


def test_a_run_is_recorded_resumed_and_replayed_on_either(skein, mixed):
    expected = skein.summary(mixed, "--ticks=12")["hash"]
    skein("run", mixed, "--ticks=4", "--gpu", "--record=run.db", "--record-every=3")
    skein("resume", "run.db", "--ticks=8")
    assert last_json(skein("resume", "run.db", "--ticks=12", "--gpu", "--json"))["hash"] == expected
    assert last_json(skein("replay", "run.db", "--gpu", "--json"))["hash"] == expected
    from_save = skein.summary("--from=run.db", "--at=7", "--ticks=12", "--gpu")
    assert (from_save["hash"], from_save["modules"][0]["gpu"]) == (expected, True)


def test_commands_dumps_and_logs(skein, root):
    skein.write("commands.jsonl", '{"tick": 3, "set": "hare/900/energy", "value": 40}\n')
    tables = []
    for option in ([], ["--gpu"]):
        skein("run", root / "tests/golden/models/lives.lua", "--ticks=6", "--commands=commands.jsonl",
              "--dump=hare=hares.csv", "--log=kills=kills.csv", *option)
        tables.append([skein.read(name) for name in ("hares.csv", "kills.csv")])
    assert tables[0] == tables[1] and all(table.count("\n") > 9 for table in tables[0])


def test_a_sweep(skein, mixed):
    for options in (["--output=cpu.csv"], ["--output=gpu.csv", "--gpu"]):
        skein("sweep", mixed, "--vary=step=0.1,0.2", "--seeds=3", "--ticks=5", "--threads=2", *options)
    assert skein.read("gpu.csv") == skein.read("cpu.csv") and skein.read("cpu.csv").count("\n") == 7


@pytest.mark.parametrize("command", [["run"], ["sweep", "--output=runs.csv"], ["view", "--no-open", "--port=0"]])
def test_with_no_gpu_the_flag_is_refused(skein, mixed, command):
    done = skein(*command, mixed, "--ticks=1", "--gpu", status=1,
                 env={**os.environ, "SKEIN_GPU": "", "CUDA_VISIBLE_DEVICES": ""})
    assert "error: there is no GPU to run on" in done.stderr


@pytest.mark.parametrize("name, words", [("SKEIN_GPU", "must be 'host' or unset"), ("SKEIN_GPU_MB", "a whole number")])
def test_a_wrong_variable_is_refused(skein, mixed, name, words):
    assert words in skein("run", mixed, "--ticks=1", "--gpu", status=1, env={**os.environ, name: "1.5"}).stderr


def test_running_out_of_memory_is_an_error_of_the_rule(skein, flock):
    done = skein("run", flock, "--ticks=1", "--gpu", status=1, env={**os.environ, "SKEIN_GPU_MB": "9"})
    assert "there is not enough memory on the GPU" in done.stderr and "module 'fly'" in done.stderr
