"""Four ordinary models of a million agents against their twins in plain C++; times are the median tick."""

import json
import math
import statistics
import tempfile
from pathlib import Path

from bench.harness import ROOT, BenchError, Report, Run, baseline, execute, medians, skein, tick_ms
from bench.topics.flock import FLOCK

MODELS = ROOT / "tests/golden/models"  # The tests pin their results.
AGENTS = 1_000_000
TICKS = 20
# The most that each may take on one thread, over its twin's time.
AIMS = {"gifts": 2.0, "grazers": 1.0, "rumour": 1.0, "heat": 0.9}


def ours(name: str, threads: int) -> Run:
    return skein(MODELS / f"{name}.lua", "--ticks", TICKS, "--threads", threads, n=AGENTS)


def twin(name: str) -> Run:
    return execute(baseline("everyday"), name, AGENTS, TICKS)


def check_equal_work(name: str) -> None:
    """The two draw different numbers, so their metrics are only close."""
    (found,) = ours(name, 2).summary["metrics"].values()
    wanted = twin(name).figure("metric")
    if not math.isclose(found, wanted, rel_tol=0.05):
        raise BenchError(f"{name}: Skein's metric is {found} and the twin's {wanted}, so the work differs")


def against_twin(report: Report, name: str) -> None:
    one, two, plain = medians(lambda: tick_ms(ours(name, 1)), lambda: tick_ms(ours(name, 2)),
                              lambda: twin(name).figure("tick_ms"), rounds=3)
    report.figure(f"{name}, 1 thread: Skein", one, "ms")
    report.figure(f"{name}, 1 thread: C++", plain, "ms")
    report.figure(f"{name}: Skein / C++", one / plain, "x", at_most=AIMS[name])
    report.figure(f"{name}: 1 thread / 2 threads", one / two, "x", at_least=1.7)


def serial_share(report: Report, model: Path, **params: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.json"
        skein(model, "--ticks", TICKS, "--threads", 1, "--trace", trace, **params)
        shares = [event["args"]["serial_share"] for event in json.loads(trace.read_text()) if event["name"] == "tick"]
    report.figure(f"{model.stem}: serial share", 100 * statistics.median(shares), "%", at_most=5)


def run(report: Report) -> None:
    for name in AIMS:
        check_equal_work(name)
        against_twin(report, name)
        serial_share(report, MODELS / f"{name}.lua", n=AGENTS)
    serial_share(report, FLOCK, birds=AGENTS)
