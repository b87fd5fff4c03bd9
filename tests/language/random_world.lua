-- The start of every random program: one of everything, and a few helpers.
-- luacheck: ignore 211 241
local sk = require "skein"
local p = sk.params { dimensions = 2, edges = "wrap", ants = 29, gain = 1.25, edition = 1 }
sk.edition(p.edition)
local space = sk.space { size = p.dimensions == 2 and { 12, 10 } or { 8, 6, 6 }, edges = p.edges }
local flat = p.dimensions == 2
local function vec(x, y, z) return flat and sk.vec2(x, y) or sk.vec3(x, y, z) end

local MOODS = { "idle", "flee", "hunt" }
local Ant = sk.kind("ant", {
  pos = space, v = vec(0, 0, 0), x = 0, y = 0, f = "f32", n = "i32", u = "u8", q = "q16", flag = false, seen = 0,
  mood = sk.enum(MOODS), pal = sk.ref "ant", prey = sk.ref "bug", boss = sk.leader "bug",
  list = sk.array("f64", 3), friends = sk.array(sk.ref "ant", 2), grid = sk.array(sk.array("f64", 3), 2),
  name = "string", recent = sk.list("f64", 4, { full = "drop oldest" }),
})
local Bug = sk.kind("bug", { pos = space, x = 0, n = "i32", owner = sk.ref "ant" })
local Patch = sk.cells("patch", space, { x = 0, seen = 0, owner = sk.ref "ant" }, { side = 2 })
local Yard = sk.map("yard", "yard.map")
local Trace = sk.log("trace", { x = 0, who = sk.ref "ant" })
local g = sk.globals {
  x = 0.5, n = "i32", seen = 0, chief = sk.ref "ant", idle = 0, flee = "i32", hunt = "q16", bins = sk.array("f64", 3),
}

local LIST, SPARSE, MIXED = { 3, -0.5, 8 }, { [0] = 5, [2] = -1 }, { 1.5, false, "flee" }
local GRID = { { 1, 2, 3 }, { 0.5, 0, -4 }, { 9, 7, 1e9 } }
local STATS = {
  idle = { speed = 0, next = "flee", bold = false, push = vec(1, 0, 0) },
  flee = { speed = 2.5, next = "hunt", bold = false, push = vec(0, -1, 2), bonus = 4 },
  hunt = { speed = 1, next = "hunt", bold = true, push = vec(3, 3, 3), bonus = -1 },
}
local RULES = { idle = math.floor, flee = function(x) return x * 2 end, hunt = function(x) return 1 - x end }
local ROWS = sk.read_csv "rows.csv"
local captured = { number = 1, flag = true }

-- Keeps apart what would swamp a sum or vanish in it.
local function tame(x)
  if x ~= x then return 3 end
  if x == 0 then return 1 / x > 0 and 0 or -5 end
  return x > 1000 and 11 or x < -1000 and -13 or x
end

local function number_of(value)
  if type(value) == "number" then return tame(value) end
  if type(value) == "string" then return value == "idle" and 20 or value == "flee" and 21 or 22 end
  if type(value) == "table" then return value == captured.ant and 40 or value == space.size and 41 or 42 end
  return value == nil and 31 or value and 32 or 33
end

local function either(first, a, b)
  if first then return a end
  return b
end

local function split(x)
  if x > 1 then return x, 1 end
  return -1, x
end

local function best(list, score)
  local most
  for _, item in ipairs(list) do
    if not most or score(item) > score(most) then most = item end
  end
  return most
end

local function total(a, b, c, ...) return a + b + c + select("#", ...) end
local function note(who, seen) who.seen = who.seen / 2 + seen end

-- The captured agents stay alive.
local function mortal(agent)
  if agent.id > 1 then agent:die() end
end

local function hatch(place, x)
  return function(bug, i) bug.pos, bug.x = place, x + i + math.random() end
end

local function toward(x, y, goal)
  local from, to = sk.vec2(x % 6, y % 4), sk.vec2(goal + 0.5, 0.25)
  local way = Yard:toward(from, to, { radius = x % 0.75, nearest = y > 0 }) or sk.vec2(9, 9)
  local points = Yard:sees(from, to) and Yard:path(from, to)
  return vec(way.x + (points and #points or 0), way.y, 0)
end

Bug:mind { max_orders = 4, orders = {
  poke = function(me, x) me.x = me.x / 2 + number_of(x) end,
  push = function(me, v) me.x = me.x / 3 + tame(v.x - v.y) sk.wait(1) end,
  adopt = function(me, what) me.owner, me.x = what.ant, what.x end,
} }

sk.module "start" { when = "setup", compiled = false, run = function()
  captured.cell = Patch:get(9) -- First, so that the compiler spends no time on the rest.
  Bug:spawn(5, function(me, i) me.pos, me.x, me.n = space:random_point(), i / 4, 3 - i end)
  Ant:spawn(p.ants, function(me, i)
    me.pos = i % 5 == 0 and vec(i % 3, 0, 0) or space:random_point()
    me.v, me.x, me.y, me.f = space:random_direction(), sk.normal(0, 2), i % 7 - 3, math.random()
    me.n, me.u, me.q, me.flag = math.random(-4, 4), math.random(0, 255), math.random() * 8, math.random() < 0.5
    me.mood, me.list = MOODS[math.random(3)], { i, math.random(), 0 }
    me.pal, me.prey, me.friends[1] = Ant:get(math.random(i + 3)), Bug:get(math.random(7)), Ant:get(i - 2)
    me.boss = Bug:get(i % 7)
  end)
  captured.ant, captured.bug = Ant:get(1), Bug:get(1)
  captured.things = { captured.cell, captured.ant, captured.bug }
end }

sk.module "drift" { compiled = false, run = function()
  captured.number, LIST[2], STATS.flee.speed = captured.number * -1.5, sk.tick(), STATS.flee.speed + 1
end }

