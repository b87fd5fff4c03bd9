"""The one promise: the same bits on any number of threads, at any width, compiled or not."""

import json
import os
from collections import Counter
from pathlib import Path

import fuzz
import pytest
from runs import INTERPRETED, TRACED, Way, first_difference

ROOT = Path(__file__).resolve().parents[2]
WAYS = [TRACED, *(Way(threads=threads) for threads in (1, 2, 3, 16)), *(Way(lanes=n, threads=2) for n in (1, 2, 4, 8)),
        Way(threads=3, split=False)]


@pytest.mark.parametrize("model, settings, ticks", [
    ("examples/flock/flock.lua", {"birds": 1500}, 10),
    ("tests/language/meadow.lua", {}, 12),
])
def test_one_hash_every_way(runner, model, settings, ticks):
    source = (ROOT / model).read_text()
    expected = runner.run(source, INTERPRETED, ticks=ticks, settings=settings)
    assert len({tick["hash"] for tick in expected["ticks"]}) == ticks + 1
    for way in WAYS:
        found = runner.run(source, way, ticks=ticks, settings=settings)
        assert first_difference(expected, found) == "", way
        assert set(found["compiled"].values()) == {way.compile}
    assert first_difference(expected, runner.run(source, ticks=ticks, settings=settings, seed=2)) != ""


def test_one_hash_where_the_index_is_built_on_many_threads(runner):
    source = (ROOT / "examples/flock/flock.lua").read_text()
    expected, *others = (runner.run(source, Way(threads=n, split=False), settings={"birds": 70000})
                         for n in (1, 2, 3, 16))
    assert expected["ticks"][0] != expected["ticks"][-1]
    assert [first_difference(expected, found) for found in others] == [""] * 3


def test_random_programs(runner):
    """A slice of `make compare`."""
    tally = Counter()
    assert [(seed, found) for seed in range(1, 25) if (found := fuzz.check(runner, seed, tally))] == []
    assert tally["programs"] - tally["programs left to LuaJIT"] > 200


@pytest.mark.parametrize("step", [
    "other[i] = i; wrong = #list ~= i",
    "other[i] = i; wrong = table.getn(list) ~= i",
    "other[#list + 1] = i; table.insert(list, -i); wrong = list[2 * i - 1] ~= i",
    "wrong = table.remove(list) ~= nil; other[1] = i; wrong = table.remove(list) ~= i or wrong",
    "other[1], other[2] = 'a', nil; local one = table.concat(list); other[2] = 'b'; wrong = table.concat(list) == one",
])
def test_a_trace_sees_the_length_of_a_list_that_has_grown_under_another_name(runner, step):
    source = f"""local sk = require "skein"
        local g = sk.globals {{ wrong = 0 }}
        local function grow(list, other)
          local count = 0
          for i = 1, 1000 do
            local wrong
            {step}
            if wrong then count = count + 1 end
          end
          return count
        end
        sk.module "grow" {{ compiled = false,
          run = function() local list = {{}}; g.wrong = g.wrong + grow(list, list) end }}
        sk.metric("wrong", function() return g.wrong end)"""
    assert runner.run(source, TRACED)["ticks"][-1]["metrics"] == {"wrong": "0"}


TINY = """
    local sk = require "skein"
    local A = sk.kind("a", { n = 0 })
    sk.setup(function() A:spawn(40) end)
    sk.module "count" { each = A, run = function(me) me.n = me.n + 1 end }
"""


def threads_that_ran(skein, split):
    skein("run", skein.write("tiny.lua", TINY), "--ticks", 200, "--threads", 4, "--trace", "trace.json",
          env={**os.environ, "SKEIN_SPLIT": split})
    return {span["tid"] for span in json.loads(skein.read("trace.json")) if span["name"] == "count"}


def test_a_tiny_model_is_split_over_threads_only_when_that_is_forced(skein):
    assert len(threads_that_ran(skein, "")) == 1
    assert len(threads_that_ran(skein, "always")) > 1


def test_a_wrong_word_for_the_split_is_refused(skein):
    done = skein("run", skein.write("tiny.lua", TINY), "--ticks", 1, status=1, env={**os.environ, "SKEIN_SPLIT": "yes"})
    assert "SKEIN_SPLIT must be 'always' or unset, not 'yes'" in done.stderr


@pytest.mark.parametrize("store, load", [
    ("last = { last[1] + 1 }", "last[1]"),
    ("count, last = count + 1, sk.vec2(count + 1, 0)", "last.x"),
    ("count = count + 1; last = 'number ' .. count", "tonumber(last:sub(8))"),
])
def test_the_collector_keeps_what_a_trace_stores_in_a_variable_of_a_function_that_has_ended(runner, store, load):
    source = f"""local sk = require "skein"
      local g, count, last = sk.globals {{ seen = 0 }}, 0, {{ 0 }}
      local function store() {store} end
      local function fill(times) for _ = 1, times do store() end end
      fill(1000)
      sk.module "store" {{ compiled = false, run = function()
        g.seen = {load}
        fill(100)
        local litter = {{}}
        for i = 1, 2000 do litter[i] = {{ "litter " .. i + sk.tick() }} end
      end }}
      sk.metric("seen", function() return g.seen end)"""
    found = runner.run(source, TRACED, ticks=300)
    assert [float(tick["metrics"]["seen"]) for tick in found["ticks"][1:]] == list(range(1000, 31000, 100))
