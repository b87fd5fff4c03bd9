"""Minds awake against a bare LuaJIT resume, minds asleep, and a long battle; times are the median tick."""

import csv
import tempfile
from pathlib import Path

from bench.harness import (BASELINES, EXAMPLES, ROOT, SKEIN, BenchError, Report, Run, baseline, execute, medians,
                           program, skein)

MINDS, BATTLE = ROOT / "bench/models/minds.lua", EXAMPLES / "battle/battle.lua"
AWAKE, ASLEEP, TICKS = 100_000, 1_000_000, 50


def think(style: str, minds: int, turns_each: int) -> Run:
    done = skein(MINDS, "--ticks", TICKS, style=style, minds=minds)
    if done.summary["metrics"]["turns"] != minds * turns_each:
        raise BenchError(f"{minds} minds took {done.summary['metrics']['turns']} turns, not {turns_each} each")
    return done


def tick_ms(run: Run) -> float:
    return float(run.summary["tick_ms"]["p50"])


def awake(report: Report) -> None:
    looping, returning, bare, flock = medians(
        lambda: tick_ms(think("loop", AWAKE, TICKS)), lambda: tick_ms(think("return", AWAKE, TICKS)),
        lambda: execute("luajit", BASELINES / "resume.lua", AWAKE, TICKS).figure("tick_ms"),
        lambda: execute(baseline("flock"), "avx2-f64", AWAKE, 20, 1).figure("tick_ms"), rounds=3)
    report.figure("100,000 minds in a loop with sk.wait(1), each", looping * 1e6 / AWAKE, "ns", at_most=400)
    report.figure("100,000 minds whose idle returns, each", returning * 1e6 / AWAKE, "ns", at_most=400)
    report.figure("100,000 bare LuaJIT coroutines, each", bare * 1e6 / AWAKE, "ns")
    report.figure("looping minds / bare coroutines", looping / bare, "x")
    report.figure("looping minds / the avx2-f64 flock", looping / flock, "x", at_most=6)


def asleep(report: Report) -> None:
    for style, label in (("timer", "on timers"), ("watch", "on a column that a module writes")):
        done = think(style, ASLEEP, 1)
        report.figure(f"1,000,000 asleep {label}: tick", tick_ms(done), "ms", at_most=1)
        report.figure(f"1,000,000 asleep {label}: memory", done.peak_mb, "MB", at_most=1500)


def battle(report: Report) -> None:
    done = execute(program("battle"), BATTLE, 20_000, 5000)
    report.figure("battle of 20,000, 5,000 ticks, 2 threads", 1000 / done.figure("mean_ms"), "Hz", at_least=30)
    report.figure("battle: median tick", done.figure("p50_ms"), "ms")
    report.figure("battle: p99 / median", done.figure("p99_ms") / done.figure("p50_ms"), "x", at_most=2)
    report.figure("battle: Lua heap at tick 5,000", done.figure("last_heap_mb"), "MB")
    report.figure("battle: Lua heap at tick 5,000 / at 1,000",
                  done.figure("last_heap_mb") / done.figure("first_heap_mb"), "x", at_most=1.1)


def tournament(report: Report) -> None:
    for ours, theirs in (("red", "blue"), ("blue", "red")):
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder) / "ends.csv"
            execute(SKEIN, "sweep", BATTLE, f"--vary={ours}=coordinated", f"--vary={theirs}=alone", "--seeds", 20,
                    "--ticks", 3000, "-o", table)
            ends = csv.DictReader(table.read_text().splitlines())
        wins = sum(float(end[f"{theirs}_left"]) == 0 < float(end[f"{ours}_left"]) for end in ends)
        report.figure(f"coordinated as {ours} wipes out units alone, of 20 seeds", wins, "wins", at_least=15)


def run(report: Report) -> None:
    for part in (awake, asleep, battle, tournament):
        part(report)
