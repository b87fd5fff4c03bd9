-- Minds that are paused in every way, and hold one of everything that a checkpoint can.
local sk = require "skein"

local g = sk.globals { sum = 0 }
local field = sk.space { size = { 10, 10 }, edges = "wrap" }
local Unit = sk.kind("unit", {
  pos = field, flag = false, grid = sk.array(sk.array("f64", 2), 2), leader = sk.leader "boss",
})
local Boss = sk.kind("boss", { done = "i32" })
local rows = sk.read_csv "rows.csv"
local by_table, holes = {}, { 1, nil, 3 }

local function note(n) g.sum = (g.sum * 3 + n) % 1000003 end
local function nap(...)
  sk.wait(4)
  return ...
end

local ways = {
  function(me) for i = 1, 9, 2 do note(me.id + nap(i)) end end,
  function() for key, n in pairs { a = 1, b = 2, c = 3 } do note(#key + nap(n)) end end,
  function() for _, n in next, { a = 1, b = 2, c = 3 } do note(nap(n)) end end,
  function() for _, row in ipairs(rows) do note(nap(row).size) end end,
  function() for word in ("a bc def, and a string too long to be a word"):gmatch "%a+" do note(nap(#word)) end end,
  function() for other in Unit:all() do note(nap(other).id) end end,
  function(me) for other in Unit:near(me, 4) do note(nap(other).id) end end,
  function() for other in Unit:all(function(each) return each.id % 2 == 0 end) do note(nap(other).id) end end,
  function(me) for other in me.leader:members() do note(nap(other).id) end end,
  function() note(select(2, pcall(function() error(nap { 7 }) end))[1]) end,
  function() note(select(2, xpcall(function() error(nap { 7 }) end, function(why) return why[1] + 1 end))) end,
  function()
    local count = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(nap(i)) end end)
    local later = coroutine.create(function(n) return nap(n) end)
    note(count() + count())
    note(select(2, coroutine.resume(later, 5)))
  end,
  function() note(select(2, coroutine.resume(coroutine.create(nap), 5))) end,
  function(me)
    local row, n = me.grid[2], 0
    local function bump() n = n + 1 end
    sk.defer(function() note(n) end)
    by_table[row] = sk.vec2(0.5, -1)
    row[1] = #{ 1, 2, nap(bump()) } + by_table[row].x + #holes
    bump()
  end,
  function(me) note(sk.wait_until(me, "flag", 5) and 1 or 2) end,
  function() note(sk.wait_while_alive(Unit:get(1), 5) and 1 or 2) end,
  function() note(sk.await({ Boss:get(1):order("rest", 3), Boss:get(1):order("rest", 2) }, 30) and 1 or 2) end,
  function(me) note(sk.wait_any({ { me, "flag" }, Unit:get(1), Boss:get(1):order("rest", 1) }, 30) or 9) end,
}

Unit:mind { idle = function(me) ways[me.id](me) end }
Boss:mind { orders = { rest = function(me, ticks)
  sk.wait(ticks)
  me.done = me.done + 1
end } }

sk.setup(function()
  local boss = Boss:spawn()
  Unit:spawn(#ways, function(me) me.pos, me.leader = field:random_point(), boss end)
end)

sk.metric("sum", function() return g.sum end)
sk.metric("done", function() return Boss:sum "done" end)
