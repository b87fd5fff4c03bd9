-- Paths across a map of scattered walls, to a yard that is open or shut.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params { side = 512, shut = false }
local Ground = sk.map("ground", { width = p.side, height = p.side })
local Unit = sk.kind("unit", { pos = Ground.space, found = false })
local YARD = vec2(p.side - 20, p.side - 20)

sk.setup(function()
  for square in Ground:all() do square.blocked = math.random() < 0.002 end
  Ground:at(YARD).blocked = false
  for square in Ground:around(YARD) do square.blocked = p.shut end
  Unit:spawn(100, function(me) me.pos = Ground:random(function(square) return not square.blocked end).pos end)
end)

sk.module "plan" { each = Unit, run = function(me) me.found = Ground:path(me, YARD) ~= nil end }

sk.metric("found", function() return Unit:sum("found") end)
