"""Lua's own library as a model has it: docs/standard-library.md."""

import math
import subprocess

import pytest
from runs import COMPILED, INTERPRETED, TRACED

ARRAYS = """
    local A = sk.kind("a", { n = 0, list = sk.array("f64", 4), pals = sk.array(sk.ref "a", 3), vel = "vec2" })
    sk.setup(function() A:spawn(2, function(me) me.list, me.vel = { 3, 1, 4, 2 }, vec2(5, 6) end) end)
"""


def on_arrays(code, options="{ compiled = false }"):
    return ARRAYS + f"each(A, function(me)\n{code}\nend, {options})"


@pytest.mark.parametrize("code", [
    'table.sort(me.list) assert(table.concat(me.list, ",") == "1,2,3,4")',
    'table.sort(me.list, function(a, b) return a > b end) assert(table.concat(me.list, "", 2, 3) == "32")',
    "assert(table.getn(me.list) == 4 and table.maxn(me.list) == 4 and table.maxn(me.pals) == 0)",
    "assert(table.foreachi(me.list, function(i, item) if item == 4 then return i end end) == 3)",
    'table.move(me.list, 1, 3, 2) assert(table.concat(me.list) == "3314")',
    'table.move({ 8, 9 }, 1, 2, 3, me.list) assert(table.concat(table.move(me.list, 2, 4, 1, {})) == "189")',
    "rawset(me.list, 2, 7) assert(me.list[2] == 7 and rawget(me.list, 3) == 4 and rawget(me.list, 5) == nil)",
    "rawset(me, 'n', 7) assert(rawget(me, 'n') == 7 and rawget(me, 1) == nil and rawget(me.list, '__agent') == nil)",
    "assert(rawget(me.vel, 'y') == 6 and rawget(me.vel, 1) == 5 and table.concat(me.vel, ' ') == '5 6')",
    "assert(next(me.list) == 1 and select(2, next(me.list, 2)) == 4 and next(me.list, 4) == nil)",
    "me.pals[3] = me assert(next(me.pals) == 3 and select('#', unpack(me.pals)) == 3)",
])
def test_the_table_library_works_on_arrays(holds, code):
    holds(on_arrays(code))


def test_a_sorted_array_reaches_the_world(holds):
    metric = ' sk.metric("first", function() return A:sum(function(a) return a.list[1] end) end)'
    assert holds(on_arrays("table.sort(me.list)") + metric) == {"first": 2}


def test_pairs_passes_over_a_nil_ref_and_unpack_rounds_as_lua_does(holds):
    holds(on_arrays("""me.pals[2] = me
        for i, pal in pairs(me.pals) do me.n = me.n + i * pal.id end
        assert(me.n == 2 * me.id and unpack({ 7, 8 }, 1.5, 2) == 7)""", "{}"))


@pytest.mark.parametrize("code, words", [
    ("table.insert(me.list, 1)", "table.insert cannot change the length of field 'list' of a, which is always 4"),
    ("table.remove(me.list)", "table.remove cannot change the length"),
    ("table.sort(me.pals)", "its item 1 is nil"),
    ("table.move(me.list, 1, 4, 2)", "index 5 is outside"),
    ("table.insert(me, 1)", "bad argument #1 to 'insert' (table expected, got an agent of kind 'a')"),
    ("table.concat(me)", "bad argument #1 to 'concat'"),
    ("table.maxn(me)", "bad argument #1 to 'maxn'"),
    ("table.sort(me.vel)", "got a vec2"),
    ("table.move({ 1 }, 1, 1, 1, me.vel)", "bad argument #5 to 'move'"),
    ("rawset(me.vel, 1, 1)", "got a vec2"),
    ("rawset(me, 'nn', 1)", "has no field 'nn'"),
    ("table.insert(nil, 1)", "bad argument #1 to 'insert' (table expected, got nil)"),
    ("table.insert({}, 1, 2, 3)", "wrong number of arguments to 'insert'"),
    ("table.sort({ 1, 'a', 2 })", "attempt to compare"),
    ("table.concat({ 1, {} })", "at index 2"),
    ("local s = ('a'):find({})", "bad argument #1 to 'find'"),
    ("local s = ('%d'):format(true)", "number expected, got boolean"),
    ("local s = ('%5.2p'):format({})", "would differ from run to run"),
])
def test_what_cannot_work_says_why(refused, code, words):
    refused(on_arrays(code + " -- here"), words)


@pytest.mark.parametrize("call", ["table.maxn({})", "table.concat({})", "string.rep('a', 2)",
                                  "string.upper('a')"])
def test_the_compiler_names_the_call(refused, call):
    refused(f"once(function() {call} end) -- here", "it calls " + call.split("(")[0])


