-- The step nearest to a preferred one that keeps within some limits: a linear program in two variables.
local sk = require "skein"

local vec2 = sk.vec2

local ZERO = vec2(0, 0)
local ROUNDS = 5
local PARALLEL = 1e-9 -- the sine of the angle between two limits that count as parallel
local TOLERANCE = 1e-12 -- of the preferred step: by how much a limit may be broken, for rounding

---Each limit is `step:dot(normal) <= room`, with a unit normal and no negative room, so standing still is always safe.
---A round finds the limit that is most broken and moves onto it, keeping within the two that held before. That needs
---no list of limits, which would cost a compiled module more. If the rounds run out, the step is shortened.
---Of limits that are equally broken the first counts, and `each_limit` gives them in an order that no run can change.
---@param preferred Vector
---@param each_limit fun(limit: fun(normal: Vector, room: number)) gives every limit, the same each time
---@return Vector step no longer than `preferred`
local function safe_step(preferred, each_limit)
  local tolerance = TOLERANCE * preferred:length()
  local step = preferred
  -- The two limits that the step was last moved onto.
  local newer, newer_room = ZERO, 0
  local older, older_room = ZERO, 0
  for round = 1, ROUNDS do
    local worst, normal, room = tolerance, ZERO, 0
    local safe_room, safe_reach = 1, 1 -- The part of the step that is safe, as a fraction.
    each_limit(function(its_normal, its_room)
      local excess = step:dot(its_normal) - its_room
      local reach = its_room + excess
      if excess > tolerance and its_room * safe_reach < safe_room * reach then
        safe_room, safe_reach = its_room, reach
      end
      if excess > worst then worst, normal, room = excess, its_normal, its_room end
    end)
    if worst == tolerance or round == ROUNDS then return step * (safe_room / safe_reach) end

    -- Slide along the worst limit to the place nearest the preferred step, as far as the other two allow.
    local along = vec2(normal.y, -normal.x)
    local slide = preferred:dot(along)
    local function stopped_by(its_normal, its_room)
      local rate = its_normal:dot(along)
      local left = its_room - room * its_normal:dot(normal)
      local stopped = rate * slide > left and math.abs(rate) > PARALLEL
      if stopped then slide = left / rate end
      return stopped
    end
    stopped_by(newer, newer_room)
    if not stopped_by(older, older_room) then older, older_room = newer, newer_room end
    newer, newer_room = normal, room
    step = (normal * room + along * slide):limit(preferred:length())
  end
end

return safe_step
