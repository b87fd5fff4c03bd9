-- Seekers ask one question about targets, who stand in one of several layouts. Whatever their number, a target has
-- about as many others within reach, so the work that is asked for grows as the number does.
local sk = require "skein"

local p = sk.params { n = 10000, dimensions = 2, layout = "even", query = "nearest", turns = false }
local n, solid, layout, query = p.n, p.dimensions == 3, p.layout, p.query
local REACH, CLUMPS = 2, 10

local width = n ^ (1 / p.dimensions) -- of a block that holds them one apart
local SIDES = { even = width, separated = 4 * width, road = n + 1, diagonal = n + 1 }
local side = SIDES[layout] or 100 * width
local space = sk.space { size = { side, side, solid and side or nil } }

local function place(x, y, z) return solid and sk.vec3(x, y, z) or sk.vec2(x, y) end
local function in_block(size) return place(math.random(), math.random(), math.random()) * size end

local LAYOUTS = {
  even = function() return in_block(width) end,
  clumped = function(i)
    local clump = i % CLUMPS
    return place(clump, clump * 3 % CLUMPS, clump * 7 % CLUMPS) * (side / CLUMPS)
      + in_block((n / CLUMPS) ^ (1 / p.dimensions))
  end,
  road = function(i) return place(i, 5, 5) end,
  diagonal = function(i) return place(i, i, i) / math.sqrt(p.dimensions) end,
  separated = function() return in_block(width) + place(3 * width, 0, 0) end,
  cluster = function() return in_block(1) + place(side - 1, side - 1, side - 1) end,
  coincident = function() return place(1, 1, 1) end,
  gathering = function() return in_block(side) end,
}
-- In the other layouts the targets are their own seekers.
local SEEKERS = {
  separated = function() return in_block(width) end,
  cluster = function() return in_block(side / 2) end,
}

local Target = sk.kind("target", { pos = space, found = 0 })
local Seeker = SEEKERS[layout] and sk.kind("seeker", { pos = space, found = 0 }) or Target

sk.setup(function()
  Target:spawn(n, function(me, i) me.pos = LAYOUTS[layout](i) end)
  if Seeker ~= Target then Seeker:spawn(n, function(me) me.pos = SEEKERS[layout]() end) end
end)

local function is_wanted(other) return other.id % 3 == 0 end
local function one_if(found) return found and 1 or 0 end

local QUERIES = {
  near = function(me)
    local count = 0
    for _ in Target:near(me, REACH) do count = count + 1 end
    return count
  end,
  nearest = function(me) return one_if(Target:nearest(me)) end,
  nearest_passing = function(me) return one_if(Target:nearest(me, 2 * side, is_wanted)) end,
  k_nearest = function(me)
    local count = 0
    for _ in Target:k_nearest(me, 5) do count = count + 1 end
    return count
  end,
}
local ask = QUERIES[query]

-- Writing a position makes each tick build its indexes afresh, as it must in a model whose agents move.
sk.module "stir" { each = Target, run = function(me)
  if layout == "gathering" then me.pos = space:random_point() else me.pos = me.pos end
end }

sk.module "ask" { each = Seeker, turns = p.turns and "id" or nil, compiled = true, run = function(me)
  if layout == "gathering" then me.pos = me.pos * (width / side) end
  me.found = ask(me)
end }

sk.metric("found", function() return Seeker:mean("found") end)
