"""Avoidance and steering. RVO2 takes 3,547 ticks for the circle, and overlaps by 22% of a diameter."""

from bench.harness import ROOT, BenchError, Report, medians, skein, tick_ms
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
    report.figure("10,000 crossing, 1 thread: median tick", times["p50"], "ms", at_most=6)
    report.figure("10,000 crossing, 1 thread: p95 tick", times["p95"], "ms")


def fused_flock(report: Report) -> None:
    fused, reference = medians(lambda: tick_ms(skein(MODELS / "fused_flock.lua", "--ticks", TICKS, "--threads", 1)),
                               lambda: tick_ms(fly(100_000, 1)))
    report.figure("100,000 birds, 1 thread: steer.flock", fused, "ms")
    report.figure("100,000 birds: steer.flock / the reference flock", fused / reference, "x", at_most=1.3)


def run(report: Report) -> None:
    for part in (circle, crossing, fused_flock):
        part(report)
