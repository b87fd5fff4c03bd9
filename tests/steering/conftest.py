import pytest

PREAMBLE = 'local sk = require "skein"; local steer = require "skein.steer"; local vec2, vec3 = sk.vec2, sk.vec3\n'


@pytest.fixture
def model(skein):
    """Saves a model, on whose first line `sk`, `steer`, `vec2` and `vec3` are declared."""
    return lambda source: skein.write("model.lua", PREAMBLE + source)


@pytest.fixture
def measure(skein, model):
    """Runs a model, and gives its last metrics and the tick. LuaJIT must agree, up to the tick `compared` if given."""
    def run(source, ticks, *options, compared=None):
        def until(tick, *more):
            return skein.summary(model(source), "--ticks", tick, *options, *more)
        compiled = until(ticks)
        assert [each["name"] for each in compiled["modules"] if not each["compiled"]] in ([], ["plain"])
        if compared != 0:
            start = compiled if compared is None else until(compared)
            assert start["hash"] == until(compared or ticks, "--no-compile")["hash"]
        return {**compiled["metrics"], "tick": compiled["ticks"]}
    return run