def test_long_lists_are_sorted_joined_and_moved_as_short_ones_are(holds):
    holds("""
        local numbers, words, signed, sum = {}, {}, {}, 0
        for i = 1, 5001 do
          numbers[i] = math.random(900)
          words[i], signed[i], sum = "w" .. numbers[i], (numbers[i] % 3 - 1) * (i % 2), sum + numbers[i]
        end
        local twin = { unpack(signed) }
        table.sort(numbers) table.sort(words) table.sort(signed) table.sort(twin, function(a, b) return a < b end)
        for i = 2, 5001 do
          assert(numbers[i - 1] <= numbers[i] and words[i - 1] <= words[i] and 1 / signed[i] == 1 / twin[i])
          sum = sum - numbers[i]
        end
        assert(sum == numbers[1])

        local digits = {}
        for i = 1, 300000 do digits[i] = i % 2 end
        assert(table.concat(digits, ",") == ("1,0"):rep(150000, ","))
        for i = 1, 300000 do digits[i] = i end
        table.move(digits, 1, 299999, 2)
        for i = 2, 300000 do assert(digits[i] == i - 1) end
        table.move(digits, 2, 300000, 1)
        for i = 1, 299999 do assert(digits[i] == i) end
        digits[290000] = true
        fails("at index 290000", table.concat, digits)""")


def test_next_gives_the_least_key_however_keys_come_and_go(agree):
    found = agree("""
        local A = sk.kind("a", {})
        local function any_key()
          local n = math.random(60)
          return n == 1 and math.random() < 0.5 or n < 10 and A:get(n) or n < 25 and "k" .. n or n - 35
        end
        local changes = {
          function(t) t[any_key()] = 1 end, function(t) t[any_key()] = false end, function(t) t[any_key()] = nil end,
          function(t) rawset(t, any_key(), 1) end, function(t) table.insert(t, 1) end,
          function(t) if next(t) ~= nil then t[next(t)] = nil end end,
          function(t) t[math.random(9)] = nil table.insert(t, 1, 1) table.remove(t, 1) end,
        }
        sk.setup(function() A:spawn(9) end)
        once(function()
          local t = {}
          for turn = 1, 3000 do
            changes[math.random(#changes)](t)
            if turn % 400 == 0 then table.move({ 1, 1 }, 1, 2, -40, t) end
            local keys = {}
            for key in pairs(t) do keys[#keys + 1] = key end
            assert(next(t) == keys[1] and getmetatable(t) == nil)
            if turn % 50 == 0 then
              local count = 0
              for key in next, t do count = count + 1 assert(key == keys[count]) end
              assert(count == #keys)
            end
          end
        end, { compiled = false })""", ways=[TRACED])
    assert found["fault"] is None


def test_draining_a_table_is_not_quadratic(runner):
    model = """local work, done = {}, 0
        for i = 1, 100000 do work[i * 7] = true end
        while next(work) do
          local key = next(work)
          work[key], done = nil, done + 1
          if key % 14 == 0 then work[key / 2 + 0.5] = true end
        end
        assert(done == 150000)"""
    assert runner.run(model, TRACED, ticks=0)["fault"] is None


def test_a_table_that_next_watches_is_still_plain(holds):
    holds("""
        local t = {}
        for i = 1, 40 do t[i] = i end
        sk.metric("first", function() for _ = 1, 9 do next(t) end return (next(t)) end, { compiled = false })
        once(function() assert(t[sk.tick()] == sk.tick()) for key, value in pairs(t) do assert(key == value) end end)

        local u = { unpack(t) }
        for _ = 1, 9 do next(u) end
        fails("table index is nil", function() u[nil] = 1 end)
        u[print] = 1
        fails("has no order", next, u)
        u[print] = nil
        for _ = 1, 9 do next(u) end
        setmetatable(u, {})[0] = 1
        assert(next(u) == 0)""", ticks=3)


@pytest.mark.parametrize("call, words", [
    ("math.max(7, none)", "#2 to 'max' (number expected, got nil)"),
    ("math.min(none, 7)", "#1 to 'min' (number expected, got nil)"),
    ("math.max(1, 2, none)", "#3 to 'max' (number expected, got nil)"),
    ("math.min(1, 2, none, 4)", "#3 to 'min' (number expected, got nil)"),
    ("math.max(1, 2, 3, 4, 5, 6, 7, 8, 9, true)", "#10 to 'max' (number expected, got boolean)"),
    ("math.max()", "#1 to 'max' (number expected, got no value)"),
    ("math.max(1, (function() if sk.tick() == 1 then return nil elseif sk.tick() == 2 then return 3 end end)())",
     "#2 to 'max' (number expected, got nil)"),
    ("2 ^ none", "arithmetic on a nil value"),
])
def test_a_nil_is_no_number(refused, call, words):
    refused(f"once(function() local x = {call} end) -- here", words)


def test_a_missing_result_is_not_a_nil(holds):
    holds("""
        local function some() if sk.tick() == 2 then return 5 elseif sk.tick() == 3 then return 6, 7 end end
        local most, counts = { 1, 5, 7 }, { 0, 1, 2 }
        once(function()
          assert(math.max(1, some()) == most[sk.tick()] and select("#", some()) == counts[sk.tick()])
          assert(math.random(some()) < 8)
        end)""", ticks=3)


