"""Many small worlds driven from Python, beside the same agents tiled in one world; and starting a world again."""

import sys
import time
from collections.abc import Callable

import numpy as np

from bench.harness import EXAMPLES, MODELS, ROOT, Report, medians

TAG = MODELS / "tag_tiles.lua"
ACROSS = 16
WORLDS = ACROSS**2
STEPS = 100


def world_steps_a_second(step: Callable[[], object]) -> Callable[[], float]:
    def measure() -> float:
        begun = time.perf_counter()
        for _ in range(STEPS):
            step()
        return WORLDS * STEPS / (time.perf_counter() - begun)

    return measure


def starting_again(report: Report) -> None:
    from skein import Simulation

    def timed_ms(start: Callable[[], object]) -> Callable[[], float]:
        def measure() -> float:
            begun = time.perf_counter()
            start()
            return (time.perf_counter() - begun) * 1000

        return measure

    # Its setup makes only 20 agents, so nearly all of a reset is what it adds to that.
    model = EXAMPLES / "tag/tag.lua"
    game, random = Simulation(model, threads=1), np.random.default_rng(1)
    fresh, reset = medians(timed_ms(lambda: Simulation(model, threads=1)),
                           timed_ms(lambda: game.reset(int(random.integers(1000)), flee=random.random())), rounds=21)
    report.figure("a fresh Simulation of one game", fresh, "ms")
    report.figure("a reset with another seed and param, setup included", reset, "ms", at_most=1)


def stepping(report: Report) -> None:
    from skein import Batch, Simulation

    pushes = np.random.default_rng(1).uniform(-1, 1, (WORLDS, 4, 2))

    def driving(batch: Batch) -> Callable[[], None]:
        def step() -> None:
            batch.set_column("predator.push", pushes)
            batch.step()
            batch.column("predator.sees")
            batch.column("predator.reward")

        return step

    tiled = Simulation(TAG, across=ACROSS, threads=1, history=False)
    tiled.set_column("predator.push", pushes.reshape(-1, 2))
    steps: list[Callable[[], object]] = [tiled.step]
    steps += [driving(Batch(TAG, WORLDS, threads=threads)) for threads in (1, 2)]
    bare, one, two = medians(*map(world_steps_a_second, steps), rounds=9)
    report.figure(f"{WORLDS} games of 20 agents in one space: step, 1 thread", bare, "/s")
    report.figure("as a batch: write, step and two reads, 1 thread", one, "/s")
    report.figure("the same on 2 threads", two, "/s")
    report.figure("the batch's time / the tiled world's", bare / one, "x", at_most=2)
    report.figure("batch: 1 thread / 2 threads", two / one, "x", at_least=1.6)


def run(report: Report) -> None:
    sys.path.insert(0, str(ROOT / "python/src"))
    stepping(report)
    starting_again(report)
