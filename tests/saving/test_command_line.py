"""--save, --from, diff and --check-rollback, through the program."""

import json
import resource
import shutil
import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def model(patrol):
    return ["patrol/patrol.lua", "--seed", 7, "--set", "guards=3", "--commands", "patrol/commands.jsonl"]


def sql(path, query):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(query).fetchall()


def ending(summary):
    return [summary[key] for key in ("ticks", "seed", "hash", "metrics")]


def summary_of(done):
    return json.loads(done.stdout.splitlines()[-1])


def test_a_save_stands_alone_and_goes_on_as_the_run_would(skein, model):
    unbroken = skein.summary(*model, "--ticks", 60, "--metrics", "whole.csv", "--save", "whole.sav")
    saved = skein.summary(*model, "--ticks", 17, "--save", "a.sav")
    shutil.rmtree(skein.folder / "patrol")
    before = (skein.folder / "a.sav").read_bytes()

    assert ending(skein.summary("--from", "a.sav", "--ticks", 17)) == ending(saved) != ending(unbroken)
    rest = skein.summary("--from", "a.sav", "--ticks", 60, "--no-compile", "--metrics", "rest.csv",
                         "--save", "rest.sav")
    assert ending(rest) == ending(unbroken)
    assert skein.read("rest.csv").splitlines()[1:] == skein.read("whole.csv").splitlines()[18:]
    assert skein("diff", "whole.sav", "rest.sav").stdout == "They are the same at tick 60.\n"
    assert (skein.folder / "a.sav").read_bytes() == before
    assert sql(skein.folder / "a.sav", "SELECT ticks.tick, checkpoints.tick FROM ticks, checkpoints") == [(17, 17)]

    assert "from tick 17 to 17" in skein("replay", "a.sav").stdout
    assert skein("export", "a.sav").stdout.splitlines()[1].startswith("17,")
    assert ending(summary_of(skein("resume", "a.sav", "--ticks", 60, "--json"))) == ending(unbroken)
    assert "from tick 17 to 60" in skein("replay", "a.sav").stdout


def test_a_recording_can_be_left_at_any_tick(skein, model):
    unbroken = skein.summary(*model, "--ticks", 40, "--record", "run.db")
    for tick in (0, 10, 33):
        assert ending(skein.summary("--from", "run.db", "--at", tick, "--ticks", 40)) == ending(unbroken)
    assert "has ticks 0 to 40, and not tick 41" in skein("run", "--from", "run.db", "--at", 41, status=1).stderr


def test_a_branch_differs_only_later_and_is_recorded(skein, model):
    saved = skein.summary(*model, "--ticks", 17, "--save", "a.sav")
    plain = skein.summary("--from", "a.sav", "--ticks", 40)
    assert skein.summary("--from", "a.sav", "--ticks", 17, "--seed", 8)["hash"] == saved["hash"]
    assert skein.summary("--from", "a.sav", "--ticks", 40, "--set", "pace=1")["hash"] != plain["hash"]
    branch = skein.summary("--from", "a.sav", "--ticks", 40, "--seed", 8, "--record", "branch.db")
    assert branch["seed"] == 8 and branch["hash"] != plain["hash"]
    assert ending(summary_of(skein("replay", "branch.db", "--json"))) == ending(branch)
    assert ending(skein.summary("--from", "branch.db", "--at", 23, "--ticks", 40)) == ending(branch)
    assert "guards" in skein("run", "--from", "a.sav", "--ticks", 40, "--set", "guards=4", status=1).stderr


def test_commands_that_wait_stay_and_count_once(skein, model):
    unbroken = skein.summary(*model, "--ticks", 40)
    skein("run", *model, "--ticks", 17, "--save", "a.sav")
    again = skein("run", "--from", "a.sav", "--ticks", 40, "--commands", "patrol/commands.jsonl", "--json")
    assert ending(summary_of(again)) == ending(unbroken)
    assert "commands.jsonl:1: warning: the run starts after tick 17, so this command is passed over, with 1 more" \
        in again.stderr

    spawn = skein.read("patrol/commands.jsonl").splitlines()[2]
    skein.write("twice.jsonl", f"{spawn}\n{spawn}")
    more = skein.summary("--from", "a.sav", "--ticks", 40, "--commands", "twice.jsonl")
    assert more["agents"]["unit"] == unbroken["agents"]["unit"] + 1


def test_wrong_usage_loses_nothing(skein, model):
    skein("run", *model, "--ticks", 5, "--save", "a.sav")
    before = (skein.folder / "a.sav").read_bytes()
    for arguments, complaint in [
        (["--from", "a.sav", "--ticks", 9, "--save", "a.sav"], "is an input"),
        (["--from", "a.sav", "--ticks", 9, "--record", "a.sav", "--force"], "is an input"),
        (["--from", "a.sav", "--ticks", 3], "for 3 more, give 8"),
        (["--from", "a.sav", "patrol/rounds.lua"], "holds its own model"),
        (["a.sav"], "skein run --from a.sav"),
        ([*model, "--at", 1], "--at needs --from"),
        ([*model, "--ticks", 1, "--save", "patrol/posts.csv"], "is an input"),
        ([*model, "--ticks", 1, "--save", "-"], "regular file"),
        ([], "MODEL is required"),
    ]:
        assert complaint in skein("run", *arguments, status=2).stderr
    assert (skein.folder / "a.sav").read_bytes() == before
    skein("run", "patrol/patrol.lua", "--from", "a.sav", "--ticks", 6)


