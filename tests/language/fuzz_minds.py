"""Runs random minds on LuaJIT's interpreter and compiled, also through rollbacks and saves, and compares the bits."""

import sys

import fuzz_seeds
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


def main():
    parser = fuzz_seeds.parser_for(__doc__)
    parser.add_argument("--handlers", type=int, default=100_000)
    options = parser.parse_args()
    return fuzz_seeds.check_all(check, "minds", -(-options.handlers // random_handlers.HANDLERS), options)


if __name__ == "__main__":
    sys.exit(main())
