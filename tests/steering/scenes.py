"""Random scenes in which every unit has a way wide enough, a place to pass and room at its goal.

A world is many scenes, each in a walled tile of its own. `arrive.lua` runs one. To try more worlds than the tests do:

    python3 tests/steering/scenes.py PROGRAM FIRST_SEED COUNT
"""

import csv
import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SIDE = 24  # Of a tile, with its wall.
TILES = 4  # Along each side of a world.
MODEL = Path(__file__).with_name("arrive.lua")

Square = tuple[int, int]
Point = tuple[float, float]


@dataclass
class Unit:
    start: Point
    first: Point  # Its goal.
    second: Point  # Its goal from the time that all are sent again.
    radius: float = 0
    speed: float = 0
    slack: float = 0.05  # How far from its last goal it may end.
    leaves: bool = False  # Whether it vanishes there.


def block(x: int, y: int, width: int, height: int) -> set[Square]:
    return {(x + i, y + j) for i in range(width) for j in range(height)}


def pillars(chance: random.Random) -> set[Square]:
    squares = block(1, 1, SIDE - 2, SIDE - 2)
    for _ in range(chance.randint(0, 16)):
        squares -= block(chance.randrange(SIDE), chance.randrange(SIDE), chance.randint(1, 4), chance.randint(1, 4))
    return squares


def doors(chance: random.Random) -> set[Square]:
    thickness = chance.choice([1, 1, 2, 5])
    squares = block(1, 1, SIDE - 2, SIDE - 2) - block(10, 0, thickness, SIDE)
    for _ in range(chance.randint(1, 2)):
        squares |= block(10, chance.randint(1, SIDE - 4), thickness, chance.choice([1, 1, 2, 3]))
    return squares


def passages(chance: random.Random) -> set[Square]:
    """Rooms in the corners, joined by passages that bend, fork and cross."""
    corners = chance.sample([(1, 1), (16, 1), (1, 16), (16, 16)], chance.randint(2, 4))
    squares = set().union(*(block(x, y, 7, 7) for x, y in corners))
    for one, other in zip(corners, corners[1:]):
        width = chance.choice([1, 1, 2])
        stops = [(x + chance.randint(0, 5), y + chance.randint(0, 5)) for x, y in (one, other)]
        stops.insert(1, (chance.randint(9, 13), chance.randint(9, 13)))
        for (x, y), (to_x, to_y) in zip(stops, stops[1:]):
            squares |= block(min(x, to_x), y, abs(x - to_x) + width, width)
            squares |= block(to_x, min(y, to_y), width, abs(y - to_y) + width)
    return squares


def largest_part(squares: set[Square]) -> set[Square]:
    parts, left = [], set(squares)
    while left:
        part = [min(left)]
        left.remove(part[0])
        for x, y in part:
            beside = left & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}
            left -= beside
            part += beside
        parts.append(part)
    return set(max(parts, key=len))


def middle(square: Square) -> Point:
    return square[0] + 0.5, square[1] + 0.5


