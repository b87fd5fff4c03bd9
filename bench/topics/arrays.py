"""A million rows into and out of Python, in id order, over NumPy's copy of the same arrays. On one thread."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.harness import MODELS, ROOT, Report, medians, timed_ms

sys.path.insert(0, str(ROOT / "python/src"))
from skein import Simulation  # noqa: E402

ROWS = 1_000_000


def run(report: Report) -> None:
    dice = np.random.default_rng(1)
    people: dict[str, NDArray[Any]] = {"wealth": dice.random(ROWS), "age": dice.integers(0, 99, ROWS, dtype=np.int32),
                                       "height": dice.random(ROWS, dtype=np.float32)}
    places, ids = dice.uniform(0, 1000, (ROWS, 2)), np.arange(ROWS)
    world = Simulation(MODELS / "census.lua", threads=1)
    world.spawn("person", people)
    world.spawn("house", {"pos": places})

    def compare(label: str, arrays: list[NDArray[Any]], measure_ms: Callable[[], float]) -> None:
        ours, theirs = medians(measure_ms, lambda: timed_ms(lambda: [each.copy() for each in arrays]), rounds=15)
        report.figure(f"{label} ({ours:.2f} ms)", ours / theirs, "times", at_most=3)

    for name, values in [*((f"person.{field}", each) for field, each in people.items()), ("house.pos", places)]:
        room = values.copy()
        compare(f"set_column of {name}", [values], lambda: timed_ms(lambda: world.set_column(name, values)))
        compare("column, native", [values], lambda: timed_ms(lambda: world.column(name, native=True)))
        compare("column, into an array", [values], lambda: timed_ms(lambda: world.column(name, out=room)))

    def spawn_ms() -> float:
        with Simulation(MODELS / "census.lua", threads=1) as empty:
            return timed_ms(lambda: empty.spawn("person", people))

    table = [ids, *people.values()]
    compare("arrow of the people, with their ids", table, lambda: timed_ms(lambda: world.arrow("person")))
    compare("spawn of them, in an empty world", table, spawn_ms)
