-- Who gives way to whom in a crowd, and when a unit stops trying.
--
-- A unit's `avoid_stall` rises while it gets nowhere, and falls as it advances:
--   0 to STUCK        it is trying, and turns aside more the higher this is;
--   SETTLED and over  it has given up: it only slides toward what it wants, and makes way for those still trying;
--   HOME and over     it is at its place, or has been shoved off it by as many widths as this is over ARRIVED.
-- A unit passes STUCK only behind one that is higher still. So a crowd settles around someone who has arrived, and
-- wakes when that one leaves, while a jam in which nobody has arrived never gives up.
local sk = require "skein"
local geometry = require "skein.steer.geometry"

local clamp = geometry.clamp
local min, max = math.min, math.max

local STUCK, SETTLED, HOME, ARRIVED = 1, 1.5, 3, 3.5
local LAYER = 0.01 -- each row of a settled crowd is this much lower than the one before it
local POOR_PACE = 0.25 -- of its want: a unit that gains less than this is getting nowhere
local POOR_PACE_IN_CROWD = 0.5 -- the same, behind a settled unit
local WIDTHS_TO_STICK = 2.5 -- by which it must fall behind that pace, to be STUCK
local URGE = 5 -- a unit tries its hardest once its stall is STUCK divided by this
local SWERVE_COST = 0.15 -- or one could circle a goal beside a settled unit at just the poor pace, for ever
local WIDTHS_TO_WAKE = 10 -- of wanted steps, for the stall to fall by 1 once nobody ahead holds it up
local OPPOSED = -0.5 -- the cosine of the angle between two wants
local EVICTED = 1 -- the widths that a unit lets itself be kept from its place
local IN_LINE = 0.4 -- the widths by which a heading may miss a place, and yet be bound for it
local OTHER_PLACE = 0.9 -- the widths between two places that are not the same one
local NEW_WHEN_STILL = 0.1 -- of its want: the change that is a fresh start for one who stands still
local NEW_WHEN_MOVING = 0.9 -- the same for one who moves, beyond what its step explains
local STEPS_EXPLAINED = 1.5 -- how far a want may change with a step, in steps
local DWINDLING = 0.999 -- of its last want: any less is a want that is shrinking
local TIE = 1e-9
local FAVOURED = sk.direction(1) -- of two who are opposed, the one heading more this way goes first

local manners = {}

---@param unit Agent
---@return boolean
function manners.is_settled(unit) return unit.avoid_stall >= SETTLED end

---@param unit Agent
---@return boolean
function manners.is_giving_up(unit) return unit.avoid_stall > STUCK end

---@param heading Vector
---@param its_heading Vector
---@return boolean
function manners.are_opposed(heading, its_heading) return heading:dot(its_heading) < OPPOSED end

---Whether `me` must leave room for `other`. Of any two, at most one must. Among those bound for one place the nearer
---goes first, so a doorway cannot lock.
---@param me Agent
---@param heading Vector
---@param other Agent
---@param its_heading Vector
---@param normal Vector toward `other`
---@return boolean
function manners.gives_way(me, heading, other, its_heading, normal)
  if other.avoid_stall >= SETTLED then return me.avoid_stall >= SETTLED and other.avoid_press > me.avoid_press end
  if me.avoid_stall >= SETTLED then return true end

  -- Seen from the other side, `lead` has the opposite sign, so the two agree. Ids settle a tie.
  local opposed = manners.are_opposed(heading, its_heading)
  local lead = opposed and FAVOURED:dot(its_heading - heading) or normal:dot(heading + its_heading)
  return lead > TIE or (lead >= -TIE and other.id < me.id)
end

---Whether a unit's want has changed by more than its own moves explain, which is a fresh start.
---@param me Agent its `avoid_want` is its want when it last moved or started afresh
---@return boolean
function manners.has_new_want(me)
  local change = (me.want - me.avoid_want):length()
  local moved = me.vel:length()
  if moved == 0 then return change > NEW_WHEN_STILL * me.want:length() end
  return me.vel:dot(me.avoid_want) > 0 and change > NEW_WHEN_MOVING * me.want:length() + STEPS_EXPLAINED * moved
end

---Whether a unit's want has dwindled below `little`, as it does at a goal. One that merely walks slowly has not.
---@param me Agent
---@param stall number
---@param little number
---@return boolean
function manners.has_as_good_as_arrived(me, stall, little)
  local wanted = me.want:length()
  return wanted < little and (stall > HOME or wanted < DWINDLING * me.avoid_want:length())
end

---Whether `me` has been shoved well off its place, and `other`, who is in its way, belongs somewhere else.
---@param me Agent
---@param heading Vector
---@param other Agent
---@param its_heading Vector
---@param offset Vector to `other`, in widths
---@return boolean
function manners.must_fight_back(me, heading, other, its_heading, offset)
  if me.avoid_stall < ARRIVED + EVICTED or other.avoid_stall <= HOME or me.vel:length2() > 0 then return false end
  local between_places = offset + its_heading * (other.avoid_stall - ARRIVED) - heading * (me.avoid_stall - ARRIVED)
  return between_places:length2() > OTHER_PLACE * OTHER_PLACE
end

---How high `other`, who is ahead, lets a unit's stall rise. Only one who may be bound for the same place counts.
---@param heading Vector
---@param other Agent
---@param its_heading Vector
---@param offset Vector to `other`, in widths
---@return number
function manners.ceiling_behind(heading, other, its_heading, offset)
  local stall = other.avoid_stall
  if stall <= HOME then return heading:dot(its_heading) > 0 and stall - LAYER or 0 end
  local its_place = offset + its_heading * (stall - ARRIVED)
  return math.abs(heading:cross(its_place)) < IN_LINE and HOME - LAYER or 0
end

---How hard a unit tries to get round others, and how much it has given up: each from 0 to 1.
---@param stall number
---@return number urge
---@return number resignation
function manners.mood(stall)
  local urge = min(URGE * stall / STUCK, 1)
  local resignation = clamp((stall - STUCK) / (SETTLED - STUCK), 0, 1)
  return urge, resignation
end

---@param stall number
---@param wanted number the step that it wanted, in its own widths; 0 if it has as good as arrived
---@param step Vector the one that it made, in widths along its heading and across it
---@param ceiling number the highest `ceiling_behind` of those ahead
---@param confronted boolean whether it is face to face with one who is still trying
---@return number
function manners.next_stall(stall, wanted, step, ceiling, confronted)
  local gained = step.x
  if wanted == 0 then return ARRIVED end
  if stall > HOME then return stall - gained end
  local rise = (POOR_PACE * wanted - gained) / WIDTHS_TO_STICK
  if ceiling > SETTLED then rise = POOR_PACE_IN_CROWD * wanted - gained + SWERVE_COST * math.abs(step.y) end
  -- Nobody gives up further while face to face with one who is still trying.
  local allowed = confronted and min(ceiling, stall) or ceiling
  local limit = max(allowed, STUCK, stall - wanted / WIDTHS_TO_WAKE)
  return clamp(stall + rise, 0, limit)
end

return manners
