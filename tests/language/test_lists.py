"""Local lists and maps, and tail calls, in compiled code."""

import os

import pytest
from runs import COMPILED, TRACED, Way

AGENTS = """
    local A = sk.kind("a", { pos = torus, x = 0, y = 0, class = sk.enum { "foot", "horse" } })
    local Cell = sk.cells("cell", box, { wall = false })
    sk.setup(function()
      local places = {}
      for i = 1, 70 do table.insert(places, vec2(i % 10, i / 7.1)) end
      A:spawn(70, function(me, i) me.pos, me.x, me.class = places[i], i, i % 2 == 0 and "foot" or "horse" end)
      for cell in Cell:all() do cell.wall = cell.pos.x == 3.5 end
    end)
"""

# Each is the body of a module that must compile, and in which me.x is me.id.
CODE = {
    "a list of numbers": """
        local t = {}
        for i = 1, me.x do t[#t + 1] = i * i end
        assert(#t == me.x and t[#t] == me.x ^ 2 and t[0] == nil and t[#t + 1] == nil and t[1.5] == nil)""",
    "a list filled backwards": """
        local t = {}
        for i = me.x, 1, -1 do t[i] = -i end
        assert(#t == me.x)
        for i, item in ipairs(t) do assert(item == -i) end""",
    "insert and remove": """
        local t = {}
        for i = 1, me.x do table.insert(t, 1, i) end
        table.insert(t, 0)
        assert(table.remove(t, 1) == me.x and table.remove(t) == 0 and #t == me.x - 1)
        assert(select("#", table.remove(t, 99)) == 0 and (t[1] or 0) == me.x - 1)""",
    "agents, sorted with ties": """
        local others = {}
        for other in A:near(me, 3) do others[#others + 1] = other end
        table.sort(others, function(a, b) return a.x % 4 < b.x % 4 end)
        for i, other in ipairs(others) do
          assert(i == 1 or others[i - 1].x % 4 <= other.x % 4)
          me.y = me.y / 2 + other.id
        end""",
    "an order that draws": """
        local t = {}
        for i = 1, me.x do t[i] = i % 5 end
        table.sort(t, function(a, b) me.y = me.y / 2 + a - b * math.random() return a < b end)""",
    "records that are changed after they are listed": """
        local options, first = {}, { cost = -1, at = me.pos }
        options[1] = first
        for i = 1, me.x do table.insert(options, { cost = i, who = me, class = me.class }) end
        for _, option in ipairs(options) do option.twice = 2 * option.cost end
        assert(first.twice == -2 and options[1] == first and options[2] ~= first and options[1].at == me.pos)
        assert(options[#options].who == me and options[2].class == me.class and options[2].at == nil)""",
    "a list from a helper, kept across turns": """
        local function doubled(list)
          local new = {}
          for i, item in ipairs(list) do new[i] = 2 * item end
          return new
        end
        local t = { 1, 2 }
        for _ = 1, me.x % 9 do t = doubled(t) end
        local a, b, c = unpack(t)
        assert(a == 2 ^ (me.x % 9) and b == 2 * a and c == nil)""",
    "the best record so far": """
        local best = { x = 0 }
        for a in A:all() do if a.x <= me.x and a.x > best.x then best = { x = a.x } end end
        assert(best.x == me.x)""",
    "a table that leaves its loop while other lanes go on": """
        local function find()
          for i = 1, 99 do
            local t = {}
            for j = 1, i do t[j] = i end
            if i == me.x then return t end
          end
        end
        local found = find()
        assert(#found == me.x and found[1] == me.x)""",
    "a flood fill": """
        local start = Cell:at(vec2(me.x % 10, 0))
        local seen, queue = { [start] = true }, { start }
        for _, cell in ipairs(queue) do
          for beside in Cell:around(cell, 1) do
            if not seen[beside] and not beside.wall then seen[beside], queue[#queue + 1] = true, beside end
          end
        end
        assert(#queue == (start.wall and 91 or me.x % 10 < 3 and 30 or 60))""",
    "pairs over keys of every sort": """
        local map = { zebra = 7, [true] = 1, [A:get(9)] = 9, [-me.x] = 2, [0.5] = 3 }
        map[A:get(2)], map[me.class], map[1], map[99] = 8, 6, 4, 5
        map[-0.0 * me.x], map.gone = 0, 0
        map[0], map.gone = nil, nil
        local count = 0
        for key, value in pairs(map) do
          count = count + 1
          assert(value == count and map[key] == value and (value ~= 8 or key == A:get(2)))
        end
        assert(count == 9)""",
    "counts by a number": """
        local counts = {}
        for a in A:all() do counts[a.x % me.x] = (counts[a.x % me.x] or 0) + 1 end
        assert(counts[0] == math.floor(70 / me.x) and counts[me.x] == nil)""",
    "tail calls": """
        local function gcd(a, b)
          if b == 0 then return a end
          return gcd(b, a % b)
        end
        local function count(n, total) if n == 0 then return total end return count(n - 1, total + 1) end
        assert(me.x % gcd(me.x, 60) == 0 and gcd(7 * me.x, me.x) == me.x and count(1000 * me.x, 0) == 1000 * me.x)""",
    "a search that is asserted": "me.y = assert(A:nearest(me)).x",
}


@pytest.mark.parametrize("name", CODE)
def test_compiles_to_the_same_bits(holds, name):
    holds(AGENTS + "each(A, function(me) %s end)" % CODE[name], ways=[TRACED, COMPILED, Way(lanes=1, threads=2)])


def test_in_turns_and_in_a_metric(holds):
    found = holds(AGENTS + """
        each(A, function(me) me.y = 1 %s end, { turns = "random" })
        sk.metric("median", function()
          local xs = {}
          for a in A:all() do xs[#xs + 1] = -a.x end
          table.sort(xs)
          return xs[35]
        end)""" % CODE["a flood fill"])
    assert found["median"] == -36


@pytest.mark.parametrize("code, words", [
    ("t[t[99]] = 1", "table index is nil"), ("t[me.x * 0 / 0] = 1", "table index is NaN"),
    ("table.insert(t, 1, 2, 3)", "wrong number of arguments to 'insert'"),
    ("table.insert(t, t[99], 2)", "bad argument #2 to 'insert' (number expected, got nil)"),
    ("table.insert(t[99], 2)", "bad argument #1 to 'insert' (table expected, got nil)"),
    ("table.sort(t, function() return true end)", "invalid order function for sorting"),
    ("t[2] = false table.sort(t)", "attempt to compare"), ("me.y = t[99].x", "attempt to index")])
def test_a_mistake_reads_the_same(refused, code, words):
    refused(AGENTS + """each(A, function(me)
        local t = {}
        for i = 1, me.x + 5 do t[i] = i end
        %s -- here
    end)""" % code, words)


def test_a_loop_frees_the_tables_of_each_turn(skein):
    skein.write("m.lua", """
        local sk = require "skein"
        local g = sk.globals { total = 0 }
        sk.module "churn" { compiled = true, run = function()
          for _ = 1, 2e5 do
            local t = {}
            for i = 1, 200 do t[i] = i end
            g.total = g.total + #t
          end
        end }
        sk.metric("total", function() return g.total end)""")
    run = skein.start("run", "m.lua", "--ticks", 1, "--threads", 1)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    assert usage.ru_maxrss < 500_000  # In kB. All the lists together would take 800 MB.
