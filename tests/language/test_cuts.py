"""Agents that reach what cannot be compiled go to LuaJIT, and only they. The author hears every reason."""

from runs import COMPILED, Way

AGENTS = """
    local A = sk.kind("a", { x = 0, y = 0, z = 0 })
    local p = sk.params { talk = false }
    sk.setup(function() A:spawn(300, function(me, i) me.x = i end) end)
"""
WAYS = [Way(lanes=1), Way(threads=3), COMPILED]


def test_agents_that_act_all_at_once_see_the_world_as_it_stood(agree):
    found = agree(AGENTS + """
        sk.module "m" { each = A, run = function(me)
          me.y = me.y + me.x
          sk.add(A:get(1), "x", 1)
          if me.id % 50 == 0 then me.z = #tostring(A:get(me.id - 1).y) end
        end }
        sk.metric("z", function() return A:sum("z") end)
        sk.metric("x", function() return A:get(1).x end)""", ways=WAYS)
    assert found["fault"] is None and found["compiled"] == {"m": True}
    assert [float(found["ticks"][-1]["metrics"][name]) for name in "zx"] == [6, 301]
    [warning] = found["warnings"]
    assert warning.startswith("model.lua:9: warning: module 'm' ran partly uncompiled: it builds a string")


def test_a_turn_is_handed_over_before_it_changes_anything(agree):
    found = agree(AGENTS + """
        local visits, last = {}, 0
        sk.module "m" { each = A, turns = "id", run = function(me)
          me.y = last
          if me.id % 100 ~= 0 then return end
          visits[me], last = true, me.id
        end }
        sk.module "n" { each = A, turns = "id", run = function(me)
          if me.id % 100 ~= 0 then me.z = last return end
          me.x = me.x + 1000
          visits[me], last = true, me.id
        end }
        sk.metric("z", function() return A:get(150).z + A:get(299).z + A:get(200).x end)""", ways=WAYS)
    assert found["compiled"] == {"m": False, "n": True}
    assert float(found["ticks"][-1]["metrics"]["z"]) == 100 + 200 + 1200


def test_a_kernel_that_no_longer_fits_leaves_the_rest_of_the_pass(agree):
    found = agree(AGENTS + """
        local rule = math.abs
        sk.module "m" { each = A, turns = "id", run = function(me)
          if me.id == 100 then rule = math.sqrt end
          me.y = rule(me.x)
        end }
        sk.metric("y", function() return A:get(81).y + A:get(144).y end)""", ways=WAYS)
    assert float(found["ticks"][-1]["metrics"]["y"]) == 81 + 12


def test_the_lowest_id_fails_whoever_runs_it(refused):
    fault = refused(AGENTS + """
        sk.module "m" { each = A, run = function(me)
          if me.id % 90 == 0 then me.z = tostring(me.x) .. "x" end -- here
          assert(me.id ~= 200)
        end }""", "does not fit in field 'z'", ways=WAYS)
    assert fault["agent"] == "a/90"


def test_a_mistake_that_is_never_reached_is_no_fault(holds):
    holds(AGENTS + """
        sk.module "m" { each = A, run = function(me)
          local t = {}
          for i = 1, me.x do t[i] = i end
          if #t > 999 then me.missing = 1 end
        end }""")


def test_every_reason_is_given(skein):
    skein.write("m.lua", 'local sk = require "skein"' + AGENTS + """local history = {}
        sk.module "m" { each = A, turns = "id", run = function(me)
          table.insert(history, me.x)
          local name = tostring(me)
          me.y = #name
          me.z = select(2, pcall(math.abs, 1))
        end }
        sk.module "quiet" { each = A, run = function(me)
          if p.talk then print(me.x) end
        end }
        sk.metric("width", function() return #("%d"):format(A:count()) end)""")
    warnings = skein("run", "m.lua", "--ticks", 1).stderr
    plan = skein("explain", "m.lua").stdout
    for text in (warnings, plan):
        assert "it calls table.insert on a table that it did not make" in text and "one of sk.globals" in text
        assert "also, it calls tostring (m.lua:8)" in text and "also, it calls pcall (m.lua:10)" in text
        assert "m.lua:9" not in text
    assert "m.lua:15: warning: metric 'width' is not compiled" in warnings and "m.lua:13" not in warnings
    assert "compiled for now, but not if it prints (m.lua:13)" in plan and "metric width" in plan
