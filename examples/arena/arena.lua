-- Arena: gliders flock, bumpers blunder through them and scatter them, cubes stand in the way, and all turn from the
-- walls. Each kind is a short list of behaviours, the most urgent first.
local sk = require "skein"
local steer = require "skein.steer"
local vec2 = sk.vec2

local p = sk.params {
  gliders = 1200, bumpers = 8, cubes = 24,
  speed = { 0.3, min = 0.1, max = 0.5, doc = "a glider's, a tick" },
  agility = { 0.04, min = 0.02, max = 0.2, doc = "the most that a glider's velocity changes in a tick" },
  sight = { 3, min = 1, max = 8 },
  view = { 270, min = 30, max = 360, doc = "the angle that a glider sees, in degrees" },
  fear = { 8, min = 0, max = 20, doc = "gliders flee from a bumper this close" },
}
local g = sk.globals { steer = "vec2" } -- unless zero, the way that the player's bumper goes

local arena = sk.space { size = { 160, 100 }, edges = "clamp" }
local Cube = sk.kind("cube", { pos = arena })
local Glider = sk.kind("glider", { pos = arena, vel = "vec2", scared = false })
local Bumper = sk.kind("bumper", { pos = arena, vel = "vec2", player = false })

local CUBE_SIDE, CUBE_RADIUS, GLIDER_RADIUS, BUMPER_RADIUS = 4, 2.9, 0.5, 1.5
local BUMPER_SPEED, BUMPER_AGILITY = 0.4, 0.02

local function open_point(space_needed)
  local inset, point = vec2(space_needed, space_needed), nil
  for _ = 1, 100 do
    point = inset + arena:random_point() * (1 - 2 * space_needed / arena.size.y)
    if not Cube:nearest(point, CUBE_RADIUS + space_needed) then break end
  end
  return point
end

sk.setup(function()
  for _ = 1, p.cubes do Cube:spawn { pos = open_point(8) } end
  Glider:spawn(p.gliders, function(me)
    me.pos, me.vel = open_point(GLIDER_RADIUS), arena:random_direction() * p.speed
  end)
  Bumper:spawn(p.bumpers, function(me, i)
    me.pos, me.vel, me.player = open_point(BUMPER_RADIUS), arena:random_direction() * BUMPER_SPEED, i == 1
  end)
end)

-- Whoever has not turned in time bounces.
local function fly(me, force, speed, radius)
  local inset = vec2(radius, radius)
  me.vel = (me.vel + force):limit(speed)
  me.vel = me.vel + steer.bounce_off(me, Cube, CUBE_RADIUS + radius)
  me.vel = me.vel + steer.bounce(me, inset, arena.size - inset)
  me.pos = me.pos + me.vel
end

sk.module "glide" {
  each = Glider,
  run = function(me)
    local bumper = Bumper:nearest(me, p.fear)
    local top_speed = bumper and 1.6 * p.speed or p.speed
    local force = steer.by_priority(p.agility, {
      steer.keep_within(me, vec2(0, 0), arena.size, p.speed, 6) * 0.3,
      steer.avoid_obstacles(me, Cube, { sight = 9, clearance = CUBE_RADIUS + 1 }) * 0.3,
      bumper and steer.evade(me, bumper, top_speed) or vec2(0, 0),
      steer.flock(me, Glider, {
        sight = p.sight, personal = 1.5, view = math.rad(p.view), separate = 0.06, align = 0.2, cohere = 0.002,
      }),
      steer.wander(me, p.speed) * 0.08,
    })
    me.scared = bumper ~= nil
    fly(me, force, top_speed, GLIDER_RADIUS)
  end,
}

sk.module "blunder" {
  each = Bumper,
  run = function(me)
    local driven = me.player and g.steer ~= vec2(0, 0)
    local force = steer.by_priority(driven and 4 * BUMPER_AGILITY or BUMPER_AGILITY, {
      steer.keep_within(me, vec2(0, 0), arena.size, BUMPER_SPEED, 8) * 0.1,
      driven and g.steer:normalized() * BUMPER_SPEED - me.vel or steer.wander(me, BUMPER_SPEED) * 0.1,
    })
    fly(me, force + steer.bounce_off(me, Bumper, 2 * BUMPER_RADIUS), BUMPER_SPEED, BUMPER_RADIUS)
  end,
}

sk.metric("scared", function() return Glider:mean("scared") end)
sk.metric("disorder", function()
  return Glider:mean(function(me) return steer.alignment(me, Glider, { sight = p.sight }):length() / p.speed end)
end)

sk.view {
  cube = { shape = "square", size = CUBE_SIDE, color = "slategray" },
  glider = { shape = "arrow", size = 1.2, color = { field = "scared", palette = { "#5eb1ff", "#ffd166" } } },
  bumper = {
    shape = "circle", size = 2 * BUMPER_RADIUS, color = { field = "player", palette = { "tomato", "#7bd88f" } },
  },
}
