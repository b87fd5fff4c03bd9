"""Runs random minds on LuaJIT's interpreter and compiled, also through rollbacks and saves, and compares the bits."""

import argparse
import multiprocessing
import os
import sys
from collections import Counter
from pathlib import Path

import fuzz
import random_handlers
from runs import DETOURS, INTERPRETED, Way, first_difference

TICKS = 16


def check(runner, seed, tally):
    """Gives the model, and how a compiled run parts from the interpreter's, or None."""
    source = random_handlers.model(seed)
    expected = runner.run(source, INTERPRETED, ticks=TICKS, states=True)
    if expected["fault"] and expected["fault"]["tick"] == 0:
        return source, f"it fails: {expected['fault']}"
    if expected["fault"] and "cannot be saved" in expected["fault"]["cause"]:
        tally["that LuaJIT cannot save"] += 1
        return None
    tally["handlers"] += random_handlers.HANDLERS
    tally["ticks"] += len(expected["ticks"])
    for way in (Way(threads=1 + seed // 2 % 3), Way(detour=DETOURS[seed // 2 % len(DETOURS)])):
        found = runner.run(source, way, ticks=TICKS, states=True)
        if difference := first_difference(expected, found):
            return source, f"{way} parts from the interpreter at {difference}"
        if way.detour:
            continue
        if found["warnings"] != expected["warnings"]:
            return source, f"{way} warns differently: {set(found['warnings']) ^ set(expected['warnings'])}"
        tally["kinds"] += len(found["minds"])
        tally["kinds compiled whole"] += sum(found["minds"].values())
    return None


def check_and_keep(seed, folder):
    tally = Counter()
    if found := check(fuzz.own_runner(), seed, tally):
        print(f"seed {seed}: {found[1]}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"minds-{seed}.lua").write_text(found[0])
        tally["differed"] += 1
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--handlers", type=int, default=100_000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, default=Path("build/finds"), help="where to write models that differ")
    options = parser.parse_args()
    seeds = range(options.first, options.first + -(-options.handlers // random_handlers.HANDLERS))
    with multiprocessing.Pool(options.jobs) as pool:
        tally = sum(pool.starmap(check_and_keep, [(seed, options.keep) for seed in seeds], chunksize=1), Counter())
    print(dict(tally))
    return 1 if tally["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
