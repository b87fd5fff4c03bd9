"""No output loses a file: one that the run reads, another output's, or the older one of its own name."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

MODEL = """local sk = require "skein"
local p = sk.params { reads = false, requires = false, dots = 3, fail = false }
local Dot = sk.kind("dot", { x = 0.5 })
local Notes = sk.log("notes", { x = 0 })
sk.setup(function()
  assert(not p.fail, "on purpose")
  assert(not p.reads or sk.read_csv("data.csv")[1].w == 7)
  Dot:spawn(p.dots, function(me) me.x = math.random() end)
end)
sk.module "look" { compiled = false, run = function() if p.requires and sk.tick() == 2 then require "late" end end }
sk.metric("dots", function() return Dot:count() end)
"""
DATA = "w\n7\n"
COMMANDS = '{"set": "params/fail", "value": false}\n'
OUTPUTS = ["--metrics={}", "--dump=dot={}", "--log=notes={}", "--trace={}", "--record={}"]


@pytest.fixture
def run(skein):
    skein.write("m.lua", MODEL)
    skein.write("data.csv", DATA)
    skein.write("c.jsonl", COMMANDS)
    return lambda *arguments, **options: skein("run", "m.lua", "--no-compile", "--ticks", 3, *arguments, **options)


def contents(skein):
    return {file.name: file.read_bytes() for file in skein.folder.iterdir() if file.is_file()}


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_output_replaces_an_input(skein, run, output):
    (skein.folder / "soft").symlink_to("data.csv")
    (skein.folder / "hard").hardlink_to(skein.folder / "data.csv")
    before = contents(skein)
    for file in ("m.lua", "./c.jsonl", "data.csv", "soft", "hard"):
        done = run(output.format(file), "--force", "--commands", "c.jsonl", "--set", "reads=true", status=2)
        assert f"{file} is an input" in done.stderr
        assert contents(skein) == before


@pytest.mark.parametrize("output", OUTPUTS[:-1])
def test_a_file_that_is_first_read_in_a_tick_is_kept(skein, run, output):
    skein.write("late.lua", "return 7")
    assert "late.lua is an input" in run(output.format("late.lua"), "--set", "requires=true", status=2).stderr
    assert skein.read("late.lua") == "return 7"


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_setup_that_fails_before_it_reads_replaces_nothing(skein, run, output):
    before = contents(skein)
    assert "on purpose" in run(output.format("data.csv"), "--force", "--set", "fail=true", status=1).stderr
    assert contents(skein) == before


def test_a_failed_run_still_has_its_trace(skein, run):
    run("--trace", "t.json", "--set", "fail=true", status=1)
    assert json.loads(skein.read("t.json"))


def test_two_outputs_never_share_a_file(skein, run):
    (skein.folder / "link").symlink_to("out")
    for first, second in [("--trace=out", "--metrics=out"), ("--metrics=link", "--dump=dot=out"),
                          ("--record=out", "--log=notes=out-wal"), ("--metrics=-", "--trace=-")]:
        assert "two outputs" in run(first, second, status=2).stderr
    run("--metrics=/dev/null", "--dump=dot=/dev/null", "--trace=/dev/null")
    run("--record=run.db")
    for file in ("run.db", "run.db-wal"):
        assert "an input" in skein("export", "run.db", "--metrics", file, status=2).stderr


@pytest.mark.parametrize("command", ["run m.lua --ticks 0 --set dots=500 --dump dot=old",
                                     "run m.lua --ticks 500 --trace old",
                                     "export run.db --frames dot=old",
                                     "export run.db --dump dot=old"])
def test_a_full_disk_leaves_the_old_file_and_no_draft(skein, run, command):
    run("--record", "run.db", "--set", "dots=500")
    skein.write("old", "older")
    before = contents(skein)
    no_scratch = {**os.environ, "TMPDIR": os.devnull}  # The thread sanitizer would map a larger file there.
    done = skein(*command.split(), status=1, env={**no_scratch, "SKEIN_CACHE": ""},
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert done.stderr == "old: error: cannot write this file: File too large\n"
    assert contents(skein) == before


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_an_export_that_is_stopped_leaves_the_old_file_and_no_draft(skein, run, number):
    run("--record", "run.db", "--record-every", 1, "--ticks", 2000, "--set", "dots=20000")
    skein.write("old", "older")
    before = contents(skein)
    process = skein.start("export", "run.db", "--frames", "dot=old")  # Forty million rows.
    deadline = time.monotonic() + 60
    while int(Path(f"/proc/{process.pid}/io").read_text().split()[3]) < 100_000:  # Bytes written.
        assert time.monotonic() < deadline
        time.sleep(0.01)
    process.send_signal(number)
    assert process.wait(60) == -number
    assert contents(skein) == before


def test_a_replaced_file_keeps_its_link_and_its_permissions(skein, run):
    real = skein.folder / skein.write("real.csv", "older")
    real.chmod(0o640)
    (skein.folder / "link.csv").symlink_to("real.csv")
    run("--dump", "dot=link.csv")
    assert (skein.folder / "link.csv").is_symlink()
    assert real.read_text().startswith("id,x\n1,") and real.stat().st_mode & 0o777 == 0o640


def test_streams_are_written_as_they_are(skein, run):
    assert run("--dump", "dot=/dev/stdout").stdout.startswith("id,x\n1,")
    assert json.loads(run("--trace", "-").stdout)
    with open(skein.folder / "handed", "w+") as handed:
        subprocess.run([skein.program, "run", "m.lua", "--ticks", "0", "--dump", "dot=/dev/stderr"], cwd=skein.folder,
                       stderr=handed, stdout=subprocess.DEVNULL, check=True, timeout=60)
        assert handed.read().startswith("id,x\n1,")
    os.mkfifo(skein.folder / "pipe")
    process = skein.start("run", "m.lua", "--ticks", 0, "--dump", "dot=pipe")
    assert skein.read("pipe").startswith("id,x\n1,")
    assert process.wait(60) == 0
