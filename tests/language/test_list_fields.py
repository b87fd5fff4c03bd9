"""Fields whose length varies."""

import pytest

AGENTS = """
    local A = sk.kind("a", {
      x = 0, trail = sk.list("vec2", 3, { full = "drop oldest" }), items = sk.list("i32", 6),
      friends = sk.list(sk.ref "a", 4), words = sk.list("string", 2),
    })
    sk.setup(function() A:spawn(20, function(me, i) me.x = i end) end)
    local function digits(list)
      local all = 0
      for _, item in ipairs(list) do all = all * 10 + item end
      return all
    end
"""


@pytest.mark.parametrize("turns", ["", 'turns = "id",'])
@pytest.mark.parametrize("body", [
    "assert(#me.items == 0 and me.items[1] == nil and me.items[0] == nil and table.remove(me.items) == nil)",
    "me.items = { 1, 2 } me.items[#me.items + 1] = 3 assert(digits(me.items) == 123)",
    "me.items = { 1, 2, 3 } me.items[#me.items] = nil assert(digits(me.items) == 12 and me.items[3] == nil)",
    "me.items = { 1, 2 } table.insert(me.items, 1, 7) table.insert(me.items, 9) assert(digits(me.items) == 7129)",
    "me.items = { 1, 2, 3 } assert(table.remove(me.items, 1) == 1 and digits(me.items) == 23)",
    "me.items = { 3, 1, 2 } table.sort(me.items, function(a, b) return a > b end) assert(digits(me.items) == 321)",
    "me.items = { 4, 5 } local a, b, c = unpack(me.items) assert(a == 4 and b == 5 and c == nil)",
    "me.items = { 0, 0, 5 } assert(sk.choice(me.items) == 3 and #sk.shuffle(me.items) == 3)",
    "for i = 1, 5 do table.insert(me.trail, sk.vec2(i, 0)) end assert(#me.trail == 3 and me.trail[1].x == 3)",
    "local t = {} for i = 1, 5 do t[i] = sk.vec2(i, 0) end me.trail = t "
    "assert(me.trail[3].x == 5 and me.trail[1].x == 3)",
    "me.friends = A:sample(3) assert(#me.friends == 3 and me.friends[1] ~= me.friends[2])",
    'me.words = { "a" } table.insert(me.words, "b") assert(me.words[2] == "b")',
])
def test_a_list_works_as_a_table_does(agree, turns, body):
    found = agree(AGENTS + f'sk.module "m" {{ each = A, {turns} compiled = true, run = function(me) {body} end }}')
    assert found["fault"] is None


def test_others_see_a_list_as_it_stood(holds):
    holds(AGENTS + """
        sk.module "m" { each = A, compiled = true, run = function(me)
          table.insert(me.trail, sk.vec2(me.x, 0))
          assert(#A:get(me.id % 20 + 1).trail == math.min(sk.tick() - 1, 3))
        end }""")


def test_the_dead_are_passed_over(holds):
    holds(AGENTS + """
        sk.setup(function() A:get(1).friends = { A:get(2), A:get(3), A:get(4) } A:get(3):die() end)
        sk.module "m" { compiled = true, run = function()
          local ids = 0
          for i, friend in ipairs(A:get(1).friends) do ids = ids * 100 + i * 10 + friend.id end
          assert(ids == 1234 and #A:get(1).friends == 3)
        end }""")


def test_what_was_removed_leaves_no_trace(agree):
    def last_hash(body):
        return agree(AGENTS + f'sk.module "m" {{ each = A, run = function(me) {body} end }}')["ticks"][-1]["hash"]

    assert last_hash("me.items = { 1, 2 } table.remove(me.items)") == last_hash("me.items = { 1 }")
    assert last_hash("me.items = { 1, 0 }") != last_hash("me.items = { 1 }")


@pytest.mark.parametrize("body, words", [
    ("for i = 1, 7 do table.insert(me.items, i) end", "field 'items' of a is full: it holds at most 6"),
    ("me.items[2] = 1", "index 2 is outside field 'items' of a, a list that now has 0"),
    ("table.insert(me.items, 0.5)", "0.5 does not fit in field 'items'"),
    ("me.items = 3", "field 'items' of a holds a list, not 3"),
    ('sk.add(me, "items", 1, 1)', "whose length varies"),
])
def test_mistakes(refused, body, words):
    refused(AGENTS + f'sk.module "m" {{ each = A, run = function(me) {body} end }} -- here', words)


def test_a_list_reaches_files_and_comes_back(skein):
    skein.write("m.lua", """local sk = require "skein"
        local A = sk.kind("a", { items = sk.list("i32", 3) })
        local Seen = sk.log("seen", { items = sk.list("i32", 3) })
        sk.setup(function() A:spawn { items = { 7 } } end)
        sk.module "m" { each = A, modifies = { "a.items", "seen.items" }, reads = {}, run = function(me)
          table.insert(me.items, 0)
          Seen:add { items = me.items }
        end }""")
    dump = skein("run", "m.lua", "--ticks", 1, "--record", "r.skein", "--dump", "a=-").stdout
    assert "id,items.length,items.1,items.2,items.3\n1,2,7,0,\n" in dump
    skein("resume", "r.skein", "--ticks", 2)
    assert "1,3,7,0,0\n" in skein("export", "r.skein", "--dump", "a=-").stdout
