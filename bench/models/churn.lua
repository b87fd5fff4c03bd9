-- A steady population of which a tenth dies and is replaced each tick, with an index and refs to keep up to date.
local sk = require "skein"

local p = sk.params { flies = 10000 }
local side = math.sqrt(p.flies)
local pond = sk.space { size = { side, side }, edges = "wrap" }
local Fly = sk.kind("fly", { pos = pond, mate = sk.ref "fly" })
local g = sk.globals { births = 0 }

sk.setup(function() Fly:spawn(p.flies, function(me) me.pos = pond:random_point() end) end)

sk.module "live" {
  each = Fly,
  run = function(me)
    if math.random() < 0.1 then
      me:die()
      Fly:spawn { pos = pond:random_point() }
      sk.add(g, "births", 1)
    elseif not me.mate then
      me.mate = Fly:nearest(me, 1)
    end
  end,
}

sk.metric("births", function() return g.births end)
