"""What recording adds to a run, and what a sweep adds to its runs."""

import tempfile
from pathlib import Path

from bench.harness import EXAMPLES, SKEIN, BenchError, Report, Run, execute, medians, skein

FLOCK = EXAMPLES / "flock/flock.lua"
SCHELLING = [EXAMPLES / "schelling/schelling.lua", "--ticks=20",
             "--set=side=100", "--set=people=8000", "--set=reach=2", "--set=needs=8"]
SHORT = [EXAMPLES / "epidemic/epidemic.lua", "--ticks=20", "--set=people=500"]
RUNS = 200


def recording(report: Report, folder: Path) -> None:
    file = folder / "flock.db"

    def fly(*options: object) -> Run:
        file.unlink(missing_ok=True)
        return skein(FLOCK, "--ticks", 100, "--threads", 1, *options, birds=100_000)

    plain, recorded = medians(lambda: fly().seconds, lambda: fly("--record", file, "--record-every", 10).seconds)
    report.figure("100,000 birds, 100 ticks, 1 thread: the whole command", plain * 1000, "ms")
    report.figure("the same, recording every 10th tick", recorded * 1000, "ms")
    report.figure("recording adds", (recorded / plain - 1) * 100, "%", at_most=15)
    report.figure("the recording's size", file.stat().st_size / 1e6, "MB")


def sweep(report: Report, folder: Path) -> None:
    def swept_ms(threads: int) -> float:
        output = folder / f"{threads}.csv"
        return execute(SKEIN, "sweep", *SCHELLING, "--seeds", RUNS, "--threads", threads, "-o", output).seconds * 1000

    def summed_ms() -> float:
        runs = (execute(SKEIN, "run", *SCHELLING, "--seed", seed + 1, "--threads=1", "--json") for seed in range(RUNS))
        return sum(float(run.summary["run_ms"]) for run in runs)

    summed, one, two = medians(summed_ms, lambda: swept_ms(1), lambda: swept_ms(2), rounds=3)
    if (folder / "1.csv").read_bytes() != (folder / "2.csv").read_bytes():
        raise BenchError("the sweep's table depends on the number of threads")
    report.figure(f"{RUNS} large Schelling runs: the sum of their run_ms", summed, "ms")
    report.figure("the same as a sweep, 1 thread", one, "ms")
    report.figure("the same as a sweep, 2 threads", two, "ms")
    report.figure("sweep on 1 thread / sum of run_ms", one / summed, "x", at_most=1.3)
    report.figure("sweep: 1 thread / 2 threads", one / two, "x", at_least=1.8)


def varying(report: Report, folder: Path) -> None:
    def swept_ms(*options: object) -> float:
        return execute(SKEIN, "sweep", *SHORT, *options, "--threads=1", "-o", folder / "varied.csv").seconds * 1000

    values = f"catch=0.001:{RUNS / 1000}:0.001"
    seeds, params = medians(lambda: swept_ms("--seeds", RUNS), lambda: swept_ms("--vary", values))
    report.figure(f"{RUNS} short epidemics that differ in their seed", seeds, "ms")
    report.figure("in a param / in their seed", params / seeds, "x", at_most=1.2)


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recording(report, Path(folder))
        sweep(report, Path(folder))
        varying(report, Path(folder))
