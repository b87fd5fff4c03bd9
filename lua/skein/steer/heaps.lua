-- Very many units that are put down on one spot. Each would be every other's neighbour, and they would take an age to
-- push each other apart. So they look at nobody, and fly apart like a gas, each until it finds itself touching nobody.
local sk = require "skein"
local walls = require "skein.steer.walls"

local HEAP = 32 -- within a unit's radius of its centre
local SLOWEST = 0.2 -- of max_speed
-- Multiples of these two, less their whole parts, spread evenly over a square.
local TURN, SPEED = 0.7548776662466927, 0.5698402909980532

local heaps = {}

---Whether a unit is in a heap. It can get into one only by a jump, or by being born there.
---@param crowd Crowd
---@param self Walker
---@return boolean
function heaps.holds(crowd, self)
  local me, Unit = self.agent, crowd.kinds[self.kind]
  if me.avoid_heaped then return Unit:nearest(me, 2 * self.body) ~= nil end
  if not self.has_jumped then return false end
  local count = 0
  for _ in Unit:k_nearest(me, HEAP, self.body) do count = count + 1 end
  return count == HEAP
end

---The step of one who is in a heap. The velocities fill a ring evenly, and so the units do too. They bounce off walls.
---@param crowd Crowd
---@param self Walker
---@return Vector
function heaps.step(crowd, self)
  local me, near = self.agent, self.walls
  local aim = me.avoid_heaped and me.avoid_aim or sk.direction(2 * math.pi * (self.number * TURN % 1))
  local pace = crowd.max_speed * math.sqrt(SLOWEST ^ 2 + (1 - SLOWEST ^ 2) * (self.number * SPEED % 1))
  walls.each_limit(near, function(normal, room)
    if aim:dot(normal) * pace > room then aim = aim - normal * (2 * aim:dot(normal)) end
  end)
  me.avoid_aim, me.avoid_pace = aim, 0

  pace = math.min(pace, near.speed)
  walls.each_limit(near, function(normal, room)
    if aim:dot(normal) * pace > room then pace = room / aim:dot(normal) end
  end)
  return aim * pace
end

return heaps
