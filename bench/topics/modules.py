"""What modules cost: starting one, whole-column loops against plain C++, staggering, and births and deaths."""

import math
import statistics

from bench.harness import MODELS, BenchError, Report, Run, baseline, execute, medians, skein, tick_ms

TICKS = 20


def dispatch(report: Report) -> None:
    def microseconds(style: str, independent: str) -> float:
        modules, ticks = 50, 2000
        run = skein(MODELS / "dispatch.lua", "--ticks", ticks, modules=modules, style=style, independent=independent)
        return float(run.summary["run_ms"]) * 1000 / ticks / modules

    for label, style, independent in (("8 agents at once", "at_once", "false"),
                                      ("8 agents at once, independent", "at_once", "true"),
                                      ("8 agents in random turns", "turns", "false"),
                                      ("no agents", "once", "false")):
        (cost,) = medians(lambda: microseconds(style, independent), rounds=3)
        report.figure(f"a small module: {label}", cost, "us", at_most=1)


def loops(report: Report) -> None:
    for name, label, side in (("centroids", "centroids of 1,000,000 faces", 708),
                              ("diffusion", "1024 x 1024 diffusion", 1024)):
        def ours(threads: int) -> Run:
            return skein(MODELS / f"{name}.lua", "--ticks", TICKS, "--threads", threads, side=side, last_tick=TICKS)

        def theirs() -> Run:
            return execute(baseline("loops"), name, side, TICKS)

        results = ours(1).summary["metrics"]["check"], theirs().figure("check")
        if not math.isclose(*results, rel_tol=1e-9):
            raise BenchError(f"{name}: Skein's result is {results[0]} and the baseline's {results[1]}")
        one, two, plain = medians(lambda: tick_ms(ours(1)), lambda: tick_ms(ours(2)),
                                  lambda: theirs().figure("tick_ms"))
        report.figure(f"{label}: Skein, 1 thread", one, "ms")
        report.figure(f"{label}: Skein, 2 threads", two, "ms")
        report.figure(f"{label}: plain C++, 1 thread", plain, "ms")
        report.figure(f"{label}: Skein / C++, 1 thread", one / plain, "x", at_most=1)


def stagger(report: Report) -> None:
    def steer_ms(every: int) -> float:
        run = skein(MODELS / "staggered.lua", "--ticks", 2 * TICKS, "--threads", 1, every=every)
        return float(next(module["ms"] for module in run.summary["modules"] if module["name"] == "steer")) / (2 * TICKS)

    def polarisation(every: int, tick: int) -> float:
        runs = (skein(MODELS / "staggered.lua", "--ticks", tick, "--seed", seed, birds=2000, every=every)
                for seed in range(1, 6))
        return float(statistics.median(run.summary["metrics"]["polarisation"] for run in runs))

    always, staggered = medians(lambda: steer_ms(1), lambda: steer_ms(4), rounds=3)
    report.figure("steering 100,000 birds: every tick", always, "ms")
    report.figure("steering 100,000 birds: staggered by 4", staggered, "ms")
    report.figure("steering: staggered / every tick", staggered / always, "x", at_most=0.7)
    for tick in (200, 1000):
        report.figure(f"polarisation of 2,000 birds at tick {tick:,}: every tick", polarisation(1, tick))
        report.figure(f"polarisation of 2,000 birds at tick {tick:,}: staggered", polarisation(4, tick))


def churn(report: Report) -> None:
    skein(MODELS / "churn.lua", "--ticks", 1)  # Compiling takes memory too, so both runs find the kernels cached.
    early, late = (skein(MODELS / "churn.lua", "--ticks", ticks) for ticks in (500, 10_000))
    report.figure("10,000 agents, 10,000 ticks: births, and as many deaths", late.summary["metrics"]["births"])
    report.figure("births and deaths: peak memory by tick 500", early.peak_mb, "MB")
    report.figure("births and deaths: peak memory by tick 10,000", late.peak_mb, "MB")
    report.figure("births and deaths: growth in memory", late.peak_mb / early.peak_mb, "x", at_most=1.02)


def run(report: Report) -> None:
    for part in (dispatch, loops, stagger, churn):
        part(report)
