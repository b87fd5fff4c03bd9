"""Minds awake against a bare LuaJIT resume, minds asleep, and a long battle; times are the median tick."""

import csv
import tempfile
from pathlib import Path

from bench.harness import BASELINES, EXAMPLES, ROOT, SKEIN, BenchError, Report, Run, execute, medians, program, skein

MINDS, BATTLE = ROOT / "bench/models/minds.lua", EXAMPLES / "battle/battle.lua"
AWAKE, ASLEEP, TICKS = 100_000, 1_000_000, 50


def think(style: str, minds: int, turns_each: int, at_once: bool = False, threads: int = 1) -> Run:
    done = skein(MINDS, "--ticks", TICKS, "--threads", threads, style=style, minds=minds, at_once=str(at_once).lower())
    if done.summary["metrics"]["turns"] != minds * turns_each:
        raise BenchError(f"{minds} minds took {done.summary['metrics']['turns']} turns, not {turns_each} each")
    return done


def tick_ms(run: Run) -> float:
    return float(run.summary["tick_ms"]["p50"])


def awake(report: Report) -> None:
    looping, returning, on_one, on_two, bare = medians(
        lambda: tick_ms(think("loop", AWAKE, TICKS)), lambda: tick_ms(think("return", AWAKE, TICKS)),
        lambda: tick_ms(think("loop", AWAKE, TICKS, at_once=True)),
        lambda: tick_ms(think("loop", AWAKE, TICKS, at_once=True, threads=2)),
        lambda: execute("luajit", BASELINES / "resume.lua", AWAKE, TICKS).figure("tick_ms"), rounds=3)
    report.figure("100,000 bare LuaJIT coroutines, each", bare * 1e6 / AWAKE, "ns")
    report.figure("minds in a loop with sk.wait(1), over that", looping / bare, "x", at_most=0.4)
    report.figure("minds whose idle returns, over that", returning / bare, "x", at_most=0.4)
    report.figure("looping at once on 1 thread, over that", on_one / bare, "x", at_most=0.15)
    report.figure("looping at once: speed on 2 threads over 1", on_one / on_two, "x", at_least=1.7)


def asleep(report: Report) -> None:
    for style, label in (("timer", "on timers"), ("watch", "on a column that a module writes")):
        done = think(style, ASLEEP, 1)
        report.figure(f"1,000,000 asleep {label}: tick", tick_ms(done), "ms", at_most=1)
        report.figure(f"1,000,000 asleep {label}: memory", done.peak_mb, "MB", at_most=200)


def battle(report: Report) -> None:
    done = execute(program("battle"), BATTLE, 20_000, 5000, "false")
    report.figure("battle of 20,000, 5,000 ticks, 2 threads", 1000 / done.figure("mean_ms"), "Hz", at_least=30)
    report.figure("battle: median tick", done.figure("p50_ms"), "ms")
    report.figure("battle: p99 / median", done.figure("p99_ms") / done.figure("p50_ms"), "x", at_most=1.5)
    report.figure("battle: Lua heap at tick 5,000", done.figure("last_heap_mb"), "MB")
    report.figure("battle: Lua heap at tick 5,000 / at 1,000",
                  done.figure("last_heap_mb") / done.figure("first_heap_mb"), "x", at_most=1.1)


def battle_at_once(report: Report) -> None:
    done = execute(program("battle"), BATTLE, 100_000, 1000, "true")
    report.figure("battle of 100,000 at once, 1,000 ticks, 2 threads", 1000 / done.figure("mean_ms"), "Hz", at_least=30)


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
    for part in (awake, asleep, battle, battle_at_once, tournament):
        part(report)
