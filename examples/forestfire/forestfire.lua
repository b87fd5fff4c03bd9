-- Forest fire: lit along one edge, it crosses the forest only if more than about 59% of the ground is trees.
local sk = require "skein"

local p = sk.params { side = 250, density = { 0.62, min = 0, max = 1, doc = "the share of the ground that is trees" } }

local forest = sk.space { size = { p.side, p.side } }
local Plot = sk.cells("plot", forest, { state = sk.enum { "bare", "tree", "burning", "burnt" } })

sk.module "plant" {
  when = "setup", each = Plot,
  run = function(me)
    if math.random() < p.density then me.state = me.pos.x < 1 and "burning" or "tree" end
  end,
}

-- All plots act at once and see the others as they were, so the fire moves one plot a tick.
sk.module "burn" {
  each = Plot,
  run = function(me)
    if me.state == "burning" then
      me.state = "burnt"
    elseif me.state == "tree" then
      for other in Plot:near(me, 1) do -- the four that share a side
        if other.state == "burning" then me.state = "burning" end
      end
    end
  end,
}

local function plots(state) return Plot:count(function(plot) return plot.state == state end) end

sk.module "burn out" {
  run = function()
    if plots("burning") == 0 then sk.stop() end
  end,
}

sk.metric("burning", function() return plots("burning") end)
sk.metric("burnt_share", function() return plots("burnt") / math.max(Plot:count() - plots("bare"), 1) end)

sk.view { plot = { color = { field = "state", palette = { "#1b1f27", "#3f8442", "#ffb02e", "#5a3029" } } } }
