"""Fixtures that run a small model both compiled and on LuaJIT's interpreter, and demand the same of both."""

import pytest
from runs import COMPILED, INTERPRETED, Runner, first_difference

# On the model's first line, so that its own lines keep their numbers. `once` and `each` declare compiled modules.
PRELUDE = " ".join("""
    local sk = require "skein"
    local vec2, vec3, modules = sk.vec2, sk.vec3, 0
    local function each(kind, run, options)
      options, modules = options or {}, modules + 1
      options.each, options.run = kind, run
      if options.compiled == nil then options.compiled = true end
      sk.module("m" .. modules)(options)
    end
    local function once(run, options) each(nil, run, options) end
    local function near(a, b) return math.abs(a - b) < 1e-12 end
    local function fails(words, f, ...)
      local ok, message = pcall(f, ...)
      assert(not ok and message:find(words, 1, true), message or "it did not fail")
    end
    local torus, box = sk.space { size = { 10, 10 }, edges = "wrap" }, sk.space { size = { 10, 10 }, edges = "clamp" }
""".split()) + " "


@pytest.fixture(scope="session")
def runner():
    runner = Runner()
    yield runner
    runner.close()


@pytest.fixture
def agree(runner):
    def run(source, ways=(COMPILED,), ticks=1, **options):
        expected = runner.run(PRELUDE + source, INTERPRETED, ticks=ticks, **options)
        for way in ways:
            found = runner.run(PRELUDE + source, way, ticks=ticks, **options)
            difference = first_difference(expected, found)
            assert not difference, f"{way} parts from the interpreter at {difference}"
        return found
    return run


@pytest.fixture
def holds(agree):
    """The model's asserts hold. Gives the last tick's metrics."""
    def run(source, **options):
        found = agree(source, **options)
        assert found["fault"] is None
        assert found["warnings"] == []
        return {name: value and float(value) for name, value in found["ticks"][-1]["metrics"].items()}
    return run


@pytest.fixture
def refused(agree):
    """The model fails on the line that ends in "-- here", with `words` in the cause. Gives the fault."""
    def run(source, words, **options):
        fault = agree(source, **options)["fault"]
        assert fault is not None
        assert words in fault["cause"]
        marked = [number for number, line in enumerate(source.splitlines(), 1) if line.endswith("-- here")]
        assert [(fault["file"], fault["line"])] == [("model.lua", number) for number in marked], fault
        return fault
    return run
