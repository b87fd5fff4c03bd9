"""Recording, replaying, resuming and exporting real models, through the program."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pandas
import pytest

HERE = Path(__file__).parent
TABLES = ["--metrics", "metrics.csv", "--log", "deaths=deaths.csv", "--dump", "ant=ant.csv", "--dump", "soil=soil.csv"]
COUNTER = """local sk = require "skein"
local p = sk.params { agents = 20000 }
local Dot = sk.kind("dot", { x = 0 })
sk.setup(function() Dot:spawn(p.agents, function(me) me.x = 0 end) end)
sk.module "draw" { each = Dot, run = function(me) me.x = me.x + math.random() end }
sk.metric("x", function() return Dot:mean("x") end)
"""


@pytest.fixture
def colony(skein):
    """Arguments to run a model that has every kind of state, a library, a data file and commands."""
    shutil.copytree(HERE / "colony", skein.folder / "colony")
    return ["colony/colony.lua", "--seed", 7, "--set", "hunger=0.3", "--commands", "colony/commands.jsonl"]


def sql(path, query):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(query).fetchall()


def last_line(done):
    return json.loads(done.stdout.splitlines()[-1])


def written_tables(skein):
    return [skein.read(f"{name}.csv") for name in ("metrics", "deaths", "ant", "soil")]


def test_a_recording_replays_and_exports_without_its_model(skein, colony):
    summary = skein.summary(*colony, "--ticks", 25, "--record", "run.db", *TABLES)
    tables = written_tables(skein)
    assert all(len(table.splitlines()) > 5 for table in tables)
    shutil.rmtree(skein.folder / "colony")
    for file in skein.folder.glob("*.csv"):
        file.unlink()
    assert [file.name for file in skein.folder.iterdir()] == ["run.db"]

    for options in (["--threads", 3], ["--no-compile"]):
        assert last_line(skein("replay", "run.db", "--json", *options))["hash"] == summary["hash"]
    skein("export", "run.db", *TABLES, "--frames", "ant=frames.csv")
    assert written_tables(skein) == tables
    assert "'=cmd()" in skein.read("ant.csv") and ",=cmd()" not in skein.read("ant.csv")
    assert list(pandas.read_csv(skein.folder / "frames.csv").tick.unique()) == [0, 10, 20, 25]
    assert "The one before is at tick 10" in skein("export", "run.db", "--dump", "ant=-", "--tick", 11, status=1).stderr
    assert "is an input" in skein("export", "run.db", "--metrics", "run.db", status=2).stderr


def test_pandas_reads_metrics_and_logs(skein, colony):
    skein("run", *colony, "--ticks", 25, "--record", "run.db", *TABLES)
    with closing(sqlite3.connect(skein.folder / "run.db")) as database:
        for table, file in (("metrics", "metrics.csv"), ("log_deaths", "deaths.csv")):
            expected = pandas.read_csv(skein.folder / file, float_precision="round_trip")
            pandas.testing.assert_frame_equal(pandas.read_sql(f"SELECT * FROM {table}", database), expected,
                                              check_dtype=False, check_exact=True)
    assert sql(skein.folder / "run.db", "SELECT tick, value FROM params WHERE name = 'hunger'") == [(0, 0.3), (4, 0.4)]
    assert sql(skein.folder / "run.db", "SELECT tick, error IS NULL FROM commands") == [(4, 1), (6, 1), (24, 0)]


def test_a_mismatch_names_the_tick_and_the_field(skein):
    skein("run", skein.write("m.lua", COUNTER), "--set", "agents=9", "--ticks", 30, "--record", "run.db")
    sql(skein.folder / "run.db", """UPDATE files SET bytes = replace(CAST(bytes AS TEXT), 'me.x + math.random()',
        'me.x + math.random() + (sk.tick() == 13 and me.id == 4 and 1 or 0)')""")
    report = skein("replay", "run.db", status=1).stderr
    assert "first differs at tick 13" in report and "tick 20, kind 'dot', agent 4, field 'x' was" in report
    assert "release" not in report

    sql(skein.folder / "run.db", "UPDATE run SET value = '0.0.1' WHERE key = 'release'")
    for command in (["replay"], ["resume", "--ticks", 40]):
        assert "Release 0.0.1 made this recording, and it no longer" in skein(*command, "run.db", status=1).stderr
    assert len(skein("export", "run.db").stdout.splitlines()) == 32


def test_resume_restores_a_checkpoint_and_keeps_later_commands(skein, colony):
    unbroken = skein.summary(*colony, "--ticks", 40, "--record", "unbroken.db", *TABLES)
    tables = written_tables(skein)
    skein("run", *colony, "--ticks", 17, "--record", "run.db")
    shutil.rmtree(skein.folder / "colony")
    resumed = skein("resume", "run.db", "--ticks", 40, "--json")
    assert "Restored the checkpoint at tick 17." in resumed.stdout
    assert last_line(resumed)["hash"] == unbroken["hash"]
    hashes = sql(skein.folder / "unbroken.db", "SELECT hash FROM ticks")
    assert sql(skein.folder / "run.db", "SELECT hash FROM ticks") == hashes and len(set(hashes)) == 41
    skein("export", "run.db", *TABLES)
    assert written_tables(skein) == tables
    skein("replay", "run.db")

    earlier = skein("resume", "run.db", "--ticks", 33, "--json")
    assert "at tick 30; replaying from there to tick 33" in earlier.stdout
    assert last_line(earlier)["hash"] == hashes[33][0]


@pytest.mark.parametrize("rule", [
    'sk.module "m" { run = function() state.n = state.n + 1; g.x = state.n > 15 and 1 or 0 end }',
    'local n = 0\nsk.module "m" { run = function() n = n + 1; g.x = n > 15 and 1 or 0 end }',
    'sk.module "m" { run = function() table.insert(state, 1); g.x = #state > 15 and 1 or 0 end }',
    'sk.metric("m", function() state.n = state.n + 1; return state.n end)',
    'local Ant = sk.kind("ant", { n = 0 })\nsk.setup(function() Ant:spawn {} end)\n'
    'Ant:mind { idle = function(me) sk.wait(15); me.n = 1 end }',
])
def test_resume_restores_state_that_is_outside_the_world(skein, rule):
    skein.write("m.lua", f'local sk = require "skein"\nlocal g, state = sk.globals {{ x = 0 }}, {{ n = 0 }}\n{rule}')
    unbroken = skein.summary("m.lua", "--ticks", 20)
    skein("run", "m.lua", "--ticks", 10, "--record", "run.db")
    resumed = skein("resume", "run.db", "--ticks", 20, "--json")
    assert "Restored the checkpoint at tick 10." in resumed.stdout
    assert [last_line(resumed)[key] for key in ("hash", "metrics")] == [unbroken["hash"], unbroken["metrics"]]


def test_resume_sees_state_that_only_an_earlier_param_let_change(skein):
    skein.write("m.lua", """local sk = require "skein"
        local p, g, n = sk.params { counting = false }, sk.globals { x = 0 }, 0
        sk.module "m" { run = function() if p.counting then n = n + 1 end; g.x = sk.tick() > 10 and n or 0 end }""")
    skein.write("c.jsonl", '{"tick": 2, "set": "params/counting", "value": true}\n'
                '{"tick": 5, "set": "params/counting", "value": false}')
    skein("run", "m.lua", "--commands", "c.jsonl", "--ticks", 10, "--record", "run.db")
    unbroken = skein.summary("m.lua", "--commands", "c.jsonl", "--ticks", 20)
    assert last_line(skein("resume", "run.db", "--ticks", 20, "--json"))["hash"] == unbroken["hash"]


def test_agents_that_setup_kept_in_lua_outlast_a_restore(skein):
    skein.write("m.lua", COUNTER + """local lives, dies
        sk.setup(function() dies, lives = Dot:get(2), Dot:get(5) end)
        sk.module "turn over" { run = function()
          lives.x = lives.x + (dies:alive() and 1 or 100)
          if sk.tick() == 3 then dies:die() end
          Dot:spawn {}
        end }""")
    skein("run", "m.lua", "--ticks", 10, "--record", "run.db")
    resumed = skein("resume", "run.db", "--ticks", 20, "--json")
    assert "Restored" in resumed.stdout and last_line(resumed)["hash"] == skein.summary("m.lua", "--ticks", 20)["hash"]


def test_a_run_that_stopped_itself_stays_stopped(skein):
    skein.write("m.lua", COUNTER + 'sk.module "end" { run = function() if sk.tick() == 7 then sk.stop() end end }')
    skein("run", "m.lua", "--record", "run.db")
    resumed = skein("resume", "run.db", "--ticks", 20, "--json")
    assert last_line(resumed)["ticks"] == 7 and "stopped itself" in resumed.stderr


def test_a_failed_run_keeps_its_ticks(skein):
    skein.write("m.lua", COUNTER + 'sk.module "end" { run = function() assert(sk.tick() < 13) end }')
    skein("run", "m.lua", "--record", "run.db", status=1)
    assert "from tick 0 to 12" in skein("replay", "run.db").stdout


def test_a_killed_run_is_whole(skein):
    skein.write("m.lua", COUNTER)
    path, dice = skein.folder / "run.db", random.Random(1)
    for wait in [0, 0.002] + [dice.uniform(0, 0.3) for _ in range(4)]:
        path.unlink(missing_ok=True)  # Its -wal file may stay behind, and must not get into the next.
        process = skein.start("run", "m.lua", "--record", path, "--record-every", 3)
        while not path.exists() and process.poll() is None:
            time.sleep(0.001)
        time.sleep(wait)
        process.kill()
        process.communicate()
        shutil.copy(path, skein.folder / "copy.db")
        for log in skein.folder.glob("run.db-wal"):
            shutil.copy(log, skein.folder / "copy.db-wal")
        assert sql(skein.folder / "copy.db", "PRAGMA integrity_check") == [("ok",)]
        [(ticks, metrics, frames)] = sql(skein.folder / "copy.db", "SELECT " + ", ".join(
            f"(SELECT count(*) FROM {table})" for table in ("ticks", "metrics", "frames")))
        assert ticks == metrics > 0 and frames == (ticks + 2) // 3
    resumed = last_line(skein("resume", path, "--ticks", ticks + 5, "--json"))
    assert resumed["hash"] == skein.summary("m.lua", "--ticks", ticks + 5)["hash"]


def test_a_killed_run_loses_under_half_a_second(skein):
    skein.write("m.lua", COUNTER + """sk.module "hang" { compiled = false, run = function()
        if sk.tick() == 23 then print "stuck"; while true do end end
    end }""")
    process = skein.start("run", "m.lua", "--record", "run.db", stderr=subprocess.STDOUT)
    assert process.stdout.readline() == "stuck\n"
    time.sleep(0.5)
    process.kill()
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert sql(skein.folder / "run.db", "SELECT max(tick) FROM ticks") == [(22,)]


def test_a_full_disk_is_an_error_and_keeps_what_was_written(skein):
    def room(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    skein.write("m.lua", COUNTER)
    report = skein("run", "m.lua", "--record", "run.db", "--rate", 200, status=1, preexec_fn=room(2_000_000)).stderr
    [(tick,)] = sql(skein.folder / "run.db", "SELECT max(tick) FROM ticks")
    assert tick > 0 and "is full" in report and f"whole up to tick {tick}," in report
    no_scratch = {**os.environ, "TMPDIR": os.devnull}  # The thread sanitizer would map a larger file there.
    skein("run", "m.lua", "--record", "run.db", "--force", status=1, preexec_fn=room(50_000), env=no_scratch)
    assert sorted(file.name for file in skein.folder.iterdir()) == ["m.lua", "run.db"]
    assert f"from tick 0 to {tick}." in skein("replay", "run.db").stdout


def test_a_file_is_replaced_only_by_force(skein):
    skein.write("m.lua", COUNTER)
    skein.write("bad.lua", COUNTER + "sk.setup(function() error('no') end)")
    skein.write("run.db", "precious")
    assert "--force" in skein("run", "m.lua", "--ticks", 1, "--record", "run.db", status=1).stderr
    skein("run", "bad.lua", "--ticks", 1, "--record", "run.db", "--force", status=1)
    skein("run", "m.lua", "--ticks", 1, "--record", "m.lua", "--force", status=2)
    assert (skein.read("run.db"), skein.read("m.lua")) == ("precious", COUNTER)
    assert "not a Skein recording" in skein("replay", "run.db", status=1).stderr
    skein("run", "m.lua", "--ticks", 1, "--record", "run.db", "--force")
    skein("replay", "run.db")


def test_format_1_opens_for_ever(skein):
    """Never make these files again: they stand for every recording that people have kept."""
    shutil.copy(HERE / "format-1/run.db", skein.folder)
    skein("export", "run.db", *TABLES)
    assert written_tables(skein) == [(HERE / "format-1" / f"{name}.csv").read_text()
                                     for name in ("metrics", "deaths", "ant", "soil")]


def test_format_1_resumes_from_the_start_and_then_has_checkpoints(skein):
    path = shutil.copy(HERE / "format-1/run.db", skein.folder)
    [(last,)] = sql(path, "SELECT max(tick) FROM ticks")
    branched = skein.summary("--from", "run.db", "--at", 5, "--ticks", last + 20)
    assert f"Replaying from the start to tick {last}," in skein("resume", "run.db", "--ticks", last + 3).stdout
    resumed = skein("resume", "run.db", "--ticks", last + 20, "--json")
    assert f"Restored the checkpoint at tick {last + 3}." in resumed.stdout
    assert last_line(resumed)["hash"] == branched["hash"] == last_line(skein("replay", "run.db", "--json"))["hash"]


def test_checkpoints_of_a_large_lua_state_are_further_apart(skein):
    skein.write("m.lua", """local sk = require "skein"
        local p, all = sk.params { size = 0 }, {}
        sk.module "m" { compiled = false, run = function() for i = 1, p.size do all[i] = i + sk.tick() end end }""")
    for size in (5, 50_000):
        skein("run", "m.lua", "--set", f"size={size}", "--ticks", 200, "--lockstep", "--record", f"{size}.db")
    small, large = (sql(skein.folder / f"{size}.db", "SELECT tick FROM checkpoints") for size in (5, 50_000))
    assert len(small) == 21 and 2 < len(large) < 6 and large[-1] == (200,)
