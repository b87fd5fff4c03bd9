-- Behaviours that keep an agent in a box, or off other things.
local geometry = require "skein.steer.geometry"
local placement = require "skein.private.host.placement"

local per_axis, zero_like, clamp = geometry.per_axis, geometry.zero_like, geometry.clamp
local position_of = placement.position_of

local OBSTACLE_OPTIONS = { sight = true, clearance = true, radius = true }

local barriers = {}

---@param me Agent
---@param low Vector one corner of the box
---@param high Vector the opposite corner
---@param speed number
---@param margin number how far inside a wall it starts to turn
---@return Vector
function barriers.keep_within(me, low, high, speed, margin)
  local next_position = position_of(me) + me.vel
  return per_axis(me.vel, function(axis)
    local from_low, from_high = next_position[axis] - low[axis], high[axis] - next_position[axis]
    local room = math.min(from_low, from_high)
    if room >= margin then return 0 end
    local urgency = room > 0 and 1 - room / margin or 1
    local inward = from_low < from_high and speed or -speed
    return (inward - me.vel[axis]) * urgency
  end)
end

---Finds the first obstacle whose circle of clearance the line ahead enters, and turns away from its centre.
---@param me Agent
---@param Obstacle table
---@param options { sight: number, clearance: number, radius: string? }
---@return Vector
function barriers.avoid_obstacles(me, Obstacle, options)
  placement.check_keys("steer.avoid_obstacles", options, OBSTACLE_OPTIONS)
  local speed, forward = me.vel:length(), me.vel:normalized()
  local soonest, escape = math.huge, zero_like(me.vel)
  for obstacle, offset, distance2 in Obstacle:near(me, options.sight) do
    local clearance = options.clearance + (options.radius and obstacle[options.radius] or 0)
    local along = offset:dot(forward)
    -- The square of half the chord that the line ahead cuts from the circle.
    local spare2 = clearance * clearance - (distance2 - along * along)
    if along > 0 and spare2 > 0 then
      local reached = along - math.sqrt(spare2)
      if reached < soonest then soonest, escape = reached, forward * along - offset end
    end
  end
  if soonest == math.huge then return escape end

  local urgency = clamp(1 - soonest / options.sight, 0, 1)
  return (geometry.sideways(escape, forward) - forward * (urgency * urgency)) * (speed * urgency)
end

---@param me Agent
---@param low Vector one corner of the box
---@param high Vector the opposite corner
---@return Vector
function barriers.bounce(me, low, high)
  local next_position = position_of(me) + me.vel
  return per_axis(me.vel, function(axis)
    local at, velocity = next_position[axis], me.vel[axis]
    local leaving = (velocity < 0 and at < low[axis]) or (velocity > 0 and at > high[axis])
    return leaving and -2 * velocity or 0
  end)
end

---@param me Agent
---@param Obstacle table
---@param distance number between centres, at a touch
---@return Vector
function barriers.bounce_off(me, Obstacle, distance)
  local normal = zero_like(me.vel)
  for _, offset in Obstacle:near(me, distance + me.vel:length()) do
    if offset:dot(me.vel) > 0 and (offset - me.vel):length2() < distance * distance then
      normal = normal + offset:normalized()
    end
  end
  normal = normal:normalized()
  return normal * (-2 * me.vel:dot(normal))
end

return barriers
