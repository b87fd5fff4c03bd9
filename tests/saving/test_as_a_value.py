"""Snapshots, copies, saves and reloading, from Python."""

import copy
import pickle
import random
import runpy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from skein import InputError, ModelError, Recording, Simulation


def test_a_snapshot_can_be_restored_again_and_again(patrol):
    run = Simulation(patrol)
    run.step(17)
    run.command(tick=20, order="rest", to="unit/1", arg=5)
    snapshot, state = run.snapshot(), run.state_hash
    run.step(30)
    end, later = run.state_hash, run.snapshot()
    for _ in range(2):
        run.restore(snapshot)
        assert (run.tick, run.state_hash) == (17, state)
        run.step(30)
        assert run.state_hash == end != state
    run.restore(snapshot)
    run.command(tick=60, spawn="unit", fields={"pos": [1, 1]})
    run.restore(later)
    assert run.state_hash == end


@pytest.mark.parametrize("threads", [1, 2])
def test_columns_too_large_for_the_caches_come_back_whole(tmp_path, threads):
    (tmp_path / "m.lua").write_text('require("skein").kind("dot", { x = 0, n = "i32" })')
    run, numbers = Simulation(tmp_path / "m.lua", threads=threads), np.arange(600_011)
    run.spawn("dot", {"x": numbers / 3, "n": numbers})
    snapshot = run.snapshot()
    for field in ("dot.x", "dot.n"):
        run.set_column(field, -1)
    run.restore(snapshot)
    assert (run.column("dot.x") == numbers / 3).all() and (run.column("dot.n") == numbers).all()


def test_each_snapshot_has_its_own_past(patrol):
    run, dice, kept = Simulation(patrol), random.Random(1), []
    for _ in range(40):
        run["params/pace"] = dice.uniform(0.3, 2)
        run.step(dice.randrange(60))
        kept.append((run.snapshot(), run.metrics(), run.table("reports")))
        snapshot, metrics, reports = dice.choice(kept[-4:])
        run.restore(snapshot)
        pd.testing.assert_frame_equal(run.metrics(), metrics)
        pd.testing.assert_frame_equal(run.table("reports"), reports)
    assert list(metrics.index) == list(range(run.tick + 1)) and run.tick > 200 and len(reports) > 100


def test_after_a_fault_the_world_can_be_read_and_restored(patrol, tmp_path):
    run = Simulation(patrol, fail_at=5)
    start = run.snapshot()
    with pytest.raises(ModelError, match="the watch is over"):
        run.step(9)
    assert run.tick == 5 and run["unit/1/name"] == "guard 1"
    assert len(run.table("unit")) == len(run.column("unit.id")) == 9
    assert list(run.metrics().index) == [0, 1, 2, 3, 4]
    for refused in (run.step, lambda: run.hash, lambda: run.state_hash, run.snapshot, run.copy,
                    lambda: run.save(tmp_path / "a.sav"), lambda: run.set_column("unit.speed", 1)):
        with pytest.raises(ModelError, match="the watch is over"):
            refused()

    run.restore(start)
    run["params/fail_at"] = -1
    run.step(9)
    unbroken = Simulation(patrol)
    unbroken.step(9)
    assert run.hash == unbroken.hash


def test_a_snapshot_of_another_model_is_refused(patrol, zoo):
    run = Simulation(patrol)
    state = run.state_hash
    with pytest.raises(InputError):
        run.restore(Simulation(zoo).snapshot())
    assert run.state_hash == state


@pytest.mark.parametrize("duplicate", [
    Simulation.copy, copy.copy, copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run)),
    lambda run: Simulation.load(run.save_bytes(), compile=False),
])
def test_a_duplicate_is_equal_and_independent(patrol, duplicate):
    run = Simulation(patrol, seed=5, guards=2)
    run.step(17)
    run["params/pace"] = 0.7
    run.command(tick=20, order="rest", to="unit/1", arg=5)
    twin = duplicate(run)
    assert twin.state_hash == run.state_hash and twin.diff(run) == []
    run.step(30)
    assert twin.tick == 17
    end = run.state_hash
    run.close()
    twin.step(30)
    assert twin.state_hash == end


def test_a_branch_changes_only_what_comes_later(patrol, tmp_path):
    run = Simulation(patrol)
    run.step(17)
    run.save(tmp_path / "a.sav")
    branches = [run.copy(), run.copy(seed=2), run.copy(pace=1), Simulation.load(tmp_path / "a.sav", seed=2),
                Simulation.load(tmp_path / "a.sav", params={"pace": 1})]
    assert {each.hash for each in branches} == {run.hash}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: each.step(30), [run, *branches]))
    plain, seeded, quick, seeded_again, quick_again = (each.hash for each in branches)
    assert plain == run.hash and seeded == seeded_again and quick == quick_again and len({plain, seeded, quick}) == 3
    assert list(branches[1].metrics().index) == list(range(48)) and branches[3].metrics().index[0] == 17
    for wrong in ({"guards": 9}, {"pace": 99}, {"pase": 1}):
        with pytest.raises(InputError, match="param"):
            run.copy(**wrong)


def test_the_state_hash_and_diff_see_what_the_hash_does_not(patrol):
    first = Simulation(patrol)
    second = first.copy()
    for run, ticks in ((first, 5), (second, 6)):
        run.command(tick=2, order="rest", to="unit/1", arg=ticks, priority=1)
    assert first.state_hash != second.state_hash
    assert [each.where for each in first.diff(second)] == ["waiting command 1"]

    first.step(3)
    second.step(3)
    assert first.hash == second.hash and first.state_hash != second.state_hash
    [queued] = first.diff(second)
    assert queued.where.startswith("unit/1/mind") and (queued.first, queued.second) == ("5", "6")

    second["unit/4/goal/y"] = 1.5
    second.kill("unit", [2])
    found = {each.where: each.second for each in first.diff(second)}
    assert found["unit/4/goal/y"] == "1.5" and found["unit/2"] == "not alive"


