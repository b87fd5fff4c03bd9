"""Runs random programs on LuaJIT's interpreter, on its traces and compiled, and compares them to the bit."""

import argparse
import itertools
import sys
import time
from collections import Counter
from pathlib import Path

from random_programs import WORLD, program
from runs import INTERPRETED, TRACED, Runner, Way, first_difference


def ways_for(seed, source):
    """Only modules that act all at once have lanes. Making traces takes longer than all the rest, so few get it."""
    wide = Way(trace=False, lanes=(8, 4, 2)[seed % 3], threads=1 + seed % 2 * 2)
    has_lanes = any("each = " in line and "turns" not in line for line in source.splitlines())
    return [TRACED] * (seed % 7 == 0) + [wide] + [Way(trace=False, lanes=(1, 8, 4)[seed % 3])] * has_lanes


def compare(runner, source, settings, ways):
    """The way that differs from the interpreter and how, or None; and the last run."""
    expected = runner.run(source, INTERPRETED, settings=settings)
    for way in ways:
        found = runner.run(source, way, settings=settings)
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


def shrink(runner, source, settings, way):
    lines, size = source[len(WORLD):].splitlines(), None
    while size != len(lines):
        size, first = len(lines), 0
        while first < len(lines):
            for fewer in without_a_statement(lines, first):
                if compare(runner, WORLD + "\n".join(fewer), settings, [way])[0]:
                    lines = fewer
                    break
            else:
                first += 1
    return WORLD + "\n".join(lines) + "\n"


def check(runner, seed, tally):
    """Counts how the program of a seed ended, and returns what `compare` found."""
    source, settings = program(seed)
    difference, run = compare(runner, source, settings, ways_for(seed, source))
    tally["programs"] += 1
    if difference:
        tally["differed"] += 1
    elif run["fault"]:
        tally["ended in the same fault" if run["ticks"] else "failed before a tick"] += 1
    else:
        tally["ran, partly on LuaJIT" if run["warnings"] else "ran compiled"] += 1
    return difference


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--programs", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop sooner, after this long")
    parser.add_argument("--keep", type=Path, default=Path("build/finds"), help="where to write programs that differ")
    options = parser.parse_args()
    runner, tally, deadline = Runner(), Counter(), time.monotonic() + options.seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < deadline,
                                    range(options.first, options.first + options.programs)):
        if found := check(runner, seed, tally):
            source, settings = program(seed)
            options.keep.mkdir(parents=True, exist_ok=True)
            path = options.keep / f"{seed}.lua"
            path.write_text(shrink(runner, source, settings, found[0]) + f"-- {settings}, {found[0]}\n")
            print(f"{path}: {found[0]} parts from the interpreter at {found[1]}", flush=True)
        if tally["programs"] % 250 == 0:
            print(dict(tally), flush=True)
    runner.close()
    print(dict(tally))
    return 1 if tally["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
