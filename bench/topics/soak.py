"""A battle of 2,000 for 20 minutes, with a viewer and a recorder; then its replay. It runs only when named."""

import json
import signal
import tempfile
import time
from pathlib import Path

from bench.harness import EXAMPLES, SKEIN, BenchError, Report, execute, resident_mb, viewing
from bench.stream_client import StreamClient

QUARTERS, SECONDS_A_QUARTER = 4, 300


def watch(port: int, pid: int) -> list[float]:
    """The most memory in each quarter."""
    viewer, peaks = StreamClient(port), []
    for _ in range(QUARTERS):
        until, peak = time.monotonic() + SECONDS_A_QUARTER, 0.0
        while time.monotonic() < until:
            viewer.draw()
            peak = max(peak, resident_mb(pid))
        peaks.append(peak)
    viewer.close()
    return peaks


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder) / "battle.skein"
        with viewing(EXAMPLES / "battle/battle.lua", "--set=units=2000", "--set=reinforce=true", "--json",
                     "--set=blue=coordinated", f"--record={recording}", "--record-every=60") as (battle, port):
            peaks = watch(port, battle.pid)
            battle.send_signal(signal.SIGINT)
            ended = json.loads(battle.communicate()[0].splitlines()[-1])
        for quarter, peak in enumerate(peaks, 1):
            report.figure(f"most memory in quarter {quarter}", peak, "MB")
        report.figure("the last quarter's over the second's", peaks[-1] / peaks[1], "x", at_most=1.1)
        report.figure("the recording", recording.stat().st_size / 1e6, "MB")
        replayed = execute(SKEIN, "replay", recording, "--json").summary
    if replayed["hash"] != ended["hash"]:
        raise BenchError(f"the battle ended with {ended} and its replay with {replayed}")
    report.figure("ticks run, and replayed with the same hashes", ended["ticks"])
