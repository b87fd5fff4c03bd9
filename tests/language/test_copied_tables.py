"""Compiled code reads captured tables that are keyed by agents, sparse or very large."""

import pytest

AGENTS = """
    local A = sk.kind("a", { x = 0, step = 1 })
    local routes, by_id, traits, large = {}, {}, {}, {}
    for i = 1, 140000 do large[i] = i * 2 end
    sk.setup(function()
      A:spawn(40)
      for me in A:all() do
        if me.id % 4 ~= 0 then routes[me] = { sk.vec2(me.id, 1), sk.vec2(me.id, 2) } end
        by_id[me.id * 1e9 + 0.5] = me
        traits[me] = { speed = me.id, kind = me.id % 2 == 0 and "even" or "odd", next = traits[A:get(me.id - 1) or me] }
      end
    end)
"""


@pytest.mark.parametrize("turns", ["", 'turns = "random",'])
@pytest.mark.parametrize("body", [
    "if me.id % 4 == 0 then assert(not routes[me]) else assert(routes[me][me.step] == sk.vec2(me.id, 1)) end",
    "local sum = 0 for _, at in ipairs(routes[me] or {}) do sum = sum + at.y end "
    "assert(sum == #(routes[me] or {}) * 1.5)",
    "assert(by_id[me.id * 1e9 + 0.5] == me and by_id[me.id] == nil)",
    "assert(traits[me].speed == me.id and (traits[me].kind == 'even') == (me.id % 2 == 0) and not traits[me].absent)",
    "local count, link = 0, traits[me] while link do count, link = count + 1, link.next end assert(count == me.id)",
    "if me.id > 1 then assert(traits[me].next == traits[A:get(me.id - 1)] and traits[me] ~= routes) end",
    "local last = 0 for who, route in pairs(routes) do "
    "assert(who.id > last and route[1].x == who.id) last = who.id end",
    "assert(large[me.id * 3000] == me.id * 6000 and large[-me.id] == nil)",
])
def test_they_are_compiled(agree, turns, body):
    found = agree(AGENTS + f'sk.module "m" {{ each = A, {turns} compiled = true, run = function(me) {body} end }}')
    assert found["fault"] is None


def test_every_change_is_followed(agree):
    found = agree(AGENTS + """
        local changes = {
          function(me) routes[me][1] = sk.vec2(7, 7) end,
          function(me) routes[me] = { sk.vec2(8, 8) } end,
          function(me) table.insert(routes[me], 1, sk.vec2(9, 9)) end,
          function(me) routes[me][1] = { x = 10 } end,
          function(me) routes[me][1].x = 11 end,
          function(me) setmetatable(routes[me][1], { __index = { x = 12 } }).x = nil end,
          function(me) routes[me] = nil end,
        }
        sk.module "change" { compiled = false, run = function() changes[sk.tick()](A:get(1)) end }
        sk.module "m" { each = A, compiled = true, run = function(me) me.x = routes[me] and routes[me][1].x or 0 end }
        sk.metric("x", function() return A:get(1).x end)""", ticks=7)
    assert [float(tick["metrics"]["x"]) for tick in found["ticks"][-7:]] == [7, 8, 9, 10, 11, 12, 0]


def test_a_turn_sees_what_the_one_before_stored(agree):
    found = agree(AGENTS + """
        sk.module "m" { each = A, turns = "id", run = function(me)
          if me.id % 10 == 1 then traits[A:get(me.id + 1)].speed = -sk.tick() return end
          assert(traits[me].speed == (me.id % 10 == 2 and -sk.tick() or me.id))
        end }""")
    assert found["fault"] is None and found["compiled"] == {"m": True}


def test_a_store_into_one_is_still_refused(refused):
    refused(AGENTS + 'sk.module "m" { each = A, run = function(me) traits[me].speed = 0 end } -- here', "assigns to")
