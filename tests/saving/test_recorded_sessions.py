"""Whatever a host does to a run that is being recorded, the recording replays without it."""

import os
import random
import subprocess
import sys

import pandas as pd
import pytest

from skein import InputError, ModelError, Recording, Simulation


def meddle(run, dice):
    ids = run.column("unit.id")
    some = dice.sample(list(ids), 2)
    dice.choice([
        lambda: run.set("params/pace", dice.uniform(0.3, 2)),
        lambda: run.set(f"unit/{some[0]}/goal", [dice.random(), 3]),
        lambda: run.command(tick=run.tick + dice.randint(1, 30), spawn="unit", fields={"pos": [2, dice.random()]}),
        lambda: run.set_column("unit.speed", [dice.random() for _ in ids]),
        lambda: run.set_column("unit.name", ["é", str(dice.random())], some),
        lambda: run.spawn("unit", {"pos": [[1, dice.random()], [2, 2]], "name": ["a", "b"]}),
        lambda: run.kill("unit", some[:1]),
        lambda: run.order("unit", some, "move", {"vec2": [dice.uniform(0, 9), 1]}, replace=True),
        lambda: run.order("unit", some, "guard")[0].cancel(),
        lambda: run.order("unit", ids[::2], "rest", 9, priority="fate"),
    ])()


@pytest.mark.parametrize("seed", range(3))
def test_a_run_with_changes_and_rollbacks_replays(skein, patrol, seed):
    dice, file = random.Random(seed), skein.folder / "run.db"
    with Simulation(patrol, record=file, record_every=4) as run:
        kept = [run.snapshot()]
        for _ in range(150):
            if dice.random() < 0.6:
                meddle(run, dice)
            elif dice.random() < 0.8:
                run.step(dice.randint(1, 3))
            else:
                del kept[max(1, len(kept) - dice.randrange(6)):]
                run.restore(kept[-1])
            kept.append(run.snapshot())
        meddle(run, dice)
        twin = run.copy()

    recording = Recording(file)
    pd.testing.assert_frame_equal(recording.metrics(), twin.metrics(), check_dtype=False)
    pd.testing.assert_frame_equal(recording.table("reports"), twin.table("reports"), check_dtype=False)
    assert recording.frame_ticks()[-1] == twin.tick > 20
    assert f"from tick 0 to {twin.tick}." in skein("replay", file).stdout
    assert Simulation.load(file).diff(twin) == []

    twin.step(35)
    assert twin.hash in skein("resume", file, "--ticks", twin.tick).stdout
    skein("replay", file)


def test_what_cannot_be_recorded_is_refused(skein, patrol):
    with Simulation(patrol, record=skein.folder / "run.db") as run:
        start = run.snapshot()
        run.step(5)
        undone, of_a_copy = run.snapshot(), run.copy().snapshot()
        run.restore(start)
        run.restore(undone)  # Nothing has been run in its place yet.
        run.restore(start)
        run["params/pace"] = 2
        run.step(8)
        for snapshot in (undone, of_a_copy):
            with pytest.raises(InputError, match="cannot be recorded"):
                run.restore(snapshot)
        with pytest.raises(InputError, match="cannot be reloaded"):
            run.reload()
        with pytest.raises(InputError, match="two outputs"):
            run.save(skein.folder / "run.db")
    assert "from tick 0 to 8." in skein("replay", "run.db").stdout
    with pytest.raises(InputError, match="exists already"):
        Simulation(patrol, record=str(skein.folder / "run.db"))


def test_a_recording_goes_on_after_a_fault_is_undone(skein, patrol):
    with Simulation(patrol, fail_at=9, record=skein.folder / "run.db") as run:
        run.step(4)
        before = run.snapshot()
        with pytest.raises(ModelError):
            run.step(20)
        run.restore(before)
        run["params/fail_at"] = -1
        run.step(20)
    assert "from tick 0 to 24." in skein("replay", "run.db").stdout


def test_a_loaded_run_is_recorded_from_there_even_if_it_is_never_closed(skein, patrol, root):
    skein("run", patrol, "--ticks", 17, "--save", "a.sav")
    code = "import skein; run = skein.Simulation.load('a.sav', seed=4, record='b.db'); run.step(6); print(run.hash)"
    printed = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=skein.folder, text=True,
                                      env={**os.environ, "PYTHONPATH": str(root / "python/src")})
    recording = Recording(skein.folder / "b.db")
    assert (recording.seed, recording.frame_ticks(), recording.hashes()[23]) == (4, [17, 20, 23], printed.strip())
    assert "from tick 17 to 23." in skein("replay", "b.db").stdout
