"""The models whose results are pinned in hashes.txt, and how to run them.

To add one, list it in CASES, and append what a released program prints for it:

    python3 tests/golden/golden.py PROGRAM NAME... >> tests/golden/hashes.txt

Without names it prints every case. A line that is in hashes.txt stands for results that people have published, so it
changes only when a wrong result is corrected.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
TIMEOUT = 1200 if os.environ.get("SKEIN_SANITIZE") else 120
SEED = 11

# By tick: the world's hash, then NAME=VALUE for each metric.
Trace = dict[int, str]


@dataclass(frozen=True)
class Case:
    model: Path
    ticks: int
    params: Mapping[str, object] = field(default_factory=dict)
    every: int = 1  # Ticks 0 and 1 are pinned, and each that divides by this.


def example(name: str, ticks: int, every: int = 1, **params: object) -> Case:
    return Case(EXAMPLES / name / f"{name}.lua", ticks, params, every)


def model(name: str, ticks: int, every: int = 1, **params: object) -> Case:
    """A file in models/. If NAME.jsonl is beside it, that holds its commands."""
    return Case(HERE / "models" / f"{name}.lua", ticks, params, every)


CASES = {
    "example_ants": example("ants", 40, every=10, ants=100),
    "example_arena": example("arena", 20, every=5, gliders=300),
    "example_battle": example("battle", 400, every=40, units=80),
    "example_commute": example("commute", 90, every=30, people=400, blocks=8, rush=2),
    "example_epidemic": example("epidemic", 20, every=5, people=600),
    "example_evacuation": example("evacuation", 40, every=10, people=200, delay=1),
    "example_flock": example("flock", 4, birds=2000),
    "example_flocking": example("flocking", 10, every=5),
    "example_forestfire": example("forestfire", 10, every=5, side=50),
    "example_planet": example("planet", 0, detail=3),
    "example_rts": example("rts", 120, every=20, side=64, units=64),
    "example_schelling": example("schelling", 4),
    "example_starlings": example("starlings", 10, every=5, starlings=300),
    "example_sugarscape": example("sugarscape", 20, every=10),
    "example_tag": example("tag", 20, every=5, prey=400),
    "example_wolfsheep": example("wolfsheep", 20, every=5),
    "crossing": model("crossing", 100, every=20),
    "draft_epidemic": model("drafts/epidemic", 20, every=5, people=4000, seeds=40, trace="true"),
    "draft_market": model("drafts/market", 30, every=10, traders=200),
    "draft_sugarscape": model("drafts/sugarscape", 20, every=5),
    "fields": model("fields", 4),
    "gifts": model("gifts", 4, n=20000),
    "grazers": model("grazers", 6, n=5000),
    "groups": model("groups", 80, every=10),
    "heat": model("heat", 3, n=10000),
    "lives": model("lives", 12),
    "maths": model("maths", 2),
    "maths_edition_2": model("maths_edition_2", 2),
    "minds": model("minds", 24, every=3),
    "neighbours_2d_wrap": model("neighbours", 3),
    "neighbours_2d_clamp_crowded": model("neighbours", 2, edges="clamp", count=1500, clump=3, radius=0.3),
    "neighbours_3d_clamp": model("neighbours", 3, depth=10, edges="clamp", radius=8),
    "neighbours_3d_wrap_crowded": model("neighbours", 2, depth=30, count=1500, clump=1, radius=0.3),
    "paths": model("paths", 40, every=10),
    "plain_lua": model("plain_lua", 5),
    "rumour": model("rumour", 3, n=2000),
    "squares_2d_clamp": model("squares", 3),
    "squares_3d_wrap": model("squares", 2, depth=7, edges="wrap"),
    "steering_2d_clamp": model("steering", 4),
    "steering_3d_wrap": model("steering", 3, depth=8, edges="wrap"),
    "totals": model("totals", 3),
}


def recorded(recording: Path, every: int = 1) -> Trace:
    """The hashes and metrics in a recording. `repr` gives a number all of its bits."""
    trace = {}
    with closing(sqlite3.connect(recording)) as database:
        rows = database.execute("SELECT * FROM ticks JOIN metrics USING (tick) ORDER BY tick")
        names = [column[0] for column in rows.description[2:]]
        for tick, world, *values in rows:
            metrics = [f"{name}={value!r}" for name, value in zip(names, values)]
            if tick == 1 or tick % every == 0:
                trace[tick] = " ".join([world, *metrics])
    return trace


def run(program: Path, case: Case, options: Sequence[str] = (), variables: Mapping[str, str] | None = None) -> Trace:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder) / "run.db"
        command = [str(program), "run", str(case.model), f"--ticks={case.ticks}", f"--seed={SEED}", *options]
        command += [f"--record={recording}", "--record-every=0", f"--timeout={TIMEOUT}"]
        command += [f"--set={name}={value}" for name, value in case.params.items()]
        commands = case.model.with_suffix(".jsonl")
        if commands.exists():
            command.append(f"--commands={commands}")

        environment = {**os.environ, **(variables or {})}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=TIMEOUT)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(command)} ended with status {done.returncode}:\n{done.stderr}")
        return recorded(recording, case.every)


def pinned() -> dict[str, Trace]:
    traces: dict[str, Trace] = {}
    for line in (HERE / "hashes.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, tick, state = line.split(maxsplit=2)
            traces.setdefault(name, {})[int(tick)] = state
    return traces


def first_difference(expected: Trace, found: Trace) -> str:
    """Where two runs part, or "" if they do not."""
    agreed = "from the start"
    for tick in sorted(expected.keys() | found.keys()):
        if expected.get(tick) != found.get(tick):
            return f"the runs differ at tick {tick}, {agreed}: pinned {expected.get(tick)}, found {found.get(tick)}"
        agreed = f"and agreed at tick {tick}"
    return ""


def main(program: str, names: Sequence[str]) -> None:
    for name in names or CASES:
        print()
        for tick, state in run(Path(program), CASES[name]).items():
            print(name, tick, state)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
