-- Games of tag side by side in one space, too far apart to see each other. With one tile it is one game.
local sk = require "skein"

local p = sk.params { across = 1 }
local SIDE, SIGHT, REACH, CHASE, FLEE = 20, 6, 0.6, 0.5, 0.2
local PITCH = SIDE + SIGHT + 1

local size = (p.across - 1) * PITCH + SIDE + 1
local field = sk.space { size = { size, size } }
local Predator = sk.kind("predator", { pos = field, corner = "vec2", push = "vec2", sees = "vec2", reward = 0 })
local Prey = sk.kind("prey", { pos = field, corner = "vec2" })

local function anywhere(me) return me.corner + sk.vec2(math.random(), math.random()) * SIDE end

local function move(me, step)
  local to = me.pos + step - me.corner
  me.pos = me.corner + sk.vec2(math.min(math.max(to.x, 0), SIDE), math.min(math.max(to.y, 0), SIDE))
end

sk.setup(function()
  for tile = 0, p.across ^ 2 - 1 do
    local function place(me)
      me.corner = sk.vec2(tile % p.across, math.floor(tile / p.across)) * PITCH
      me.pos = anywhere(me)
    end
    Predator:spawn(4, place)
    Prey:spawn(16, place)
  end
end)

sk.module "chase" {
  each = Predator,
  run = function(me)
    move(me, me.push:limit(1) * CHASE)
    me.reward = 0
  end,
}

sk.module "flee" {
  each = Prey,
  run = function(me)
    local predator, offset, distance2 = Predator:nearest(me, SIGHT)
    if not predator then return end
    if distance2 <= REACH * REACH then
      sk.add(predator, "reward", 1)
      me.pos = anywhere(me)
    else
      move(me, offset:normalized() * -FLEE)
    end
  end,
}

sk.module "look" {
  each = Predator,
  run = function(me)
    local prey, offset = Prey:nearest(me, SIGHT)
    me.sees = prey and offset:normalized() or sk.vec2(0, 0)
  end,
}
