"""Cars with a goal each on 100,000 nodes, against igraph's Dijkstra, which is timed on a sample of the trips."""

import random
import shutil
import tempfile
import time
from pathlib import Path

import igraph

from bench.harness import MODELS, BenchError, Report, skein

SIDE = 316
NODES = SIDE * SIDE
SAMPLE = 100
Road = tuple[int, int, float]


def town(dice: random.Random) -> list[Road]:
    """Streets on a grid, of uneven length, with some missing or one-way. Every tenth is a fast road."""
    roads = []
    for node in range(NODES):
        y, x = divmod(node, SIDE)
        for other, line, is_inside in ((node + 1, y, x + 1 < SIDE), (node + SIDE, x, y + 1 < SIDE)):
            minutes = dice.uniform(0.5, 1.5) / (2.5 if line % 10 == 0 else 1)
            roads += [(*ends, minutes) for ends in ((node, other), (other, node)) if is_inside and dice.random() > 0.1]
    return roads


def tangle(dice: random.Random) -> list[Road]:
    """Links between any two nodes. It has no geometry to aim a search by."""
    return [(dice.randrange(NODES), dice.randrange(NODES), dice.uniform(0.5, 1.5)) for _ in range(4 * NODES)]


def write(path: Path, rows: list[Road]) -> None:
    path.write_text("from,to,minutes\n" + "".join(f"{start},{end},{minutes!r}\n" for start, end, minutes in rows))


def race(report: Report, name: str, roads: list[Road], cars: int, dice: random.Random) -> None:
    trips = [(dice.randrange(NODES), dice.randrange(NODES)) for _ in range(cars)]
    graph = igraph.Graph(NODES, [road[:2] for road in roads], directed=True)
    weights = [road[2] for road in roads]
    # One call for them all, so that the weights are converted once.
    begun = time.perf_counter()
    table = graph.distances([start for start, _ in trips[:SAMPLE]], sorted({end for _, end in trips[:SAMPLE]}), weights)
    baseline_ms = (time.perf_counter() - begun) * 1000 / SAMPLE
    column = {end: place for place, end in enumerate(sorted({end for _, end in trips[:SAMPLE]}))}
    expected = [row[column[end]] for row, (_, end) in zip(table, trips)] + [-1] * (cars - SAMPLE)

    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "roads.csv"), roads)
        write(Path(folder, "trips.csv"), [(*trip, minutes) for trip, minutes in zip(trips, expected)])
        model = Path(shutil.copy(MODELS / "roads.lua", folder))
        end = skein(model, "--ticks", 9, "--threads", 1, "--timeout", 600, nodes=NODES).summary
    if end["metrics"]["agreed"] != SAMPLE:
        raise BenchError(f"{name}: only {end['metrics']['agreed']} of {SAMPLE} trips cost what igraph finds")
    trip_ms = end["tick_ms"]["max"] / cars
    report.figure(f"{name}, {cars:,} cars, 1 thread: planning a trip", trip_ms, "ms")
    report.figure(f"{name}: igraph's Dijkstra / that", baseline_ms / trip_ms, "x", at_least=1)
    report.figure(f"{name}: a later tick, in which all take a road", end["tick_ms"]["p50"], "ms")


def run(report: Report) -> None:
    dice = random.Random(1)
    race(report, "town", town(dice), 20_000, dice)
    race(report, "tangle", tangle(dice), 1_000, dice)
