-- A murmuration: each starling follows its seven nearest, however far they are, and two hawks tear through.
local sk = require "skein"
local vec3 = sk.vec3

local p = sk.params {
  starlings = 5000, hawks = 2,
  follows = { 7, min = 0, max = 30, step = 1, doc = "how many of the nearest a starling watches" },
  personal = { 1.5, min = 0, max = 5, doc = "starlings closer than this are avoided" },
  alarm = { 12, min = 0, max = 50, doc = "hawks closer than this are fled" },
  cohere = 0.03, separate = 0.4, match = 1, flee = 0.6, homing = 0.03, speed = 0.5, hawk_speed = 0.65,
}

local sky = sk.space { size = { 240, 240, 240 } }
local ROOST, RANGE = sky.size / 2, 40
local Starling = sk.kind("starling", { pos = sky, vel = "vec3", fear = 0 })
local Hawk = sk.kind("hawk", { pos = sky, vel = "vec3" })

local function launch(me, distance)
  me.pos, me.vel = ROOST + sky:random_direction() * distance, sky:random_direction()
end

sk.setup(function()
  Starling:spawn(p.starlings, function(me) launch(me, (p.starlings * math.random()) ^ (1 / 3)) end)
  Hawk:spawn(p.hawks, function(me) launch(me, RANGE) end)
end)

-- Turns by `pull`, and back to the roost the harder the further the bird has strayed.
local function fly(me, pull, speed)
  local home = ROOST - me.pos
  me.vel = (me.vel + pull + home:normalized() * (p.homing * home:length2() / RANGE ^ 2)):normalized()
  me.pos = me.pos + me.vel * speed
end

sk.module "wheel" {
  each = Starling,
  run = function(me)
    local pull = vec3(0, 0, 0)
    for other, offset, distance2 in Starling:k_nearest(me, p.follows) do
      pull = pull + offset * p.cohere + other.vel * p.match
      if distance2 < p.personal ^ 2 then pull = pull - offset:normalized() * p.separate end
    end
    pull, me.fear = pull / math.max(p.follows, 1), me.fear * 0.95
    for _, offset in Hawk:near(me, p.alarm) do
      pull, me.fear = pull - offset:normalized() * p.flee, 1
    end
    fly(me, pull, p.speed)
  end,
}

sk.module "stoop" {
  each = Hawk,
  run = function(me)
    local prey, offset = Starling:nearest(me, math.huge)
    fly(me, prey and offset:normalized() * 0.15 or vec3(0, 0, 0), p.hawk_speed)
  end,
}

sk.metric("polarisation", function() return (Starling:mean("vel") or vec3(0, 0, 0)):length() end)
sk.metric("fear", function() return Starling:mean("fear") end)

sk.view({
  starling = { size = 1.2, color = { field = "fear", range = { 0, 1 }, palette = { "#cdd6e4", "#ffb02e" } } },
  hawk = { size = 5, color = "#ff6b5e" },
}, { zoom = 2.5 })
