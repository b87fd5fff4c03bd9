-- People as steer.avoid moves them, in two standard experiments: a crowd leaves through a door, or walks along a
-- corridor whose ends are joined.
local sk = require "skein"
local steer = require "skein.steer"
local vec2 = sk.vec2

local p = sk.params {
  door = { 0, doc = "its width in metres, or 0 for the corridor" },
  density = { 3, doc = "people to a square metre, at the start" },
}
local SQUARE, TICK = 0.2, 0.1 -- metres, seconds
local RADIUS, PACE, SPREAD, TOP_PACE = 0.2, 1.34, 0.26, 2 -- metres, and metres a second
local WIDE, LONG, WALL = 12, 20, 12 -- metres; the wall is 1 thick
local PEOPLE, WARM_UP = 300, 200
local has_door = p.door > 0

local Floor = has_door and sk.map("floor", { width = LONG / SQUARE, height = WIDE / SQUARE }) or nil
local space = Floor and Floor.space or sk.space { size = { LONG / SQUARE, 4 / SQUARE }, edges = { "wrap", "clamp" } }
local Person = sk.kind("person", { pos = space, vel = "vec2", want = "vec2", pace = 0 })
local g = sk.globals { out = 0, first = 0, last = 0, walked = 0, steps = 0 }
local half_door = math.floor(p.door / SQUARE + 0.5) / 2
local middle = math.floor(space.size.y / 2 - half_door) + half_door

sk.setup(function()
  local spacing = 1 / math.sqrt(p.density) / SQUARE
  local rows = math.floor(space.size.y / spacing)
  local count = has_door and PEOPLE or math.floor(p.density * space.size.x * space.size.y * SQUARE * SQUARE + 0.5)
  local across = has_door and spacing or space.size.x / math.ceil(count / rows)
  Person:spawn(count, function(me, i)
    local x = (has_door and WALL / SQUARE or space.size.x) - (math.floor((i - 1) / rows) + 0.6) * across
    me.pos = vec2(x, ((i - 1) % rows + 0.5) * space.size.y / rows) + space:random_direction() * 0.1
    me.pace = math.max(math.min(sk.normal(PACE, SPREAD), TOP_PACE), 0.5) * TICK / SQUARE
  end)
  if not has_door then return end
  for square in Floor:all() do
    local x = square.pos.x * SQUARE
    square.blocked = x > WALL and x < WALL + 1 and math.abs(square.pos.y - middle) > half_door
  end
end)

-- Straight for the nearest part of the door that it fits, and then on through.
local function way_out(me)
  local margin, mouth = half_door - RADIUS / SQUARE, WALL / SQUARE
  local aside = math.max(math.min(me.pos.y, middle + margin), middle - margin) - me.pos.y
  return me.pos.x < mouth and vec2(mouth - me.pos.x, aside):normalized() or vec2(1, 0)
end

sk.module "walk" {
  each = Person,
  run = function(me)
    me.want = (has_door and way_out(me) or vec2(1, 0)) * me.pace
    if sk.tick() > WARM_UP then
      sk.add(g, "walked", me.vel.x)
      sk.add(g, "steps", 1)
    end
    if has_door and me.pos.x * SQUARE > WALL + 3 then me:die() end
  end,
}

steer.avoid(Person, { radius = RADIUS / SQUARE, max_speed = TOP_PACE * TICK / SQUARE, map = Floor })

-- The flow is that of the middle three fifths of the crowd.
sk.module "count" {
  run = function()
    g.out = PEOPLE - Person:count()
    if g.out < PEOPLE / 5 then g.first = sk.tick() end
    if g.out < PEOPLE * 4 / 5 then g.last = sk.tick() end
    if Person:count() == 0 then sk.stop() end
  end,
}

sk.metric("left", function() return Person:count() end)
sk.metric("flow", function() return PEOPLE * 3 / 5 / ((g.last - g.first) * TICK) end)
sk.metric("speed", function() return g.walked / g.steps * SQUARE / TICK end)
