"""Runs a check on many seeds, on all cores, and keeps the models that fail it."""

import argparse
import multiprocessing
import os
from collections import Counter
from pathlib import Path

import fuzz


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, default=Path("build/finds"), help="where to write models that differ")
    return parser


def check_and_keep(check, name, seed, folder):
    tally = Counter()
    if found := check(fuzz.own_runner(), seed, tally):
        print(f"seed {seed}: {found[1]}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}-{seed}.lua").write_text(found[0])
        tally["differed"] += 1
    return tally


def check_all(check, name, count, options):
    """`check` gives a model and how it fails, or None. This gives the exit status."""
    jobs = [(check, name, seed, options.keep) for seed in range(options.first, options.first + count)]
    with multiprocessing.Pool(options.jobs) as pool:
        tally = sum(pool.starmap(check_and_keep, jobs, chunksize=1), Counter())
    print(dict(tally))
    return 1 if tally["differed"] else 0
