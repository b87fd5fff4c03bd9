-- RVO2's circle: everyone is bound for the far side. It stops when all are within a radius of their goals.
local sk = require "skein"
local steer = require "skein.steer"

local p = sk.params { agents = 250, ring = 200 }
local RADIUS, PACE, MAX_SPEED = 1.5, 0.25, 0.5

local field = sk.space { size = { 3 * p.ring, 3 * p.ring }, edges = "clamp" }
local Unit = sk.kind("unit", { pos = field, vel = "vec2", want = "vec2", goal = "vec2", overlap = 0 })

sk.setup(function()
  Unit:spawn(p.agents, function(me, i)
    local spoke = sk.direction(2 * math.pi * i / p.agents) * p.ring
    me.pos, me.goal = field.size / 2 + spoke, field.size / 2 - spoke
  end)
end)

sk.module "want" { each = Unit, run = function(me) me.want = (me.goal - me.pos):limit(PACE) end }

steer.avoid(Unit, { radius = RADIUS, max_speed = MAX_SPEED })

sk.module "measure" {
  each = Unit,
  run = function(me)
    for _, _, distance2 in Unit:near(me, 2 * RADIUS) do
      me.overlap = math.max(me.overlap, 1 - math.sqrt(distance2) / (2 * RADIUS))
    end
  end,
}

local function on_the_way(me) return (me.goal - me.pos):length() > RADIUS end

sk.module "finish" {
  run = function()
    if Unit:count(on_the_way) == 0 then sk.stop() end
  end,
}

sk.metric("on_the_way", function() return Unit:count(on_the_way) end)
sk.metric("overlap", function() return Unit:max("overlap") end)
