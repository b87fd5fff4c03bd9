"""Effects, groups and ids in kinds that are large enough to be split, each beside a plain way to the same answer."""

import pytest
from runs import COMPILED, Way

WAYS = (COMPILED, Way(lanes=4, threads=3), Way(lanes=1))


# Rows are sorted by place, and some die and are born each tick, so neither rows nor slots are in the order of ids.
@pytest.mark.parametrize("agents, side", [(5, 40), (150, 3), (150, 40)])
def test_with_and_on_give_their_members_by_id_while_nobody_moves(holds, agents, side):
    holds(f"""
        local land = sk.space {{ size = {{ {side}, {side} }}, edges = "wrap" }}
        local Cell = sk.cells("cell", land, {{ n = 0 }})
        local A = sk.kind("a", {{ pos = land, boss = sk.ref "a", crowd = 0 }})
        sk.setup(function() A:spawn({agents}, function(me) me.pos = land:random_point() end) end)
        each(A, function(me)
          me.pos, me.boss = me.pos + land:random_direction(), math.random() < 0.8 and A:random() or nil
          if math.random() < 0.2 then me:die(); A:spawn {{ pos = land:random_point(), boss = A:random() }} end
        end)
        local function chain(sum, agent) return (sum * 31 + agent.id) % 1000003 end
        each(A, function(me)
          for _ in A:near(me, 1) do me.crowd = me.crowd + 1 end
          local listed, sought = 0, 0
          for other in A:with("boss", me) do listed = chain(listed, other) end
          for other in A:all() do if other.boss == me then sought = chain(sought, other) end end
          assert(listed == sought)
          me.boss = nil
        end)
        each(Cell, function(me)
          local listed, sought = 0, 0
          for other in A:on(me) do listed, me.n = chain(listed, other), me.n + 1 end
          for other in A:all() do if Cell:at(other) == me then sought = chain(sought, other) end end
          assert(listed == sought)
        end)
        once(function() assert(Cell:sum("n") == sk.tick() * {agents}) end)""", ways=WAYS[:2], ticks=3)


@pytest.mark.parametrize("dies", ["false", "me.id % 3 == 0", "me.id <= 20", "me.id > 20 and me.id < 40", "true"])
def test_get_finds_just_the_living_whoever_is_missing(holds, dies):
    holds(f"""
        local A, Asker = sk.kind("a", {{ n = 0 }}), sk.kind("asker", {{ n = 0 }})
        sk.setup(function() A:spawn(40); Asker:spawn(90) end)
        each(A, function(me) if {dies} then me:die() end end)
        each(Asker, function(me)
          local id, sought = me.id / 2 - 2, nil
          for a in A:all() do if a.id == id then sought = a end end
          assert(A:get(id) == sought and not A:get(0 / 0) and not A:get(math.huge))
        end)""", ways=(COMPILED,))


def test_lanes_that_aim_at_different_fields_and_bins_keep_their_order(holds):
    metrics = holds("""
        local A = sk.kind("a", { x = 0, y = sk.field { "f32" }, owner = sk.ref "a" })
        local B = sk.kind("b", { x = sk.field { "i32" } })
        sk.setup(function() A:spawn(1100); B:spawn(600) end)
        each(A, function(me)
          for _ = 1, me.id % 4 do
            local other = A:get(math.random(11) * 100)
            sk.add(other, me.id % 2 == 0 and "x" or "y", 10 ^ math.random(-8, 8))
            sk.keep_max(math.random() < 0.5 and other or B:random(), "x", me.id)
            sk.claim(other, "owner")
          end
        end)
        sk.metric("owned", function() return A:count(function(a) return a.owner end) end)""", ways=WAYS, ticks=2)
    assert metrics["owned"] == 11
