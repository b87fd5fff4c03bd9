-- Who gives way to whom in a crowd, and when a unit stops trying.
--
-- A unit's `avoid_stall` rises while it gets nowhere, and falls as it advances:
--   0 to STUCK        it is trying, and turns aside more the higher this is;
--   SETTLED and over  it has given up: it only slides toward what it wants, and makes way for those still trying;
--   HOME and over     it is where it wants to be, or has only been nudged from there.
-- A unit passes STUCK only behind one that is higher still. So a crowd settles around someone who has arrived, and
-- wakes when that one leaves, while a jam in which nobody has arrived never gives up.
local geometry = require "skein.steer.geometry"

local clamp = geometry.clamp
local min, max = math.min, math.max

local STUCK, SETTLED, HOME, ARRIVED = 1, 1.5, 3, 3.5
local LAYER = 0.01 -- each row of a settled crowd is this much lower than the one before it
local POOR_PACE, WIDTHS_TO_STICK = 0.25, 2.5
local POOR_PACE_IN_CROWD, WIDTHS_TO_SETTLE = 0.5, 1
local WIDTHS_TO_WAKE = 10
local OPPOSED = -0.5 -- the cosine of the angle between two wants
local TIE = 1e-9
local PRESS_DEPTH = 8 -- how many settled units a shove is passed through

local manners = {}

---@param unit Agent
---@return boolean
function manners.is_settled(unit) return unit.avoid_stall >= SETTLED end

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
  local lead = manners.are_opposed(heading, its_heading) and 0 or normal:dot(heading + its_heading)
  return lead > TIE or lead >= -TIE and other.id < me.id
end

---The `avoid_press` of one whom `other` crowds.
---@param other Agent
---@return number
function manners.press_from(other) return other.avoid_stall < SETTLED and PRESS_DEPTH or other.avoid_press - 1 end

---How high the stall may rise of one who is behind `other`.
---@param other Agent
---@return number
function manners.ceiling_behind(other) return min(other.avoid_stall, HOME) - LAYER end

---How hard a unit tries to get round others, and how much it has given up: each from 0 to 1.
---@param stall number
---@return number urge
---@return number resignation
function manners.mood(stall) return min(5 * stall / STUCK, 1), clamp((stall - STUCK) / (SETTLED - STUCK), 0, 1) end

---@param stall number
---@param wanted number the step that it wanted, in its own widths
---@param gained number how much of that it made
---@param ceiling number the highest `ceiling_behind` of those ahead
---@param confronted boolean whether it is face to face with one who is still trying
---@return number
function manners.next_stall(stall, wanted, gained, ceiling, confronted)
  if wanted == 0 then return ARRIVED end
  if stall > HOME then return stall - gained end
  local rise = ceiling > SETTLED and (POOR_PACE_IN_CROWD * wanted - gained) / WIDTHS_TO_SETTLE
               or (POOR_PACE * wanted - gained) / WIDTHS_TO_STICK
  local limit = max(confronted and min(ceiling, stall) or ceiling, STUCK, stall - wanted / WIDTHS_TO_WAKE)
  return clamp(stall + rise, 0, limit)
end

return manners
