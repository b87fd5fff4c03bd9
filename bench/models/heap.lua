-- Everyone is put down on one point. It stops when no two overlap.
local sk = require "skein"
local steer = require "skein.steer"

local p = sk.params { units = 10000 }
local RADIUS = 0.5

local field = sk.space { size = { 1000, 1000 }, edges = "clamp" }
local Unit = sk.kind("unit", { pos = field, vel = "vec2", want = "vec2" })

sk.setup(function() Unit:spawn(p.units, function(me) me.pos = field.size / 2 end) end)

steer.avoid(Unit, { radius = RADIUS, max_speed = RADIUS })

local function overlaps(me) return Unit:nearest(me, 2 * RADIUS * 0.999) ~= nil end

sk.module "finish" {
  every = 100,
  run = function()
    if Unit:count(overlaps) == 0 then sk.stop() end
  end,
}
