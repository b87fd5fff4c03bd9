-- A square of the circle's units, two widths apart, each bound for the place opposite its own. All meet in the middle.
local sk = require "skein"
local steer = require "skein.steer"

local p = sk.params { rows = 100 }
local RADIUS, PACE, MAX_SPEED, SPACING = 1.5, 0.25, 0.5, 6

local side = p.rows * SPACING
local field = sk.space { size = { 2 * side, 2 * side }, edges = "clamp" }
local Unit = sk.kind("unit", { pos = field, vel = "vec2", want = "vec2", goal = "vec2" })

sk.setup(function()
  Unit:spawn(p.rows * p.rows, function(me, i)
    me.pos = field.size / 4 + sk.vec2((i - 1) % p.rows + 0.5, math.floor((i - 1) / p.rows) + 0.5) * SPACING
    me.goal = field.size - me.pos
  end)
end)

sk.module "want" { each = Unit, run = function(me) me.want = (me.goal - me.pos):limit(PACE) end }

steer.avoid(Unit, { radius = RADIUS, max_speed = MAX_SPEED })
