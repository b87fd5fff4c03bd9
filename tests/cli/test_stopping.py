"""A signal ends every job, wherever it has got to, and spoils no file."""

import json
import os
import signal
import time

import pytest

pytestmark = pytest.mark.skipif(os.environ.get("SKEIN_SANITIZE") == "thread",
                                reason="it holds signals back while a model runs")

MODEL = """local sk = require "skein"
local p = sk.params { stuck = "never" }
local function reach(place) if p.stuck == place then while true do end end end
local Dot = sk.kind("dot", { x = 0 })
reach("loading")
sk.setup(function() reach("setup") Dot:spawn(30000, function() end) end)
sk.module "look" { compiled = false, run = function() reach("tick " .. sk.tick()) end }
sk.metric("one", function() return 1 end)
"""
GENEROUS = 20  # Seconds. It would be for ever otherwise.


def wait_until_busy(process):
    """Until it has used half a second of processor time, which only the endless loop does."""
    deadline = time.monotonic() + 60
    with open(f"/proc/{process.pid}/stat", "rb", buffering=0) as stat:
        while int(os.pread(stat.fileno(), 1024, 0).split()[13]) < os.sysconf("SC_CLK_TCK") / 2:
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.02)


def terminate(process):
    process.terminate()
    try:
        return process.wait(GENEROUS)
    finally:
        process.kill()


@pytest.fixture
def model(skein):
    return skein.write("m.lua", MODEL)


@pytest.mark.parametrize("command", ["run --trace old", "view --no-open --port 0 --metrics old", "explain"])
def test_a_load_that_never_ends(skein, model, command):
    skein.write("old", "older")
    process = skein.start(*command.split(), model, "--set", "stuck=loading", "--timeout", 0)
    wait_until_busy(process)
    assert terminate(process) == -signal.SIGTERM
    assert skein.read("old") == "older" and sorted(os.listdir(skein.folder)) == ["m.lua", "old"]


@pytest.mark.parametrize("command", ["run", "view --no-open --port 0"])
def test_a_tick_that_never_ends_is_a_fault_that_closes_the_outputs(skein, model, command):
    process = skein.start(*command.split(), model, "--set", "stuck=tick 2", "--timeout", 0, "--no-compile",
                          "--metrics", "m.csv", "--trace", "t.json", "--record", "run.db")
    deadline = time.monotonic() + 60
    while not (skein.folder / "m.csv").exists() or not skein.read("m.csv").endswith("\n1,1\n"):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    time.sleep(0.1)  # The viewer rests between ticks.
    assert terminate(process) == 1
    assert "m.lua:3: error: interrupted" in process.stderr.read()
    assert json.loads(skein.read("t.json"))
    assert skein("export", "run.db").stdout == skein.read("m.csv") == "tick,one\n0,1\n1,1\n"


def test_a_pipe_that_nobody_reads(skein, model):
    process = skein.start("run", model, "--ticks", 0, "--no-compile", "--dump", "dot=-")
    assert process.stdout.readline() == "id,x\n"
    assert terminate(process) == -signal.SIGTERM
