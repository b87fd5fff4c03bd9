"""Runs random programs unbroken, and again through rollbacks, copies and saves, and compares them to the bit."""

import sys

import fuzz
import fuzz_seeds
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
        way = Way(compile=(seed + number) % 5 == 0, trace=(seed + number) % 2 == 0, eager=seed % 3 == 0,
                  detour=detour)
        if difference := first_difference(expected, runner.run(source, way, **options)):
            return source, f"{way} parts from the unbroken run at {difference}"
    return None


def main():
    parser = fuzz_seeds.parser_for(__doc__)
    parser.add_argument("--models", type=int, default=2000)
    options = parser.parse_args()
    return fuzz_seeds.check_all(check, "saves", options.models, options)


if __name__ == "__main__":
    sys.exit(main())