@pytest.mark.parametrize("call, words", [
    ("math.random(0.1, 0.9)", "not whole"), ("math.random(sk.tick() + 0.5)", "not whole"),
    ("math.random(5, none)", "is nil"), ("math.random(none)", "is nil"), ("math.log(5, none)", "is nil"),
    ("sk.normal(0, -sk.tick())", "negative"),
])
def test_a_doubtful_argument_is_warned_of_once(runner, call, words):
    model = f'local sk = require "skein"\nsk.module "m" {{ compiled = true, run = function() {call} end }}'
    for way in INTERPRETED, COMPILED:
        found = runner.run(model, way)
        assert found["fault"] is None and len(found["warnings"]) == 1
        assert found["warnings"][0].startswith("model.lua:2: warning: ") and words in found["warnings"][0]


@pytest.mark.parametrize("call, expected", [
    ("math.sinh(710 * one)", math.sinh(710)), ("math.sinh(-710.4 * one)", math.sinh(-710.4)),
    ("math.cosh(-710 * one)", math.cosh(710)), ("math.exp(709.782712 * one)", math.exp(709.782712)),
    ("2 ^ (1023.9999999 * one)", 2 ** 1023.9999999), ("1.7976931348623157e308 ^ one", 1.7976931348623157e308),
    ("1 / math.cosh(710.48 * one) + 1 / math.exp(710 * one) + 1 / 2 ^ (1024 * one)", 0),
    ("math.ldexp(5, -2.5 * one)", 1.25), ("math.ldexp(5e-324, 2090 * one)", math.ldexp(5e-324, 2090)),
])
def test_results_at_the_edge_of_the_range(holds, call, expected):
    found = holds(f'sk.metric("x", function() local one = sk.tick() ^ 0 return {call} end)')
    assert found["x"] == pytest.approx(expected, rel=1e-15, abs=0)


@pytest.mark.parametrize("edition, wrong", [(1, 11), (2, 0)])
def test_powers_of_ten_are_exact_from_edition_two(holds, edition, wrong):
    assert holds(f"""sk.edition({edition})
        local tens = {{}}
        for n = -323, 308 do tens[n] = tonumber("1e" .. n) end
        sk.metric("wrong", function()
          local wrong = 0
          for n = -323, 308 do wrong = wrong + (10 ^ n == tens[n] and 0 or 1) end
          return wrong
        end)""") == {"wrong": wrong}


def test_load_and_metatables_are_as_in_lua(holds):
    holds("""
        local globals = { y = 2 }
        load("x = y ^ 3", "name", "t", globals)()
        assert(globals.x == 8 and x == nil and loadstring("return math", nil, nil, {})() == nil)
        local pieces = { "return ", 4, "2" }
        assert(load(function() return table.remove(pieces, 1) end)() == 42)
        assert(select(2, load(function() error("no", 0) end)) == "no" and not load(function() return {} end))
        assert(not load("return 1", "name", "b"))

        local hidden = setmetatable({}, { __metatable = false, __tostring = function() return "it" end,
                                          __pow = function() return 3 end })
        assert(getmetatable(hidden) == false and tostring(hidden) == "it")
        assert(setmetatable({}, {}) ^ hidden == 3)""")


@pytest.mark.parametrize("slow", [
    "table.insert(list, 1, 0) table.remove(list, 1)", "table.sort(list)", "table.concat(list)", "table.maxn(list)",
    "table.move(list, 1, 2e9, 1)", "for _ in pairs(list) do break end", "next(list, 5)", "text:gsub('a', 'b')",
    "text:find('a-b', 4990000)", "text:upper()", "('a'):rep(5e7 + i)", "text = text .. i",
])
def test_a_loop_of_few_slow_turns_is_stopped(skein, slow):
    model = f"""local list, text = {{}}, ("a"):rep(5e6)
        for i = 1, 5e5 do list[i] = i end
        for i = 1, math.huge do local _ = {{ (function() {slow} end)() }} end"""
    run = skein.start("run", skein.write("m.lua", model), "--timeout", 0.2)
    try:
        error = run.communicate(timeout=30)[1]
    except subprocess.TimeoutExpired:
        run.kill()
        raise
    assert "error: timeout" in error


def test_a_table_ends_with_all_the_values_of_a_call_however_hot_the_loop(holds):
    holds("""
        local function pack(...) return { ... } end
        once(function()
          local letters = { "a", "b", "c", "d", "e", "f" }
          for i = 1, 2000 do
            local count = i % 7
            assert(table.concat { "-", unpack(letters, 1, count) } == ("-abcdef"):sub(1, count + 1))
            assert(#pack(1, 2, 3, 4, i) == 5 and pack(1, nil, nil, nil, i)[5] == i)
            assert(("%d %s %s %s"):format(i, "a", {}, "c") == i .. " a table c")
          end
        end, { compiled = false })""", ways=[TRACED])
