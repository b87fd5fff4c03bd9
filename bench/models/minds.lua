-- Minds that do next to nothing, so that what is timed is the cost of having them.
local sk = require "skein"

local p = sk.params {
  minds = 100000,
  style = { "loop", choices = { "loop", "return", "timer", "watch" } },
  at_once = false,
}

local Unit = sk.kind("unit", { count = 0, called = false })

local STYLES = {
  loop = function(me)
    while true do
      me.count = me.count + 1
      sk.wait(1)
    end
  end,
  ["return"] = function(me) me.count = me.count + 1 end,
  timer = function(me)
    me.count = me.count + 1
    sk.wait(1000000 + me.id % 1000)
  end,
  watch = function(me)
    me.count = me.count + 1
    sk.wait_until(me, "called", 1000000)
  end,
}

Unit:mind { idle = STYLES[p.style], at_once = p.at_once }

sk.setup(function() Unit:spawn(p.minds) end)

-- The watched column is written every tick, so it must be scanned every tick.
if p.style == "watch" then
  sk.module "call" { each = Unit, run = function(me) me.called = me.called and sk.tick() < 0 end }
end

local g = sk.globals { turns = 0 }
sk.module "count" { every = 50, run = function() g.turns = Unit:sum "count" end }
sk.metric("turns", function() return g.turns end)
