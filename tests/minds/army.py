"""A small army whose minds say what they do, and ways to run it."""

import json
import re

ARMY = """local sk = require "skein"
local function say(...) print(sk.tick(), ...) end
local field = sk.space { size = { 100, 100 } }
local Unit = sk.kind("unit", { pos = field, goal = "vec2", flag = false, n = 0, leader = sk.leader "squad" })
local Squad = sk.kind("squad", { leader = sk.leader "master" })
local Master = sk.kind("master")
local Rock = sk.kind("rock", { flag = false })
local function work(name)
  return function(me, ticks)
    say(me, name)
    sk.defer(function() say(me, name, "ends"); me.goal = me.pos end)
    sk.wait(ticks or 1)
  end
end
local orders = {
  a = work "a", move = work "move", z = work "z",
  die = function(me) me:die() end,
  refuse = function() return false end,
  run = function(me, f) return f(me) end,
}
local master, squad, unit, other, rock
sk.setup(function()
  master, rock = Master:spawn(), Rock:spawn()
  squad = Squad:spawn { leader = master }
  unit, other = Unit:spawn { pos = sk.vec2(1, 2), leader = squad }, Unit:spawn { pos = sk.vec2(3, 4), leader = squad }
end)
local function minds(plan, idle, most)
  Master:mind { idle = function(me) plan(me); sk.wait(math.huge) end }
  Squad:mind { orders = { run = orders.run } }
  Unit:mind { orders = orders, idle = idle, max_orders = most }
end
local function on_tick(tick, f)
  sk.module("on " .. tick) { compiled = false, run = function() if sk.tick() == tick then f() end end }
end
"""


def command_options(skein, commands):
    return ["--commands", skein.write("c.jsonl", "\n".join(map(json.dumps, commands)))] if commands else []


def said(skein, model, ticks=12, commands=()):
    """What was said, as "TICK WORDS". It must be the same compiled or not."""
    run = ["run", skein.write("m.lua", ARMY + model), "--ticks", ticks, "--json", *command_options(skein, commands)]
    outputs = [skein(*run, *more).stdout.splitlines() for more in (["--threads", 3], ["--no-compile"])]
    assert outputs[0][:-1] == outputs[1][:-1]
    assert json.loads(outputs[0][-1])["hash"] == json.loads(outputs[1][-1])["hash"]
    return [line.replace("\t", " ") for line in outputs[0][:-1] if "\t" in line]


def planned(skein, plan, **options):
    """The same, where the master follows `plan` from tick 1."""
    return said(skein, f"minds(function(me) {plan} end)", **options)


def without_warnings_of_compiling(text):
    """Whatever says anything runs on LuaJIT."""
    return re.sub(r".* is not compiled: .*\n(  .*\n)*", "", text)


def fault(skein, model, *options, commands=()):
    model = skein.write("m.lua", ARMY + model)
    run = skein("run", model, "--ticks", 9, *options, *command_options(skein, commands), status=1)
    return without_warnings_of_compiling(run.stderr)


def line_of(model, text):
    return next(number for number, line in enumerate((ARMY + model).splitlines(), 1) if text in line)
