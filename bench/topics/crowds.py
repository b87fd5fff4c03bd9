"""Avoidance and steering. RVO2 takes 3,547 ticks for the circle, and overlaps by 22% of a diameter."""

import statistics

from bench.harness import EXAMPLES, ROOT, BenchError, Report, medians, skein, tick_ms
from bench.topics.flock import TICKS, fly

MODELS = ROOT / "bench/models"


def circle(report: Report) -> None:
    end = skein(MODELS / "circle.lua", "--ticks", 10_000).summary
    if end["metrics"]["on_the_way"] != 0:
        raise BenchError(f"{end['metrics']['on_the_way']} of the circle never arrived")
    report.figure("circle of 250: ticks until all arrive", end["ticks"], at_most=3546)
    report.figure("circle of 250: deepest overlap, of a diameter", 100 * end["metrics"]["overlap"], "%", at_most=5)


def crossing(report: Report) -> None:
    times = skein(MODELS / "crossing.lua", "--ticks", 1500, "--threads", 1).summary["tick_ms"]
    report.figure("10,000 crossing, 1 thread: median tick", times["p50"], "ms", at_most=5)
    report.figure("10,000 crossing, 1 thread: p95 tick", times["p95"], "ms")


def heap(report: Report) -> None:
    few, many = (skein(MODELS / "heap.lua", "--ticks", 200, "--threads", 1, units=units).summary["tick_ms"]["max"]
                 for units in (3000, 30_000))
    report.figure("30,000 on one point: longest tick", many, "ms")
    report.figure("30,000 on one point / 3,000: longest tick", many / few, "x", at_most=20)


def game(report: Report) -> None:
    end = skein(EXAMPLES / "rts/rts.lua", "--ticks", 1000, "--threads", 1, units=10_000, side=512).summary
    report.figure("strategy game of 10,000, 1 thread: median tick", end["tick_ms"]["p50"], "ms")


def people(report: Report) -> None:
    """The tables of docs/crowds.md."""
    def mean(metric: str, ticks: int, **params: float) -> float:
        runs = (skein(MODELS / "people.lua", "--ticks", ticks, "--seed", seed, **params) for seed in (1, 2, 3))
        return statistics.fmean(run.summary["metrics"][metric] for run in runs)
    for door in (0.8, 1.0, 1.2, 2.4):
        report.figure(f"people a second through a door of {door} m", mean("flow", 5000, door=door))
    for density in (0.5, 1, 2, 3, 4):
        report.figure(f"speed at {density} people to a square metre", mean("speed", 600, density=density), "m/s")


def fused_flock(report: Report) -> None:
    fused, reference = medians(lambda: tick_ms(skein(MODELS / "fused_flock.lua", "--ticks", TICKS, "--threads", 1)),
                               lambda: tick_ms(fly(100_000, 1)))
    report.figure("100,000 birds, 1 thread: steer.flock", fused, "ms")
    report.figure("100,000 birds: steer.flock / the reference flock", fused / reference, "x", at_most=1.3)


def run(report: Report) -> None:
    for part in (circle, crossing, heap, game, people, fused_flock):
        part(report)
