"""Metrics that are not taken in every tick: those with `every`, and those that a sweep has no use for."""

import csv
import json

import pytest

WORLD = """local sk = require "skein"
local p = sk.params { stop_at = -1 }
local g = sk.globals { x = 0 }
sk.module "walk" { run = function()
  g.x = g.x + math.random()
  if sk.tick() == p.stop_at then sk.stop() end
end }
"""
RARE = WORLD + 'sk.metric("rare", sk.tick, { every = 3 }) sk.metric("often", sk.tick)\n'


def column(skein, file, name):
    return " ".join(row[name] or "-" for row in csv.DictReader(skein.read(file).splitlines()))


@pytest.mark.parametrize("options, expected", [
    (["--ticks", 7], "0 - - 3 - - 6 7"),
    (["--ticks", 6, "--no-compile"], "0 - - 3 - - 6"),
    (["--ticks", 9, "--set", "stop_at=4"], "0 - - 3 4"),
    (["--ticks", 0], "0"),
])
def test_it_is_blank_between_and_taken_in_the_last_tick(skein, options, expected):
    summary = skein.summary(skein.write("m.lua", RARE), *options, "--metrics", "m.csv")
    assert column(skein, "m.csv", "rare") == expected
    assert summary["metrics"] == {"rare": summary["ticks"], "often": summary["ticks"]}

    skein("sweep", "m.lua", *options, "--every-tick", "-o", "all.csv")
    assert column(skein, "all.csv", "rare") == expected
    skein("sweep", "m.lua", *options, "--seeds", 2, "--threads", 1, "-o", "last.csv")
    assert column(skein, "last.csv", "rare") == f"{summary['ticks']} {summary['ticks']}"


# The second model is resumed by replaying, and would go another way if its metric were taken where it was cut short.
@pytest.mark.parametrize("more", ["", """local taken = 0
    sk.metric("taken", function() taken = taken + 1 end, { every = 3 })
    sk.module "look" { compiled = false, run = function() g.x = g.x + taken + (sk.get "metrics/rare" or 0.5) end }"""])
def test_a_resumed_run_is_as_one_that_never_ended(skein, more):
    def last_line(*arguments):
        summary = json.loads(skein(*arguments, "--json").stdout.splitlines()[-1])
        return summary["hash"], summary["metrics"]["rare"]

    whole = last_line("run", skein.write("m.lua", RARE + more), "--ticks", 8)
    cut = last_line("run", "m.lua", "--ticks", 4, "--record", "run.db")
    assert last_line("replay", "run.db") == last_line("resume", "run.db", "--ticks", 4) == cut
    assert last_line("resume", "run.db", "--ticks", 2)[1] == 2
    assert last_line("resume", "run.db", "--ticks", 8) == last_line("replay", "run.db") == whole
    skein("export", "run.db", "--metrics", "m.csv")
    assert column(skein, "m.csv", "rare") == "0 - - 3 4 - 6 - 8"


@pytest.mark.parametrize("options", [[], ["--no-compile"], ["--set", "stop_at=5", "--ticks", 9]])
def test_a_sweep_takes_only_the_row_that_it_keeps(skein, options):
    skein.write("m.lua", WORLD + 'sk.metric("late", function() assert(sk.tick() == 5) return 1 end)')
    skein("sweep", "m.lua", *(options if "--ticks" in options else ["--ticks", 5, *options]), "-o", "out.csv")
    assert column(skein, "out.csv", "late") == "1"


@pytest.mark.parametrize("code", [
    'local sum = 0 sk.metric("m", function() sum = sum + g.x return sum end)',
    'local t = {} sk.metric("m", function() if sk.tick() == 2 then t[1] = g.x end return t[1] end, { every = 2 })',
    'sk.metric("m", function() if sk.tick() == 3 then sk.stop() end return g.x end)',
    'sk.metric("m", function() return g.x end) sk.metric("end", function() if sk.tick() == 3 then sk.stop() end end)',
    """sk.metric("m", function() return g.x end)
    sk.module "use" { compiled = false,
      run = function() if sk.tick() == 3 then g.x = sk.get "metrics/m" * 9 end end }""",
])
def test_a_sweep_takes_every_metric_that_the_run_depends_on(skein, code):
    skein("sweep", skein.write("m.lua", WORLD + code), "--ticks", 5, "--seeds", 2, "--threads", 1, "-o", "out.csv")
    alone = [skein.summary("m.lua", "--ticks", 5, "--seed", seed)["metrics"]["m"] for seed in (1, 2)]
    assert [float(value) for value in column(skein, "out.csv", "m").split()] == alone


@pytest.mark.parametrize("options, status, words", [
    ("{ every = 0.5 }", 1, "m.lua:8: error: metric 'm': 'every' must be a whole number from 1"),
    ("{ evry = 2 }", 0, "m.lua:8: warning: metric 'm' has no option 'evry'; did you mean 'every'?"),
    ("10", 0, "m.lua:8: warning: sk.metric ignores options that are not a table, such as { every = 10 }"),
])
def test_bad_options_are_reported(skein, options, status, words):
    skein.write("m.lua", WORLD + f'sk.metric("m", sk.tick, {options})')
    assert words in skein("run", "m.lua", "--ticks", 1, status=status).stderr
