"""A large captured table is read again only after a store, so no way of storing may go unseen."""

import pytest

# `change` runs on LuaJIT each tick. A kernel's sum must then be the one that LuaJIT finds.
MODEL = """
    local LIST, ROWS, RECORDS, other = {{}}, {{}}, {{}}, {{}}
    for i = 1, 200 do LIST[i], ROWS[i], RECORDS[i] = i, {{ i, 2 * i }}, {{ weight = i }} end
    local holder = {{ list = LIST, ["it's \\n odd"] = LIST, [2.5] = LIST }}
    GLOBAL = LIST
    local function find() return LIST end
    local function total()
      local sum = 0
      for i = 1, 200 do sum = sum + i * ((LIST[i] or 0) + ROWS[i][1 + i % 2] + RECORDS[i].weight) end
      return sum + #LIST
    end
    local wanted, first = 0, total()
    {before}
    once(function()
      local t = sk.tick()
      if t > 2 then {change} end
      wanted = total()
    end, {{ compiled = false }})
    once(function() assert(total() == wanted) end)
    sk.metric("change", function() return wanted - first end)
"""

CHANGES = {
    "a computed key": "LIST[t] = -t",
    "a constant key": "LIST[7] = -t",
    "a new key": "LIST[#LIST + 1] = t",
    "a swap": "LIST[t], LIST[100] = LIST[100], LIST[t]",
    "an alias": "local alias = LIST alias[t] = -t",
    "an alias that the value moves": "local alias = other alias[t] = (function() alias = LIST return -t end)()",
    "a global": "GLOBAL[t] = -t",
    "a field": "holder.list[t] = -t",
    "a field that the value moves":
        "holder.list = LIST holder.list[t] = (function() holder.list = other return 0 end)()",
    "a field with an odd name": "holder[\"it's \\n odd\"][t] = -t",
    "a fraction": "holder[2.5][t] = -t",
    "parentheses": "local _ = 0; (LIST)[t] = -t",
    "a call": "find()[t] = -t",
    "a row": "ROWS[t][1 + t % 2] = -t",
    "a computed row": "ROWS[t + 2][1 + t % 2] = -t",
    "a record": "RECORDS[t].weight = -t",
    "an inherited field": "setmetatable({}, { __index = holder }).list[t] = -t",
    "a named heir": "local heir = setmetatable({}, { __index = holder }) heir.list[t] = -t",
    "a proxy": "local proxy = setmetatable({}, { __newindex = LIST }) proxy[t] = -t",
    "a store beside one that fails": "pcall(function() other.none.x, LIST[t] = 0, -t end)",
    "insert": "table.insert(LIST, 1, t)",
    "remove": "table.remove(LIST, 1)",
    "sort": "table.sort(LIST, function(a, b) return a * t % 211 < b * t % 211 end)",
    "move": "table.move({ -t }, 1, 1, t, LIST)",
    "rawset": "rawset(LIST, t, -t)",
    "loaded code": "load('GLOBAL[...] = 0')(t)",
    "a table of globals": "load('weight = -' .. t, 'chunk', 't', RECORDS[t])()",
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_kernel_sees_every_store(holds, change):
    assert holds(MODEL.format(before="", change=change), ticks=6)["change"] != 0


def test_a_kernel_sees_a_store_whose_value_took_ticks_to_come(holds):
    before = """
        local slow = coroutine.wrap(function()
          for i = 1, 9 do holder.list[i] = coroutine.yield() end
        end)
        slow()"""
    assert holds(MODEL.format(before=before, change="slow(-t)"), ticks=6)["change"] != 0


def test_a_store_fails_as_it_does_in_plain_lua(holds):
    holds("""
        local holder, none = {}, nil
        fails("attempt to index field 'rows' (a nil value)", function() holder.rows[1] = 0 end)
        fails("attempt to index upvalue 'none' (a nil value)", function() none.x = 0 end)
        fails("attempt to index global 'NONE' (a nil value)", function() NONE.x.y = 0 end)""")
