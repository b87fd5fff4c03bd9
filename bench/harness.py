"""What topics share: running programs, taking turns between them, and printing figures against their aims."""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
SKEIN = BUILD / "skein"
EXAMPLES = ROOT / "examples"
MODELS = ROOT / "bench/models"
BASELINES = ROOT / "bench/baselines"
BASELINE_FLAGS = ["-std=c++20", "-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-fopenmp"]


class BenchError(Exception):
    """A benchmark could not run, or what it ran gave a wrong answer."""


@dataclass
class Run:
    """A program that has finished."""

    output: str
    seconds: float
    peak_mb: float

    @property
    def summary(self) -> dict[str, Any]:
        """The last line, as JSON."""
        return dict(json.loads(self.output.splitlines()[-1]))

    def figure(self, name: str) -> float:
        """The number after `name=`."""
        found = re.search(rf"\b{re.escape(name)}=(\S+)", self.output)
        if not found:
            raise BenchError(f"no {name}= in: {self.output}")
        return float(found[1])


def execute(*command: object) -> Run:
    """GNU time measures the memory, because the peak of a child of this process would start from this one's."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as peak_kb:
        begun = time.perf_counter()
        done = subprocess.run(["time", "--format=%M", f"--output={peak_kb.name}", *words], cwd=ROOT,
                              capture_output=True, text=True)
        seconds = time.perf_counter() - begun
        if done.returncode != 0:
            raise BenchError(f"{' '.join(words)} ended with {done.returncode}\n{done.stderr}{done.stdout}")
        return Run(done.stdout, seconds, int(peak_kb.read()) * 1024 / 1e6)


def skein(model: Path, *options: object, **params: object) -> Run:
    """`skein run MODEL --json`, with a `--set` for each keyword."""
    return execute(SKEIN, "run", model, "--json", *options, *(f"--set={key}={value}" for key, value in params.items()))


@contextmanager
def viewing(model: Path, *options: str) -> Iterator[tuple["subprocess.Popen[str]", int]]:
    """`skein view MODEL` while it runs, and its port."""
    with subprocess.Popen([SKEIN, "view", model, "--port=0", "--no-open", *options], stdout=subprocess.PIPE,
                          text=True) as server:
        try:
            address = re.search(r":(\d+)/", server.stdout.readline() if server.stdout else "")
            if not address:
                raise BenchError("skein view did not start")
            yield server, int(address[1])
        finally:
            server.terminate()
            server.wait()


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6


def tick_ms(run: Run) -> float:
    """The median tick of a run of Skein."""
    return float(run.summary["tick_ms"]["p50"])


def baseline(name: str) -> Path:
    """Builds baselines/NAME.cpp for this processor, and returns the program."""
    source, built = BASELINES / f"{name}.cpp", ROOT / "build/baselines" / name
    if not built.exists() or built.stat().st_mtime < source.stat().st_mtime:
        built.parent.mkdir(parents=True, exist_ok=True)
        execute("g++", *BASELINE_FLAGS, source, "-o", built)
    return built


def program(name: str) -> Path:
    """Builds programs/NAME.cpp against the engine, and returns the program."""
    execute("cmake", "--build", BUILD, "--target", f"bench_{name}")
    return BUILD / "bench" / f"bench_{name}"


def timed_ms(work: Callable[[], object]) -> float:
    """What the work gives is freed after the clock has stopped."""
    begun = time.perf_counter()
    result = work()
    ended = time.perf_counter()
    del result
    return (ended - begun) * 1000


def medians(*measures: Callable[[], float], rounds: int = 5) -> list[float]:
    """The median of each measure. They take turns, so that a busy moment on the machine falls on all alike."""
    table = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*table)]


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else 'Unknown processor'}, {cores} cores, load {os.getloadavg()[0]:.1f}"


class Report:
    """Prints figures as they come, and keeps count of the aims."""

    def __init__(self) -> None:
        self.met = 0
        self.missed: list[str] = []

    def figure(self, label: str, value: float, unit: str = "", *, at_most: float | None = None,
               at_least: float | None = None) -> None:
        shown = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        line = f"  {label:<58}{shown:>10} {unit:<6}"
        aims = [f"at {word} {aim:g}" for word, aim in (("least", at_least), ("most", at_most)) if aim is not None]
        if aims:
            met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
            line += f"{', '.join(aims):<16} {'met' if met else 'MISSED'}"
            if met:
                self.met += 1
            else:
                self.missed.append(label)
        print(line.rstrip(), flush=True)
