-- Every steering behaviour, each into an item of its own, in 2D or 3D.
local sk = require "skein"
local steer = require "skein.steer"

local p = sk.params { depth = 0, edges = "clamp" }
local solid = p.depth > 0
local VECTOR = solid and "vec3" or "vec2"
local function point(x, y, z) return solid and sk.vec3(x, y, z) or sk.vec2(x, y) end

local sea = sk.space { size = { 30, 30, solid and p.depth or nil }, edges = p.edges }
local Fish = sk.kind("fish", { pos = sea, vel = VECTOR, forces = sk.array(VECTOR, 13), seen = "i32" })
local Rock = sk.kind("rock", { pos = sea, size = 0 })
local LOW, HIGH, SPEED = point(1, 1, 1), sea.size - point(1, 1, 1), 0.6
local ROUTE = { point(5, 5, 2), point(25, 6, 3), point(20, 24, 4), point(5, 5, 2) }
local SENSES = { sight = 3, personal = 1.5, view = math.rad(270), separate = 0.05, align = 0.1, cohere = 0.005 }

sk.setup(function()
  Fish:spawn(300, function(me, i)
    me.pos, me.vel = sea:random_point(), sea:random_direction() * (i % 50 == 0 and 0 or SPEED)
  end)
  Rock:spawn(20, function(me) me.pos, me.size = sea:random_point(), math.random() end)
end)

sk.module "swim" { each = Fish, compiled = true, run = function(me)
  local other = Fish:get(me.id % 300 + 1)
  local flock, seen = steer.flock(me, Fish, SENSES)
  local walls = steer.keep_within(me, LOW, HIGH, SPEED, 4)
  local rocks = steer.avoid_obstacles(me, Rock, { sight = 5, clearance = 1, radius = "size" })
  local wander = steer.wander(me, SPEED, 5)
  me.forces = {
    steer.seek(me, other, SPEED), steer.flee(me, LOW, SPEED), steer.arrive(me, other.pos, SPEED, 12),
    steer.pursue(me, other, SPEED), steer.evade(me, other, SPEED), steer.follow_path(me, ROUTE, SPEED),
    steer.follow_leader(me, other, SPEED, 6), steer.separation(me, Fish, { sight = 2 }),
    steer.alignment(me, Fish, { sight = 2 }), steer.cohesion(me, Fish, { sight = 2 }), flock, walls, rocks,
  }
  local force = steer.by_priority(0.2, { walls, rocks, steer.by_weight(0.1, { { 2, flock }, { 0.5, wander } }) })
  me.vel, me.seen = (me.vel + force):limit(SPEED), seen
  me.vel = me.vel + steer.bounce_off(me, Rock, 1)
  me.vel = me.vel + steer.bounce(me, LOW, HIGH)
  me.pos = me.pos + me.vel
end }

sk.metric("seen", function() return Fish:mean("seen") end)
