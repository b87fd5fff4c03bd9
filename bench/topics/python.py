"""Reading a million-agent column from Python, straight after a tick."""

import sys
import time

from bench.harness import EXAMPLES, ROOT, Report, medians


def run(report: Report) -> None:
    sys.path.insert(0, str(ROOT / "python/src"))
    from skein import Simulation

    with Simulation(EXAMPLES / "flock/flock.lua", birds=1_000_000) as flock:
        def read_ms(name: str) -> float:
            flock.step()
            begun = time.perf_counter()
            flock.column(name)
            return (time.perf_counter() - begun) * 1000

        def copy_ms() -> float:
            positions = flock.column("bird.pos")
            begun = time.perf_counter()
            positions.copy()
            return (time.perf_counter() - begun) * 1000

        vector, integer, copy = medians(lambda: read_ms("bird.pos"), lambda: read_ms("bird.seen"), copy_ms, rounds=9)
    report.figure("bird.pos, a vec2", vector, "ms", at_most=20)
    report.figure("bird.seen, an i32", integer, "ms", at_most=20)
    report.figure("NumPy's copy of an array the size of bird.pos", copy, "ms")