def test_a_failed_save_leaves_the_old_one_whole(skein, model):
    skein("run", *model, "--ticks", 5, "--save", "a.sav")
    before = (skein.folder / "a.sav").read_bytes()
    skein("run", *model, "--ticks", 9, "--set", "fail_at=7", "--save", "a.sav", status=1)
    full = skein("run", *model, "--ticks", 9, "--save", "a.sav", "--no-compile", status=1,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    assert "a.sav: error: cannot write" in full.stderr
    assert (skein.folder / "a.sav").read_bytes() == before
    assert sorted(file.name for file in skein.folder.iterdir()) == ["a.sav", "patrol"]


@pytest.mark.parametrize("damage", [
    "UPDATE files SET bytes = CAST(replace(bytes, '0.1', '0.2') AS BLOB)",
    "UPDATE settings SET value = '4'",
    "UPDATE run SET value = '8' WHERE key = 'seed'",
    "UPDATE script SET tick = tick + 1",
    "DELETE FROM script WHERE tick = 31",
    "UPDATE counts SET next_id = next_id + 1",
    "UPDATE frames SET stopped = 1",
    "UPDATE columns SET numbers = (SELECT numbers FROM columns WHERE field = 'goal') WHERE field = 'pos'",
    "UPDATE checkpoints SET state = substr(state, 1, length(state) - 1)",
    "DELETE FROM checkpoints",
])
def test_a_damaged_save_is_refused(skein, model, damage):
    skein("run", *model, "--ticks", 17, "--save", "a.sav")
    sql(skein.folder / "a.sav", damage)
    assert "a.sav: error: this recording is damaged" in skein("run", "--from", "a.sav", "--ticks", 20, status=1).stderr


def test_diff_names_fields_variables_and_commands(skein, model):
    skein("run", *model, "--ticks", 20, "--record", "a.db")
    commands = skein.read("patrol/commands.jsonl")
    skein.write("patrol/commands.jsonl", commands.replace('"arg": 20', '"arg": 21').replace("late", "later"))
    skein("run", *model, "--ticks", 20, "--record", "b.db")
    unseen = skein("diff", "a.db", "b.db", status=1).stdout
    assert "unit/2/mind" in unseen and "waiting command 1" in unseen and "/pos" not in unseen

    skein.write("patrol/commands.jsonl", commands + '{"tick": 3, "set": "unit/5/name", "value": "Ann"}')
    skein("run", *model, "--ticks", 20, "--record", "c.db")
    report = skein("diff", "a.db", "c.db", status=1).stdout
    assert "first differ at tick 3." in report and "at tick 10" in report
    assert 'unit/5/name: "private 2" against "Ann"' in report


def test_diff_reaches_variables_past_many_minds(skein, model):
    for ticks in (17, 30):
        skein("run", *model, "--set", "guards=40", "--ticks", ticks, "--save", f"{ticks}.sav")
    report = skein("diff", "17.sav", "30.sav", status=1).stdout
    assert report.count("  tick: 17 against 30") == 1 and "patrol.lua: moves" in report


def test_diff_tells_a_table_that_is_shared_from_two_that_are_equal(skein):
    skein.write("m.lua", """local sk = require "skein"
        local first, second = {}, {}
        sk.module "m" { compiled = false, run = function() second = sk.tick() == 2 and first or {} end }""")
    for ticks in (1, 2):
        skein("run", "m.lua", "--ticks", ticks, "--save", f"{ticks}.sav")
    report = skein("diff", "1.sav", "2.sav", status=1).stdout
    assert "m.lua: second: one of its own against the one at m.lua: first" in report


def test_a_recording_goes_on_where_a_tick_cannot_be_saved(skein):
    skein.write("m.lua", """local sk = require "skein"
        local A, held = sk.kind("a", { x = 0 }), nil
        A:mind { idle = function(me) held, me.x = coroutine.running(), math.random() end }
        sk.setup(function() A:spawn {} end)""")
    done = skein("run", "m.lua", "--ticks", 30, "--record", "run.db")
    assert done.stderr.count("recorded without a checkpoint") == 1
    resumed = skein("resume", "run.db", "--ticks", 40, "--json")
    assert summary_of(resumed)["hash"] == skein.summary("m.lua", "--ticks", 40)["hash"]
    assert "cannot be saved" in skein("run", "m.lua", "--ticks", 3, "--save", "a.sav", status=1).stderr


def test_check_rollback_changes_nothing(skein, model):
    assert ending(skein.summary(*model, "--ticks", 40, "--check-rollback", 5)) == \
        ending(skein.summary(*model, "--ticks", 40))


def test_format_2_goes_on_for_ever(skein, root):
    """Never make this file again: it stands for every save that people have kept."""
    shutil.copy(root / "tests/record/format-2/patrol.sav", skein.folder)
    skein("run", "--from", "patrol.sav", "--ticks", 200, "--metrics", "metrics.csv", "--dump", "unit=unit.csv")
    for name in ("metrics.csv", "unit.csv"):
        assert skein.read(name) == (root / "tests/record/format-2" / name).read_text()
