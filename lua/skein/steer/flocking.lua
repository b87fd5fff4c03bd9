-- The three rules of a flock. Each alone is the fused pass with two sums unused, which the compiler drops.
local geometry = require "skein.steer.geometry"
local placement = require "skein.private.host.placement"

local abs = math.abs

local OPTIONS = { sight = true, view = true, personal = true, separate = true, align = true, cohere = true }

local ALL_ROUND = 2 -- negated, it is below the signed square of any cosine

local flocking = {}

---@class Sight
---@field sight number how far it sees
---@field view number? the whole angle that it sees, in radians; all round unless given
---@field personal number? the distance within which it moves away; `sight` unless given

---@class Flock: Sight
---@field separate number? a weight; 1 unless given
---@field align number?
---@field cohere number?

-- Separation, alignment and cohesion, and how many are seen.
local function survey(me, Kind, options)
  placement.check_keys("flocking", options, OPTIONS)
  local personal = options.personal or options.sight
  local personal2 = personal * personal
  local forward = me.vel:normalized()
  local zero = geometry.zero_like(me.vel)
  -- Comparing signed squares spares a root for each neighbour. One that stands still sees all round.
  local edge = options.view and math.cos(options.view / 2)
  local edge2 = edge and (options.view < 2 * math.pi and me.vel ~= zero and edge * abs(edge) or -ALL_ROUND)

  local seen, away, velocities, offsets = 0, zero, zero, zero
  for other, offset, distance2 in Kind:near(me, options.sight) do
    local along = offset:dot(forward)
    if not edge2 or along * abs(along) >= edge2 * distance2 then
      seen = seen + 1
      velocities = velocities + other.vel
      offsets = offsets + offset
      if distance2 < personal2 and distance2 > 0 then away = away - offset * (1 / distance2) end
    end
  end

  if seen == 0 then return zero, zero, zero, 0 end
  local share = 1 / seen
  return away * (personal2 * share), velocities * share - me.vel, offsets * share, seen
end

---@param me Agent
---@param Kind table
---@param options Sight
---@return Vector
function flocking.separation(me, Kind, options) return (survey(me, Kind, options)) end

---@param me Agent
---@param Kind table
---@param options Sight
---@return Vector
function flocking.alignment(me, Kind, options) return (select(2, survey(me, Kind, options))) end

---@param me Agent
---@param Kind table
---@param options Sight
---@return Vector
function flocking.cohesion(me, Kind, options) return (select(3, survey(me, Kind, options))) end

---@param me Agent
---@param Kind table
---@param options Flock
---@return Vector force
---@return number seen
function flocking.flock(me, Kind, options)
  local separation, alignment, cohesion, seen = survey(me, Kind, options)
  local force = separation * (options.separate or 1) + alignment * (options.align or 1)
    + cohesion * (options.cohere or 1)
  return force, seen
end

return flocking
