-- Dots that drift to the right. The first starts in the middle.
local sk = require "skein"

local p = sk.params { dots = 5, speed = { 0.05, min = 0, max = 1 }, stop_at = -1 }
local sheet = sk.space { size = { 20, 20 }, edges = "wrap" }
local Dot = sk.kind("dot", { pos = sheet, luck = 0, mood = sk.enum { "calm", "<i>wild</i>" }, pal = sk.ref "dot" })
local dots = p.dots

sk.setup(function()
  Dot:spawn(dots, function(me, i)
    me.pos = sk.vec2(10, 8 + 2 * i)
    me.luck = math.random()
  end)
  Dot:get(1).pal = Dot:get(2)
end)

sk.module "drift" {
  each = Dot,
  run = function(me)
    assert(sk.tick() ~= p.stop_at, "<img src=x> went wrong")
    me.pos = me.pos + sk.vec2(p.speed, 0)
  end,
}

sk.metric("<b>x</b>", function() return Dot:mean("pos").x end)

sk.view { dot = { size = 1, color = { field = "mood", palette = { "#ff0000", "#0000ff" } } } }
