"""Rolling back and loading the RTS at 1,000 units, and snapshots of a million birds. All on one thread."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from bench.harness import EXAMPLES, ROOT, BenchError, Report, medians, timed_ms

sys.path.insert(0, str(ROOT / "python/src"))
from skein import Simulation  # noqa: E402

RTS = EXAMPLES / "rts/rts.lua"
DEPTH = 8


def rollback(report: Report) -> None:
    """Two worlds keep in step. One runs each stretch of ticks once; the other is timed on its second go at it."""
    plain, rolled = (Simulation(RTS, units=1000, threads=1, history=False) for _ in range(2))
    for world in (plain, rolled):
        world.step(500)

    def run_plainly() -> None:
        for _ in range(DEPTH):
            plain.step()

    def run_with_snapshots() -> None:
        kept = []
        for _ in range(DEPTH):
            rolled.step()
            kept.append(rolled.snapshot())

    def roll_back_ms() -> float:
        start = rolled.snapshot()
        run_with_snapshots()
        return timed_ms(lambda: rolled.restore(start)) + timed_ms(run_with_snapshots)

    plain_ms, rolled_ms = medians(lambda: timed_ms(run_plainly), roll_back_ms, rounds=41)
    if plain.hash != rolled.hash:
        raise BenchError("rolling back changed the run")
    report.figure(f"the RTS: {DEPTH} plain ticks", plain_ms, "ms")
    report.figure(f"a restore and {DEPTH} ticks with snapshots, over that", rolled_ms / plain_ms, "times", at_most=1.3)


def birds(report: Report) -> None:
    flock = Simulation(EXAMPLES / "flock/flock.lua", birds=1_000_000, threads=1, history=False)
    size = sum(flock.column("bird", field, native=True).nbytes for field in ("id", "pos", "vel", "seen"))
    source, target = np.ones(size, np.uint8), np.ones(size, np.uint8)
    latest = [flock.snapshot()]

    # Each follows a tick, which has changed every column and emptied the caches.
    def copy_ms() -> float:
        flock.step()
        return timed_ms(lambda: np.copyto(target, source))

    def snapshot_ms() -> float:
        flock.step()
        latest.clear()
        return timed_ms(lambda: latest.append(flock.snapshot()))

    def restore_ms() -> float:
        flock.step()
        return timed_ms(lambda: flock.restore(latest[0]))

    copy, snapshot, restore = medians(copy_ms, snapshot_ms, restore_ms, rounds=9)
    report.figure(f"a million birds: memcpy of their {size / 1e6:.0f} MB", copy, "ms")
    report.figure("a snapshot, over that", snapshot / copy, "times", at_most=1.5)
    report.figure("a restore, over that", restore / copy, "times", at_most=1.5)


def loading(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder, Simulation(RTS, units=1000, threads=1, history=False) as world:
        early, late = Path(folder) / "early.sav", Path(folder) / "late.sav"
        world.step(200)
        world.save(early)
        world.step(20_000 - world.tick)
        save_ms = timed_ms(lambda: world.save(late))
        early_ms, late_ms = medians(lambda: timed_ms(lambda: Simulation.load(early, threads=1)),
                                    lambda: timed_ms(lambda: Simulation.load(late, threads=1)), rounds=9)
        report.figure(f"saving the RTS at tick {world.tick:,}, as {late.stat().st_size / 1e3:.0f} kB", save_ms, "ms")
    report.figure("loading it at tick 200", early_ms, "ms")
    report.figure("loading it at tick 20,000, over that", late_ms / early_ms, "times", at_most=1.2)


def run(report: Report) -> None:
    rollback(report)
    birds(report)
    loading(report)
