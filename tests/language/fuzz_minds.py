"""Runs random minds on LuaJIT's interpreter and compiled, also through rollbacks and saves, and compares the bits."""

import random
import sys

import fuzz_seeds
import random_handlers
from runs import INTERPRETED, Way, first_difference

TICKS = 16
SEEDS_AN_OPTIMISED = 16  # Optimising takes longer than all else together.
NOT_COMPILED = " is not compiled: "


def way_of(seed):
    """Loading takes as long as all the rest, so most runs do it once. Every tick's saved form is compared anyway."""
    luck = random.Random(seed)
    [detour] = luck.choices(["", "rollback", "copy", "save"], weights=[20, 18, 1, 1])
    return Way(optimise=seed % SEEDS_AN_OPTIMISED == 0, threads=luck.choice([1, 1, 2, 3]), detour=detour,
               saved_at=luck.randint(TICKS // 2, TICKS - 2), eager=seed % 2 == 1)


def is_unsaveable(run):
    return run["fault"] is not None and "cannot be saved" in run["fault"]["cause"]


def count(found, way, tally):
    """Only the handlers that have started count. One that LuaJIT has run for any of its arguments is not compiled."""
    metrics = {name: int(float(value)) for name, value in found["ticks"][-1]["metrics"].items()}
    uncompiled = {text.split(NOT_COMPILED)[0].split("warning: ")[1]
                  for text in found["warnings"] if NOT_COMPILED in text}
    compiled = max(metrics["started"] - len(uncompiled), 0)
    tally["handlers started"] += metrics["started"]
    tally["handlers compiled"] += compiled
    if 0 <= way.saved_at < len(found["ticks"]):
        tally["handlers compiled, in runs across a save"] += compiled
    tally["kinds"] += len(found["minds"])
    tally["minds"] += metrics["minds"]
    tally["ticks"] += len(found["ticks"])


def check(runner, seed, tally):
    """Gives the model, and how a compiled run parts from the interpreter's, or None."""
    source, way = random_handlers.model(seed), way_of(seed)
    tally["handlers written"] += random_handlers.HANDLERS
    expected = runner.run(source, INTERPRETED, ticks=TICKS, states=True, timeout=600)
    if expected["fault"] and expected["fault"]["tick"] == 0:
        return source, f"it fails: {expected['fault']}"
    found = runner.run(source, way, ticks=TICKS, states=True, timeout=600)
    if is_unsaveable(expected) and is_unsaveable(found):
        # Where there are several obstacles, either may be named.
        tally["models that neither way can save"] += 1
        for run in (expected, found):
            run["fault"] = run["fault"]["tick"]
            del run["ticks"][run["fault"]:]
    if difference := first_difference(expected, found):
        return source, f"{way} parts from the interpreter at {difference}"

    # A run that has been loaded warns afresh.
    if lacking := set(expected["warnings"]) - set(found["warnings"]):
        return source, f"{way} does not warn: {lacking}"
    count(found, way, tally)
    return None


def main():
    parser = fuzz_seeds.parser_for(__doc__)
    parser.add_argument("--handlers", type=int, default=100_000)
    options = parser.parse_args()
    return fuzz_seeds.check_all(check, "minds", -(-options.handlers // random_handlers.HANDLERS), options)


if __name__ == "__main__":
    sys.exit(main())