def test_the_state_hash_does_not_depend_on_what_has_been_undone(root):
    used, fresh = (Simulation(root / "tests/record/paused/paused.lua", seed=seed) for seed in (1, 2))
    used.step(8)
    used.reset(2)
    for _ in range(12):
        used.step()
        fresh.step()
        assert used.diff(fresh) == [] and used.state_hash == fresh.state_hash


def test_no_flipped_bit_of_a_save_goes_unseen(patrol):
    run = Simulation(patrol, compile=False, guards=2)
    run.step(17)
    run.command(tick=20, order="rest", to="unit/1", arg=5)
    saved, dice, refused = run.save_bytes(), random.Random(1), 0
    run.step(5)
    for at in dice.sample([at for at, byte in enumerate(saved) if byte != 0], 120):
        damaged = bytearray(saved)
        damaged[at] ^= 1 << dice.randrange(8)
        try:
            loaded = Simulation.load(damaged, compile=False, threads=1)
        except InputError:
            refused += 1
            continue
        loaded.step(5)
        assert loaded.state_hash == run.state_hash, at
    assert refused > 80
    for cut in (0, 50, len(saved) // 2, len(saved) - 1024):
        with pytest.raises(InputError):
            Simulation.load(saved[:cut])


def test_a_save_does_not_replace_the_model(patrol):
    source = patrol.read_text()
    with pytest.raises(InputError, match="is an input"):
        Simulation(patrol).save(patrol)
    assert patrol.read_text() == source


def test_reloading_keeps_the_world_and_a_bad_edit_changes_nothing(patrol):
    run = Simulation(patrol)
    run.step(17)
    run.command(tick=20, spawn="unit", fields={"pos": [1, 1]})
    units, state, source = run.table("unit"), run.state_hash, patrol.read_text()

    patrol.write_text(source + "sk.module {")
    with pytest.raises(ModelError, match="patrol.lua") as caught:
        run.reload()
    assert isinstance(caught.value, InputError) and run.state_hash == state

    patrol.write_text(source.replace("speed = 0.5,", "speed = 0.5, age = 7,") + """
        sk.module "age" { each = Unit, run = function(me) me.age = me.age + 1 end }
        sk.metric("oldest", function() return Unit:max "age" end)""")
    run.reload()
    assert run.tick == 17 and run.table("unit")[["pos.x", "name"]].equals(units[["pos.x", "name"]])
    run.step(3)
    assert run.column("unit.age").tolist() == [10] * 9 + [8]
    assert run.metrics()["oldest"].dropna().to_dict() == {18: 8, 19: 9, 20: 10} and len(run.metrics()) == 21

    loaded = Simulation.load(run.save_bytes())
    with pytest.raises(InputError, match="name the model's file"):
        loaded.reload()
    loaded.reload(patrol)


def test_a_param_keeps_its_keyword(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.lua").write_text("""local sk = require "skein"
        local p = sk.params { record = "none", data = "a", host = false, options = 0, force = 1, tick = 0 }""")
    theirs = {"record": "best", "data": "b", "host": True, "options": 2, "force": 3, "tick": 4}
    assert Simulation("m.lua", **theirs)["params"] == theirs and not (tmp_path / "best").exists()

    with Simulation("m.lua", record="best", force=3, options={"record": "run.db"}) as run:
        assert (run["params/record"], run["params/force"]) == ("best", 3)
        run.step(5)
    assert len(Recording("run.db").metrics()) == 6
    loaded = Simulation.load("run.db", tick=99, options={"tick": 2})
    assert (loaded.tick, loaded["params/tick"], Simulation.load("run.db", tick=3).tick) == (2, 99, 5)
    with pytest.raises(InputError, match="no option 'recrod'"):
        Simulation("m.lua", options={"recrod": "x"})


def test_a_copy_and_a_reset_take_any_param(tmp_path):
    (tmp_path / "m.lua").write_text('require("skein").params { self = 0, params = 0, options = 0, seed = 0 }')
    theirs = {"self": 1, "params": 2, "options": 3}
    run = Simulation(tmp_path / "m.lua")
    assert run.copy(**theirs)["params"] == {**theirs, "seed": 0} and run.copy(params={"seed": 4})["params/seed"] == 4
    assert run.copy(options={"seed": 5}).state_hash == run.copy(5).state_hash != run.state_hash
    run.reset(6, **theirs)
    assert run.state_hash == Simulation(tmp_path / "m.lua", seed=6, **theirs).state_hash


def test_two_peers_with_late_inputs_agree(root):
    first, second, referee = runpy.run_path(str(root / "examples/python/rollback_peers.py"))["play"](40, units=80)
    assert first.rollbacks > 0 and second.rollbacks > 0
    assert first.world.state_hash == second.world.state_hash == referee.state_hash


def test_the_epidemic_shares_its_first_30_days(root, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    example = runpy.run_path(str(root / "examples/python/branch_epidemic.py"))
    futures = example["futures"](seeds=3, days=90)
    assert (futures[futures.day <= 30].groupby("day").sick.nunique() == 1).all()
    peaks = futures.groupby("policy").sick.max()
    assert peaks["lockdown"] < peaks["nothing"] / 1.5
    example["plot"](futures, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
