"""Random minds do the same compiled, on LuaJIT and across a save."""

from collections import Counter

import fuzz_minds
import pytest


@pytest.mark.parametrize("seed", [1, 2, 3, 16])
def test_random_minds(runner, seed):
    tally = Counter()
    assert fuzz_minds.check(runner, seed, tally) is None
    assert tally["ticks"] > fuzz_minds.TICKS / 2
