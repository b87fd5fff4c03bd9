-- A crowd of one size crosses a circle in the open, while others gather on a point.
local sk = require "skein"
local steer = require "skein.steer"

local square = sk.space { size = { 40, 40 }, edges = "wrap" }
local Walker = sk.kind("walker", { pos = square, vel = "vec2", want = "vec2", goal = "vec2" })

sk.setup(function()
  Walker:spawn(40, function(me, i)
    local spoke = sk.direction(i * math.pi / 20) * 8
    me.pos, me.goal = square.size / 2 + spoke, square.size / 2 - spoke
  end)
  Walker:spawn(40, function(me) me.pos, me.goal = square:random_direction() * math.random(8), sk.vec2(0.5, 0.5) end)
end)

sk.module "head for the goal" { each = Walker, run = function(me) me.want = square:offset(me, me.goal):limit(0.3) end }
steer.avoid(Walker, { radius = 0.5, max_speed = 0.4 })

sk.metric("speed", function() return Walker:mean(function(walker) return walker.vel:length() end) end)
