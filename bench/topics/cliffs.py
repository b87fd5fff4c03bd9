"""Worlds that might defeat the index or the scheduler, each against an even flock that does the same work."""

from bench.harness import EXAMPLES, MODELS, Report, Run, medians, skein, tick_ms

WORLDS = {
    "clumped": "tight clumps",
    "own_radius": "a radius for each bird",
    "solid": "3D",
    "sparse": "flocks in a world 1,000,000 wide",
}


def crowd(**params: object) -> Run:
    return skein(MODELS / "crowds.lua", "--ticks", 12, "--threads", 1, **params)


def ns_a_neighbour(world: str) -> float:
    run = crowd(world=world)
    return tick_ms(run) * 1e6 / float(run.summary["agents"]["bird"] * run.summary["metrics"]["neighbours"])


def worlds(report: Report) -> None:
    for world, label in WORLDS.items():
        even, other = medians(lambda: ns_a_neighbour("even"), lambda: ns_a_neighbour(world), rounds=3)
        report.figure(f"{label}: time a neighbour / even", other / even, "x", at_most=2)
    report.figure("a world 1,000,000 wide: peak memory / even",
                  crowd(world="sparse").peak_mb / crowd(world="even").peak_mb, "x", at_most=1.3)
    alone, hunted = medians(lambda: tick_ms(crowd()), lambda: tick_ms(crowd(hawks=5)), rounds=3)
    report.figure("5 hawks among 100,000 birds: tick / no hawks", hunted / alone, "x", at_most=2)


def flock(birds: int, threads: int, ticks: int) -> Run:
    return skein(EXAMPLES / "flock/flock.lua", "--ticks", ticks, "--threads", threads, birds=birds)


def ten_million(report: Report) -> None:
    before, ten, after = (flock(birds, 2, 12) for birds in (1_000_000, 10_000_000, 1_000_000))
    one = min(before, after, key=tick_ms)
    report.figure("10,000,000 birds, 2 threads", tick_ms(ten), "ms")
    report.figure("time a bird, 10,000,000 / 1,000,000", tick_ms(ten) / tick_ms(one) / 10, "x", at_most=1.3)
    report.figure("memory a bird, 10,000,000 / 1,000,000", ten.peak_mb / one.peak_mb / 10, "x", at_most=1.3)


def too_many_threads(report: Report) -> None:
    two, sixteen = medians(lambda: tick_ms(flock(100_000, 2, 40)), lambda: tick_ms(flock(100_000, 16, 40)), rounds=3)
    report.figure("100,000 birds: 16 threads / 2 threads", sixteen / two, "x", at_most=1.3)


def run(report: Report) -> None:
    for part in (worlds, ten_million, too_many_threads):
        part(report)
