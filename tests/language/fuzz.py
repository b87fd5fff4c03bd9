"""Runs random programs on LuaJIT's interpreter, on its traces and compiled, and compares them to the bit."""

import argparse
import itertools
import multiprocessing
import os
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path

import random_programs
import random_tables
from random_programs import FILES, WORLD
from runs import INTERPRETED, LEFT_ON_GPU, ON_GPU, Runner, Way, first_difference

MODELS_A_BATCH = 40


def model(seed, edition=None):
    """Its source, and the values of its params. Unless an edition is given, about half are of each."""
    source, settings = (random_tables if seed % 6 == 0 else random_programs).model(seed)
    return source, {**settings, "edition": edition or 1 + seed % 11 % 2}


def ways_for(seed):
    """Making traces takes longer than all the rest, so few get it."""
    compiled = Way(trace=False, lanes=(8, 4, 2, 4, 1)[seed % 5], threads=1 + seed % 2 * 2)
    return [Way(compile=False, eager=seed % 2 == 0)] * (seed % 7 == 0) + [compiled]


def outcome(runner, source, settings, way):
    return runner.run(source, way, settings=settings, files=FILES, timeout=600)


def compare(runner, source, settings, ways):
    """The way that differs from the interpreter and how, or None; and the last run."""
    expected = outcome(runner, source, settings, INTERPRETED)
    for way in ways:
        found = outcome(runner, source, settings, way)
        if difference := first_difference(expected, found):
            return (way, difference), found
    return None, found


def without_a_statement(lines, first):
    """The lines less the statement that starts at `first`, and then with only its body."""
    def depth(line):
        return len(line) - len(line.lstrip())
    last = first
    for line in lines[first + 1:]:
        if depth(line) <= depth(lines[first]) and not line.startswith("else", depth(lines[first])):
            break
        last += 1
    if last == first:
        return [lines[:first] + lines[first + 1:]]
    body = [line[2:] for line in lines[first + 1:last + 1]]
    return [lines[:first] + lines[last + 2:], lines[:first] + body + lines[last + 2:], lines[:first] + lines[last + 1:]]


def symptom(runner, source, settings, way):
    """None if the two agree, and otherwise which of them crash, and which end in a fault."""
    runs = [outcome(runner, source, settings, each) for each in (INTERPRETED, way)]
    return [("crash" in run, bool(run["fault"])) for run in runs] if first_difference(*runs) else None


def shrink(runner, source, settings, way):
    """It keeps to one symptom, or it might wander off to some other difference."""
    wanted = symptom(runner, source, settings, way)
    lines, size = source[len(WORLD):].splitlines(), None
    while size != len(lines):
        size, first = len(lines), 0
        while first < len(lines):
            for fewer in without_a_statement(lines, first):
                if symptom(runner, WORLD + "\n".join(fewer), settings, way) == wanted:
                    lines = fewer
                    break
            else:
                first += 1
    return WORLD + "\n".join(lines) + "\n"


def programs_that_ran(source, run):
    """Their names. Every rule has run by the end of tick 2; before that, only those that must have are counted."""
    heads = [line for line in source[len(WORLD):].splitlines() if line.startswith(("sk.module", "sk.metric"))]
    if run["fault"] and len(run["ticks"]) < 3:
        last = next((i for i, head in enumerate(heads) if "'%s'" % head.split('"')[1] in run["fault"]["rule"]), -1)
        heads = [head for i, head in enumerate(heads[:last + 1]) if i == last or (run["ticks"] and "every" not in head)]
    return [head.split('"')[1] for head in heads]


def check(runner, seed, tally, edition=None, gpu=False):
    """Counts how the programs of a seed ended, and returns what `compare` found."""
    source, settings = model(seed, edition)
    ways = [LEFT_ON_GPU if seed % 2 else ON_GPU] if gpu else ways_for(seed)
    difference, run = compare(runner, source, settings, ways)
    tally["models"] += 1
    if difference:
        tally["differed"] += 1
        return difference
    ran = programs_that_ran(source, run)
    tally["programs"] += len(ran)
    tally["programs left to LuaJIT"] += sum(any(f"'{name}'" in text for text in run["warnings"]) for name in ran)
    tally["modules that ran on the GPU"] += sum(run.get("gpu", {}).get(name, False) for name in ran)
    tally["models that ended in the same fault"] += bool(run["fault"])
    return None


@cache
def own_runner():
    return Runner()


def check_and_keep(seed, folder, edition, gpu):
    tally = Counter()
    if found := check(own_runner(), seed, tally, edition, gpu):
        source, settings = model(seed, edition)
        print(f"seed {seed}: {found[0]} parts from the interpreter at {found[1]}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        small = shrink(own_runner(), source, settings, found[0]) + f"-- {settings}, {found[0]}\n"
        for name, text in {**FILES, f"{seed}.lua": small}.items():
            (folder / name).write_text(text)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--programs", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop sooner, after this long")
    parser.add_argument("--edition", type=int, choices=(1, 2), help="of every model, instead of both by turns")
    parser.add_argument("--gpu", action="store_true", help="on a GPU: the stand-in, unless SKEIN_GPU is empty")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, default=Path("build/finds"), help="where to write models that differ")
    options = parser.parse_args()
    tally, deadline, seeds = Counter(), time.monotonic() + options.seconds, itertools.count(options.first)
    with multiprocessing.Pool(options.jobs) as pool:
        while tally["programs"] < options.programs and time.monotonic() < deadline:
            batch = [(seed, options.keep, options.edition, options.gpu)
                     for seed in itertools.islice(seeds, MODELS_A_BATCH * options.jobs)]
            tally = sum(pool.starmap(check_and_keep, batch, chunksize=1), tally)
            print(dict(tally), flush=True)
    return 1 if tally["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
