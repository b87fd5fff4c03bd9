"""Recordings with the journal that network disks get, and in folders that cannot be written to."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

MODEL = """local sk = require "skein"
local Dot = sk.kind("dot", { x = 0 })
sk.setup(function() Dot:spawn(2000, function(me) me.x = 0 end) end)
sk.module "walk" { each = Dot, run = function(me) me.x = me.x + math.random() end }
sk.metric("x", function()
  if sk.tick() % 100 == 0 then print(sk.tick()) end
  return Dot:mean("x")
end, { compiled = false })
"""
NAME = "run? 100%.db"
# Root may write anywhere, unless it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture(autouse=True)
def model(skein):
    skein.write("m.lua", MODEL)


def using(journal):
    return {**os.environ, "SKEIN_JOURNAL": journal}


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def last_tick(path):
    with closing(sqlite3.connect(path, timeout=60)) as database:
        return database.execute("SELECT max(tick) FROM ticks").fetchone()[0]


@pytest.fixture
def start(skein):
    """Starts an endless recorded run, and waits until some of it has been saved."""
    processes = []

    def started(journal):
        process = skein.start("run", "m.lua", "--record", NAME, "--rate", 500, env=using(journal),
                              stderr=subprocess.STDOUT)
        processes.append(process)
        while not (skein.folder / NAME).exists() or last_tick(skein.folder / NAME) == 0:
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.01)
        return process

    yield started
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def readers(skein, root):
    """Has the program and Python each count a recording's ticks, with no more rights than the file's modes give."""
    code = "import skein, sys; print(skein.Recording(sys.argv[1]).frame().tick)"
    environment = {**os.environ, "PYTHONPATH": str(root / "python/src")}
    commands = [[sys.executable, "-B", "-c", code], [skein.program, "export"]]
    return lambda path: [subprocess.run([*AS_A_USER, *command, path], env=environment, capture_output=True, text=True)
                         for command in commands]


def read_only_copy(skein, *suffixes):
    shelf = skein.folder / "shelf"
    shelf.mkdir()
    for suffix in suffixes:
        shutil.copy(skein.folder / (NAME + suffix), shelf)
        (shelf / (NAME + suffix)).chmod(0o444)
    shelf.chmod(0o555)
    return shelf / NAME


def test_either_journal_gives_the_same_recording_and_resumes_the_others(skein):
    dumps = []
    for first, second in (("wal", "rollback"), ("rollback", "wal")):
        skein("run", "m.lua", "--ticks", 12, "--record", NAME, "--force", env=using(first))
        skein("resume", NAME, "--ticks", 25, env=using(second))
        assert names(skein.folder) == ["m.lua", NAME]
        with closing(sqlite3.connect(skein.folder / NAME)) as database:
            assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
            dumps.append(list(database.iterdump()))
    assert dumps[0] == dumps[1] and last_tick(skein.folder / NAME) == 25


def test_an_unknown_journal_is_refused(skein):
    done = skein("run", "m.lua", "--ticks", 1, "--record", NAME, env=using("none"), status=1)
    assert "SKEIN_JOURNAL must be wal or rollback, not 'none'" in done.stderr and names(skein.folder) == ["m.lua"]


def test_a_reader_delays_saving_but_not_the_run(skein, start):
    process = start("rollback")
    assert not list(skein.folder.glob("*-wal")) and not list(skein.folder.glob("*-shm"))
    with closing(sqlite3.connect(skein.folder / NAME, timeout=60, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        (seen,) = reader.execute("SELECT max(tick) FROM ticks").fetchone()
        while int(process.stdout.readline()) < seen + 300:
            pass
        process.send_signal(signal.SIGINT)
        assert reader.execute("SELECT max(tick) FROM ticks").fetchone() == (seen,)
    process.communicate(timeout=60)
    assert last_tick(skein.folder / NAME) >= seen + 300
    skein("replay", NAME)


def test_a_killed_run_with_a_rollback_journal_is_whole(skein, start, readers):
    process, journal = start("rollback"), skein.folder / f"{NAME}-journal"
    while True:
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        if journal.exists() and journal.stat().st_size > 0:
            break
        process.send_signal(signal.SIGCONT)
        time.sleep(0.01)
    process.kill()
    process.wait()
    for done in readers(read_only_copy(skein, "", "-journal")):
        assert done.returncode == 1 and f"still in {NAME}-journal" in done.stderr
    assert [done.returncode for done in readers(skein.folder / NAME)] == [0, 0]
    ticks = last_tick(skein.folder / NAME) + 5
    skein("resume", NAME, "--ticks", ticks, env=using("rollback"))
    assert f"from tick 0 to {ticks}." in skein("replay", NAME).stdout


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_finished_recording_opens_from_a_read_only_folder(skein, readers, mode):
    skein("run", "m.lua", "--ticks", 7, "--record", NAME)
    with closing(sqlite3.connect(skein.folder / NAME)) as database:
        database.execute(f"PRAGMA journal_mode = {mode}")  # It stays "wal" if someone had it open as the run ended.
    path = read_only_copy(skein, "")
    python, program = readers(path)
    assert python.stdout == "7\n", python.stderr
    assert program.stdout.splitlines()[-1].startswith("7,"), program.stderr
    assert names(path.parent) == [NAME]


def test_ticks_in_a_log_that_cannot_be_merged_are_not_passed_over(skein, start, readers):
    process = start("wal")
    process.kill()
    process.wait()
    for done in readers(read_only_copy(skein, "", "-wal")):
        assert done.returncode == 1 and f"still in {NAME}-wal" in done.stderr
