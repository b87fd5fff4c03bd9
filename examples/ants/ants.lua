-- Ants: one that finds food lays a scent on its way home. The scent spreads and fades, and the rest follow it.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params {
  ants = 200,
  drop = { 60, min = 0, max = 200, doc = "scent that a laden ant lays in a tick" },
  spread = { 0.3, min = 0, max = 1, doc = "the share of its scent that a patch gives to those around" },
  fade = { 0.08, min = 0, max = 1 },
  wiggle = { 0.4, min = 0, max = 2, doc = "how far an ant turns at random, in radians" },
}

local NEST, PILES, RADIUS = vec2(50, 50), { vec2(75, 50), vec2(25, 25), vec2(15, 80) }, 5
local FAINT, GLANCE = 0.05, math.pi / 4

local ground = sk.space { size = { 100, 100 }, edges = "wrap" }
local Patch = sk.cells("patch", ground, { food = "i32", scent = 0, nest = false })
local Ant = sk.kind("ant", { pos = ground, heading = 0, laden = false })
local colony = sk.globals { stored = "i32" }

sk.setup(function()
  for patch in Patch:near(NEST, RADIUS) do patch.nest = true end
  for _, pile in ipairs(PILES) do
    for patch in Patch:near(pile, RADIUS) do patch.food = 5 end
  end
  Ant:spawn(p.ants, function(me) me.pos, me.heading = NEST, math.random() * 2 * math.pi end)
end)

-- Ants take turns here, so that no two pick up the same crumb.
sk.module "carry" {
  each = Ant, turns = "random",
  run = function(me)
    local here = Patch:at(me)
    if me.laden and here.nest then
      me.laden, me.heading, colony.stored = false, me.heading + math.pi, colony.stored + 1
    elseif not me.laden and here.food > 0 then
      me.laden, here.food = true, here.food - 1
    end
  end,
}

local function sniff(me, turn) return Patch:at(me.pos + sk.direction(me.heading + turn) * 2).scent end

sk.module "walk" {
  each = Ant,
  run = function(me)
    if me.laden then
      sk.add(Patch:at(me), "scent", p.drop)
      me.heading = ground:offset(me, NEST):angle()
    else
      local left, ahead, right = sniff(me, GLANCE), sniff(me, 0), sniff(me, -GLANCE)
      if math.max(left, right) > math.max(ahead, FAINT) then
        me.heading = me.heading + (left > right and GLANCE or -GLANCE)
      end
    end
    me.heading = me.heading + (math.random() * 2 - 1) * p.wiggle
    me.pos = me.pos + sk.direction(me.heading)
  end,
}

sk.module "spread" {
  each = Patch,
  run = function(me)
    local around = 0
    for other in Patch:around(me, 1) do around = around + other.scent end
    me.scent = (me.scent * (1 - p.spread) + around / 8 * p.spread) * (1 - p.fade)
  end,
}

sk.metric("stored", function() return colony.stored end)
sk.metric("left", function() return Patch:sum("food") end)

sk.view {
  patch = {
    { color = { field = "scent", range = { 0, 60 }, palette = { "#0d1320", "#1b4a80", "#2a6cb0" } } },
    { color = { field = "food", range = { 0, 5 }, palette = { "transparent", "#7ed957" } } },
    { color = { field = "nest", palette = { "transparent", "#8a5a33" } } },
  },
  ant = { shape = "arrow", size = 1.5, color = { field = "laden", palette = { "#ff6b5e", "gold" } } },
}
