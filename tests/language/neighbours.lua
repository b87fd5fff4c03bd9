-- Agents check what the index tells them against everyone, both all at once and while they move in turn.
local sk = require "skein"
local p = sk.params {
  width = 100, height = 100, depth = 0, edges = "wrap", count = 400,
  layout = "even", grain = 1, -- How far apart a lattice's points are, or how wide a clump is.
  radius = 5, spread = 0, -- Each agent's radius is up to 2 ^ spread times smaller.
}
local CHECKERS, K = 100, 5

local size = { p.width, p.height, p.depth > 0 and p.depth or nil }
local edges = p.edges == "mixed" and { "clamp", "wrap", size[3] and "clamp" } or p.edges
local space = sk.space { size = size, edges = edges }
local Dot = sk.kind("dot", { pos = space, radius = 0, order = 0 })
local g = sk.globals { checked = 0, found = 0 }

local LAYOUTS = {
  even = function(length) return math.random() * length end,
  seams = function(length) return math.random(0, 1) * length + math.random(-2, 2) * math.random() ^ 4 end,
  lattice = function(length) return math.floor(math.random() * length / p.grain) * p.grain end,
  clumps = function(length, i) return i % 3 * length / 2.5 + (math.random() - 0.5) * p.grain end,
  line = function(length, _, axis) return axis == 2 and math.random() * length or 0 end,
}

sk.module "scatter" { when = "setup", compiled = false, run = function()
  local along = LAYOUTS[p.layout]
  Dot:spawn(p.count, function(me, i)
    local x, y = along(size[1], i, 1), along(size[2], i, 2)
    me.pos = size[3] and sk.vec3(x, y, along(size[3], i, 3)) or sk.vec2(x, y)
    me.radius = p.radius / 2 ^ (math.random() * p.spread)
  end)
end }

local function is_odd(dot) return dot.id % 2 == 1 end

-- The nearest of those who come after a given distance and id.
local function next_nearest(me, after, after_id, test)
  local best, least = nil, math.huge
  for other in Dot:all() do
    local distance2 = space:offset(me, other):length2()
    local later = distance2 > after or (distance2 == after and other.id > after_id)
    if other ~= me and later and distance2 < least and (not test or test(other)) then best, least = other, distance2 end
  end
  return best, least
end

local function check(me)
  local count, squares = 0, 0
  for other, offset, distance2 in Dot:near(me, me.radius) do
    assert(other ~= me and offset == space:offset(me, other) and distance2 == offset:length2(), "a wrong offset")
    count, squares = count + 1, squares + other.id * other.id
    me.order = me.order * 0.9 + other.id
  end
  sk.add(g, "found", count)
  for other in Dot:all() do
    if other ~= me and space:distance(me, other) <= me.radius then
      count, squares = count - 1, squares - other.id * other.id
    end
  end
  assert(count == 0 and squares == 0, "near is wrong")

  local odd, least = next_nearest(me, -1, 0, is_odd)
  assert(Dot:nearest(me, math.huge, is_odd) == odd, "nearest is wrong")
  local odd_within = math.sqrt(least) <= me.radius and odd or nil
  assert(Dot:nearest(me, me.radius, is_odd) == odd_within, "nearest within a radius is wrong")
  local after, after_id = -1, 0
  for other, _, distance2 in Dot:k_nearest(me, K) do
    assert(other == next_nearest(me, after, after_id), "k_nearest is wrong")
    after, after_id, count = distance2, other.id, count + 1
  end
  assert(count == math.min(K, Dot:count() - 1), "k_nearest gives too few")
  sk.add(g, "checked", 1)
end

local function is_checker(me) return me.id % math.ceil(p.count / CHECKERS) == 0 end

sk.module "all at once" { each = Dot, compiled = true, run = function(me)
  if is_checker(me) then check(me) end
end }

sk.module "in turn" { each = Dot, turns = "random", compiled = true, run = function(me)
  if not is_checker(me) then return end
  check(me)
  local place, other = me.pos, Dot:random()
  me.pos, other.pos = Dot:random().pos, place
  if math.random() < 0.2 then
    Dot:spawn { pos = other.pos, radius = other.radius }
    other:die()
  end
end }

sk.metric("checked", function() return g.checked end)
sk.metric("found", function() return g.found end)
