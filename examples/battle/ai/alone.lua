-- Every unit for itself: go for the nearest enemy.
local sk = require "skein"

return function(side)
  return {
    idle = function(me)
      local enemy = me.nearest or side.enemy.Unit:nearest(me, math.huge)
      if not enemy then return sk.wait(50) end
      me.target = enemy
      sk.defer(function() me.target = nil end)
      sk.wait_while_alive(enemy, math.random(10, 30))
    end,
  }
end