def crowd(chance: random.Random, squares: set[Square], radius: float) -> list[Unit]:
    """Units with goals of their own, or ways out, or that gather; and some that stand about, even in a doorway."""
    roomy = sorted(square for square in squares if block(square[0] - 1, square[1] - 1, 3, 3) <= squares)
    count = min(chance.choice([2, 5, 12, 25, 40]), len(roomy) // 2)
    starts = [middle(square) for square in chance.sample(sorted(squares), count)]
    errand = chance.choice(["own", "own", "leave", "rally"])
    if errand == "leave":
        exits = [middle(square) for square in chance.sample(roomy, 3)]
        return [Unit(start, way_out, way_out, leaves=True) for start in starts for way_out in [chance.choice(exits)]]

    def spots() -> list[Point]:
        play = chance.choice([0, 0.5 - radius])
        return [(x + 0.5 + chance.uniform(-play, play), y + 0.5 + chance.uniform(-play, play))
                for x, y in chance.sample(roomy, count)]
    units = [Unit(*places) for places in zip(starts, spots(), spots())]
    if errand == "rally":
        rally, camp = middle(chance.choice(sorted(squares))), middle(chance.choice(roomy))
        for unit in units:
            unit.first, unit.second, unit.slack = rally, camp, radius * (2 + 3 * math.sqrt(count))
    else:
        sentry = middle(chance.choice(sorted(squares)))
        if all(math.dist(sentry, place) > 2.5 for unit in units[1:] for place in (unit.first, unit.second)):
            units[0].first = units[0].second = sentry
    return units


def write_map(folder: Path, ground: list[list[str]]) -> None:
    header = f"type octile\nheight {len(ground)}\nwidth {len(ground)}\nmap\n"
    (folder / "world.map").write_text(header + "\n".join(map("".join, ground)))


def write_warrens(folder: Path, seed: int, side: int = 12, tiles: int = 24) -> None:
    """Many small tangles of passages and dead ends, each with one room to pass in, and two squares of each."""
    chance = random.Random(seed)
    ground = [["@"] * side * tiles for _ in range(side * tiles)]
    rows = []
    for left, top in sorted((x * side, y * side) for x, y in block(0, 0, tiles, tiles)):
        room = block(chance.randint(1, side - 4), chance.randint(1, side - 4), 3, 3)
        squares: set[Square] = set()
        while not room <= squares:
            scattered = {square for square in sorted(block(1, 1, side - 1, side - 1)) if chance.random() > 0.35}
            squares = largest_part(scattered | room)
        for x, y in squares:
            ground[top + y][left + x] = "."
        rows.append([number for x, y in chance.sample(sorted(squares), 2) for number in middle((left + x, top + y))])

    write_map(folder, ground)
    with open(folder / "pairs.csv", "w", newline="") as file:
        csv.writer(file).writerows([["x1", "y1", "x2", "y2"], *rows])


def write_world(folder: Path, seed: int) -> list[str]:
    """Writes a world's files, and gives the arguments that run it."""
    chance = random.Random(seed)
    radius, speed = chance.choice([0.2, 0.3, 0.4, 0.45, 0.5]), chance.choice([0.1, 0.2, 0.35, 0.5])
    ground = [["@"] * SIDE * TILES for _ in range(SIDE * TILES)]
    rows = []
    for left, top in sorted((x * SIDE, y * SIDE) for x, y in block(0, 0, TILES, TILES)):
        squares = largest_part(chance.choice([pillars, doors, passages])(chance))
        for x, y in squares:
            ground[top + y][left + x] = "."
        least = chance.choice([1, 0.5])
        for unit in crowd(chance, squares, radius):
            places = [number for x, y in (unit.start, unit.first, unit.second) for number in (left + x, top + y)]
            rows.append([*places, radius * chance.uniform(least, 1), speed * chance.uniform(least, 1), unit.slack,
                         int(unit.leaves)])

    write_map(folder, ground)
    with open(folder / "units.csv", "w", newline="") as file:
        csv.writer(file).writerows(["x y x1 y1 x2 y2 radius speed slack leaves".split(), *rows])
    shutil.copy(MODEL, folder)
    return [MODEL.name, f"--set=radius={radius}", f"--set=speed={speed}", f"--seed={seed}", "--ticks=1000000"]


def main(program: str, first: str, count: str) -> int:
    failed = 0
    for seed in range(int(first), int(first) + int(count)):
        with tempfile.TemporaryDirectory() as folder:
            command = [str(Path(program).resolve()), "run", *write_world(Path(folder), seed), "--json"]
            done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
        end = json.loads(done.stdout.splitlines()[-1])
        print(f"seed {seed}: {end['ticks']} ticks, {end['metrics']}", flush=True)
        failed += any(end["metrics"][fault] for fault in ("short", "overlap", "in_wall"))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
