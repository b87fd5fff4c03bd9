import pytest

PREAMBLE = 'local sk = require "skein"; local steer = require "skein.steer"; local vec2, vec3 = sk.vec2, sk.vec3\n'


@pytest.fixture
def model(skein):
    """Saves a model, on whose first line `sk`, `steer`, `vec2` and `vec3` are declared."""
    return lambda source: skein.write("model.lua", PREAMBLE + source)


@pytest.fixture
def measure(skein, model):
    """Runs a model compiled and not, checks that the two agree, and gives its last metrics and the tick."""
    def run(source, ticks, *options):
        arguments = model(source), "--ticks", ticks, *options
        compiled, plain = skein.summary(*arguments), skein.summary(*arguments, "--no-compile")
        assert [each["name"] for each in compiled["modules"] if not each["compiled"]] in ([], ["plain"])
        assert compiled["hash"] == plain["hash"]
        return {**compiled["metrics"], "tick": compiled["ticks"]}
    return run
