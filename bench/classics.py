"""The six classic cases, and how a model of one is timed beside baselines/classics.cpp."""

import math
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BenchError, baseline, execute, program

ROUNDS, SEEDS = 5, 15


@dataclass
class Case:
    model: str
    size: str
    ticks: int
    ark: float  # Ark.jl 0.4's time over classics.cpp's, measured side by side on an AMD EPYC (Zen 3).
    params: dict[str, float]

    def __str__(self) -> str:
        return f"{self.model} {self.size}"


CASES = [
    Case("flocking", "small", 100, 1.8, {}),
    Case("flocking", "large", 100, 1.25, {"birds": 400, "side": 150, "sight": 15}),
    Case("schelling", "small", 20, 1.9, {}),
    Case("schelling", "large", 20, 3.8, {"side": 100, "people": 8000, "reach": 2, "needs": 8}),
    Case("wolfsheep", "small", 100, 1.6, {}),
    Case("wolfsheep", "large", 100, 2.1,
         {"side": 100, "sheep": 1000, "wolves": 500, "sheep_breed": 0.4, "wolves_breed": 0.2, "regrowth": 10}),
]


def check_outcome(model: Path, outcomes: list[dict[str, float]], by_hand: str) -> None:
    """Means over seeds must be within four standard errors of the baseline's, or the two did different work."""
    expected = {name: (float(mean), float(sd)) for name, mean, sd in re.findall(r"(\w+)=(\S+) sd=(\S+)", by_hand)}
    for name in outcomes[0]:
        ours, (theirs, sd) = statistics.mean(outcome[name] for outcome in outcomes), expected[name]
        if abs(ours - theirs) > 4 * sd * math.sqrt(2 / len(outcomes)):
            raise BenchError(f"{model.name} ends with {name} = {ours:.4g}, and the baseline with {theirs:.4g}")


def race(model: Path, case: Case) -> tuple[float, float]:
    """Skein's and the baseline's ms for a run on one thread. Each runs all the seeds in one process, by turns."""
    seeds, settings = program("seeds"), [f"{name}={value}" for name, value in case.params.items()]
    ours, theirs = [], []
    for _ in range(ROUNDS):
        by_hand = execute(baseline("classics"), case.model, case.size, SEEDS)
        runs = [{name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", line)}
                for line in execute(seeds, model, case.ticks, SEEDS, *settings).output.splitlines()]
        ours.append(statistics.median(run.pop("run_ms") for run in runs))
        theirs.append(by_hand.figure("run_ms"))
        check_outcome(model, runs, by_hand.output)
    return statistics.median(ours), statistics.median(theirs)
