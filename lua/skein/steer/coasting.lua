-- Where steps are small there is little new to see in a tick, and a plan is dearest in a crowd. So a unit in a crowd,
-- away from walls, makes one only each time that it could have walked most of its radius. In between it repeats its
-- last step, as far as that is safe.
local sk = require "skein"
local bearings = require "skein.steer.bearings"
local geometry = require "skein.steer.geometry"
local placement = require "skein.private.host.placement"
local survey = require "skein.steer.survey"
local walls = require "skein.steer.walls"

local floor = math.floor

local PLAN_RADII = 0.75
local LONGEST = 4 -- ticks
local BAND = 32 -- radii
local STEADY = 0.1 -- of its want: any greater change calls for a plan
local DWINDLING = 0.999 -- of its last want: any less is a want that is shrinking, as at a goal

local coasting = {}

---The ticks from one plan to the next.
---@param crowd Crowd
---@param self Walker
---@return integer
function coasting.period(crowd, self)
  local pace = math.max(self.speed, crowd.max_speed / 2)
  return geometry.clamp(floor(PLAN_RADII * self.body / pace), 1, LONGEST)
end

---Whether a unit keeps to its plan this tick. Bands of the world take turns, so that every tick costs the same, and
---units that share a vector mostly do the same thing.
---@param crowd Crowd
---@param self Walker
---@return boolean
function coasting.goes_on(crowd, self)
  local me = self.agent
  local band = floor(placement.position_of(me).y / (BAND * crowd.radius))
  local is_due = (sk.tick() + band) % self.ticks == 0
  local is_steady = (me.want - me.avoid_want):length() < STEADY * self.wanted
    and self.wanted > DWINDLING * me.avoid_want:length()
  return is_steady and not (is_due or self.bearings.fresh or self.is_crossing)
end

---@param crowd Crowd
---@param self Walker
---@return Vector
function coasting.step(crowd, self)
  local last, part = self.agent.vel:limit(self.walls.speed), 1
  local function limit(normal, room)
    local reach = last:dot(normal)
    if reach * part > room then part = room / reach end
  end
  walls.each_limit(self.walls, limit)
  survey.each_limit(crowd, self, nil, last:length(), limit)
  bearings.remember(self, sk.vec2(0, 0), last * part)
  return last * part
end

return coasting
