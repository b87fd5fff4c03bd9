"""The flock against hand-written C++ and Lua; times are the median tick."""

import math
from pathlib import Path

from bench.harness import (BASELINES, EXAMPLES, SKEIN, BenchError, Report, Run, baseline, execute, medians, skein,
                           tick_ms)

FLOCK = EXAMPLES / "flock/flock.lua"
TICKS = 20


def fly(birds: int, threads: int, *options: object, ticks: int = TICKS) -> Run:
    return skein(FLOCK, "--ticks", ticks, "--threads", threads, *options, birds=birds)


def by_hand(variant: str, birds: int, threads: int = 1) -> Run:
    return execute(baseline("flock"), variant, birds, TICKS, threads)


def check_equal_work() -> None:
    ours, theirs = fly(100_000, 1).summary["metrics"]["neighbours"], by_hand("avx2-f64", 100_000).figure("neighbours")
    if not math.isclose(ours, theirs, rel_tol=0.02):
        raise BenchError(f"Skein's birds see {ours} others and the baseline's {theirs}, so the work differs")


def fly_four_wide(birds: int) -> Run:
    """With the vectors of an AVX2 processor, which are as wide as the baseline's."""
    return execute("env", "SKEIN_LANES=4", SKEIN, "run", FLOCK, "--json", "--ticks", TICKS, "--threads", 1,
                   f"--set=birds={birds}")


def one_thread(report: Report) -> None:
    ours, four_wide, avx2, plain = medians(lambda: tick_ms(fly(100_000, 1)),
                                           lambda: tick_ms(fly_four_wide(100_000)),
                                           lambda: by_hand("avx2-f64", 100_000).figure("tick_ms"),
                                           lambda: by_hand("plain", 100_000).figure("tick_ms"))
    report.figure("100,000 birds, 1 thread: Skein", ours, "ms")
    report.figure("100,000 birds, 1 thread: Skein, 4 lanes", four_wide, "ms")
    report.figure("100,000 birds, 1 thread: avx2-f64", avx2, "ms")
    report.figure("100,000 birds, 1 thread: plain", plain, "ms")
    report.figure("100,000 birds: Skein, 4 lanes / avx2-f64", four_wide / avx2, "x", at_most=1)
    has_eight_lanes = "avx512f" in Path("/proc/cpuinfo").read_text().split()
    report.figure("100,000 birds: Skein / avx2-f64", ours / avx2, "x", at_most=0.8 if has_eight_lanes else 1)
    report.figure("100,000 birds: plain / Skein", plain / ours, "x")


def a_million(report: Report) -> None:
    tenth, one, two, avx2 = medians(lambda: tick_ms(fly(100_000, 1)),
                                    lambda: tick_ms(fly(1_000_000, 1)),
                                    lambda: tick_ms(fly(1_000_000, 2)),
                                    lambda: by_hand("avx2-f64", 1_000_000, 2).figure("tick_ms"), rounds=3)
    report.figure("1,000,000 birds, 1 thread: Skein", one, "ms")
    report.figure("1,000,000 birds, 2 threads: Skein", two, "ms")
    report.figure("1,000,000 birds, 2 threads: avx2-f64", avx2, "ms")
    report.figure("1,000,000 birds, 2 threads: Skein / avx2-f64", two / avx2, "x", at_most=1)
    report.figure("1,000,000 birds: 1 thread / 2 threads", one / two, "x", at_least=1.6)
    report.figure("time a bird, 1,000,000 / 100,000", one / tenth / 10, "x", at_most=1.3)
    report.figure("1,000,000 birds: peak memory", fly(1_000_000, 2).peak_mb, "MB", at_most=400)


def first_tick(report: Report) -> None:
    command = (SKEIN, "run", FLOCK, "--ticks", 1, "--set", "birds=1000")
    cold, warm = medians(lambda: execute("env", "SKEIN_CACHE=", *command).seconds, lambda: execute(*command).seconds)
    report.figure("1,000 birds: start, compile, one tick and exit", cold * 1000, "ms", at_most=500)
    report.figure("1,000 birds: the same with its kernels in the cache", warm * 1000, "ms")


def not_compiled(report: Report) -> None:
    for birds, ticks in ((10_000, TICKS), (100_000, 3)):
        ours, lua = medians(lambda: tick_ms(fly(birds, 1, "--no-compile", ticks=ticks)),
                            lambda: execute("luajit", BASELINES / "flock.lua", birds, ticks).figure("tick_ms"),
                            rounds=3)
        report.figure(f"{birds:,} birds: Skein --no-compile", ours, "ms")
        report.figure(f"{birds:,} birds: flock.lua on LuaJIT", lua, "ms")
        report.figure(f"{birds:,} birds: --no-compile / flock.lua", ours / lua, "x", at_most=3)


def run(report: Report) -> None:
    check_equal_work()
    for part in (one_thread, a_million, first_tick, not_compiled):
        part(report)
