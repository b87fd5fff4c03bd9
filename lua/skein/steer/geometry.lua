-- Sums that work alike on vectors of two and three numbers.
local sk = require "skein"
local dimensions_of = require("skein.private.host.placement").dimensions_of

local vec2, vec3 = sk.vec2, sk.vec3

local NEXT_TO_NOTHING2 = 1e-18 -- a squared length
local STEEP = 0.9 -- the z of a direction that is too near to straight up or down to have a right

local geometry = {}

---@param value number
---@param least number
---@param most number
---@return number
function geometry.clamp(value, least, most)
  local clamped = value
  if value < least then
    clamped = least
  elseif value > most then
    clamped = most
  end
  return clamped
end

---@param v Vector
---@return Vector
function geometry.zero_like(v) return dimensions_of(v) == 2 and vec2(0, 0) or vec3(0, 0, 0) end

---A vector like `like`, of `f("x", 1)`, `f("y", 2)` and perhaps `f("z", 3)`.
---@param like Vector
---@param f fun(name: string, axis: integer): number
---@return Vector
function geometry.per_axis(like, f)
  if dimensions_of(like) == 2 then return vec2(f("x", 1), f("y", 2)) end
  return vec3(f("x", 1), f("y", 2), f("z", 3))
end

---The direction of `aside`, which is square to the unit vector `forward`. If it is next to nothing, to the right.
---@param aside Vector
---@param forward Vector
---@return Vector
function geometry.sideways(aside, forward)
  if aside:length2() > NEXT_TO_NOTHING2 then return aside:normalized() end
  if dimensions_of(forward) == 2 then return vec2(forward.y, -forward.x) end
  local up = math.abs(forward.z) < STEEP and vec3(0, 0, 1) or vec3(1, 0, 0)
  return forward:cross(up):normalized()
end

return geometry
