"""Runs random programs and minds on arm64 under emulation, and compares them with this machine's interpreter."""

import sys
from functools import cache
from pathlib import Path

import fuzz
import fuzz_minds
import fuzz_seeds
import random_handlers
from runs import INTERPRETED, Runner, Way, first_difference

EMULATED = Path(__file__).resolve().parents[2] / "build/arm64/emulated/model_runner"
SEEDS_A_MINDS = 40
PROGRAMS_A_MODEL = 10  # About so many run, on average.


@cache
def emulated():
    return Runner(EMULATED)


def check_programs(runner, seed, tally):
    source, settings = fuzz.model(seed)
    expected = fuzz.outcome(runner, source, settings, INTERPRETED)
    for way in (INTERPRETED, Way(trace=False, threads=1 + seed % 2)):
        if difference := first_difference(expected, fuzz.outcome(emulated(), source, settings, way)):
            return f"{source}-- {settings}\n", f"{way} on arm64 parts from this machine at {difference}"
    tally["programs"] += len(fuzz.programs_that_ran(source, expected))
    return None


def check_minds(runner, seed, tally):
    """The state's hash covers what a save holds of each paused mind."""
    source, options = random_handlers.model(seed), {"ticks": fuzz_minds.TICKS, "states": True, "timeout": 600}
    expected = runner.run(source, INTERPRETED, **options)
    if fuzz_minds.is_unsaveable(expected):
        return None
    for way in (Way(compile=False, trace=False, saved_at=6), Way(optimise=False, saved_at=12)):
        if difference := first_difference(expected, emulated().run(source, way, **options)):
            return source, f"{way} on arm64 parts from this machine at {difference}"
    tally["handlers"] += random_handlers.HANDLERS
    return None


def check(runner, seed, tally):
    return (check_minds if seed % SEEDS_A_MINDS == 0 else check_programs)(runner, seed, tally)


def main():
    parser = fuzz_seeds.parser_for(__doc__)
    parser.add_argument("--programs", type=int, default=3000)
    options = parser.parse_args()
    return fuzz_seeds.check_all(check, "arm64", -(-options.programs // PROGRAMS_A_MODEL), options)


if __name__ == "__main__":
    sys.exit(main())
