"""Runs random programs unbroken, and again through rollbacks, copies and saves, and compares them to the bit."""

import argparse
import multiprocessing
import os
import sys
from collections import Counter
from pathlib import Path

import fuzz
import random_minds
from random_programs import FILES
from runs import DETOURS, Way, first_difference

TICKS_OF_MINDS = 24


def check(runner, seed, tally):
    """Three seeds in four are of minds. Gives the model, and how a detour parts from the unbroken run, or None."""
    of_minds = seed % 4 != 0
    source, settings = (random_minds.model(seed), {}) if of_minds else fuzz.model(seed // 4)
    options = {"ticks": TICKS_OF_MINDS if of_minds else 3, "settings": settings, "files": FILES, "states": True}
    expected = runner.run(source, Way(compile=False, trace=False), **options)
    tally["models"] += 1
    tally["ticks"] += len(expected["ticks"])
    if of_minds and expected["fault"]:
        return source, f"it fails: {expected['fault']}"
    for number, detour in enumerate(DETOURS):
        way = Way(compile=(seed + number) % 5 == 0, trace=(seed + number) % 2 == 0, detour=detour)
        if difference := first_difference(expected, runner.run(source, way, **options)):
            return source, f"{way} parts from the unbroken run at {difference}"
    return None


def check_and_keep(seed, folder):
    tally = Counter()
    if found := check(fuzz.own_runner(), seed, tally):
        print(f"seed {seed}: {found[1]}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"saves-{seed}.lua").write_text(found[0])
        tally["differed"] += 1
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--models", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, default=Path("build/finds"), help="where to write models that differ")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.models)
    with multiprocessing.Pool(options.jobs) as pool:
        tally = sum(pool.starmap(check_and_keep, [(seed, options.keep) for seed in seeds], chunksize=1), Counter())
    print(dict(tally))
    return 1 if tally["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
