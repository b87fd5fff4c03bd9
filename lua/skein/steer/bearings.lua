-- Where a unit is bound. A want says only which way to go, and the same one may mean "to where that crowd stands" or
-- "through it". So a unit stops short only once it has proof of its place, and until then it presses on.
-- It has proof if:
--   * the model names the goal;
--   * it has been there, so that its want died away;
--   * its wants from three spots all point at one point; or
--   * it has gone more than half round a crowd, wanting to go in all the while.
local sk = require "skein"
local placement = require "skein.private.host.placement"

local abs, floor, min, max = math.abs, math.floor, math.min, math.max

local ZERO = sk.vec2(0, 0)
-- How well a unit knows its place. A guess is where two of its wants met, and a suspicion is where others are
-- gathering.
local UNKNOWN, GUESSED, SUSPECTED, SIGHTED, VISITED = 0, 1, 2, 3, 4
local NEARLY = 0.15 -- of the lesser of a radius and max_speed: one who wants no more has as good as arrived
local DWINDLING = 0.999 -- of its last want: any less is a want that is shrinking
local NEW_WHEN_STILL = 0.02 -- of its want: the change that is a fresh start for one who stands still
local STEPS_EXPLAINED = 1.5 -- how far a want may change with a step, in steps
local PARALLAX = 1e-4 -- the least sine between two wants that places the point where they meet
local EXACT = 1e-7 -- of the distance to a point: by how much a want may miss it, and yet point at it
local NEXT_SQUARE = 2.2 -- the furthest that the next point of a path can be
local ROUGHLY_TOWARD = 0.35 -- the cosine within which a flow field's eight ways may be leading to a place
local CIRCLED = 1.1 * math.pi
local WEARY = 3

local bearings = {}

---@class Bearings
---@field place Vector     the offset to where it is bound, as far as it knows
---@field proof integer
---@field there boolean    it has as good as arrived
---@field fresh boolean    it has been sent somewhere new
---@field returns integer  how often it has been pushed off this place, and wanted to go back

---@param proof integer
---@return boolean
function bearings.is_sure(proof) return proof >= SIGHTED end

---@param proof integer
---@return boolean
function bearings.is_suspected(proof) return proof == SUSPECTED end

---A want that stops all at once, as at the rim of a goal, gives only a rough place. One who keeps being pushed off such
---a place, or has only circled it, will rest behind anybody who is nearer to theirs.
---@param returns integer
---@return boolean
function bearings.is_weary(returns) return returns >= WEARY end

local function points_at(self, place)
  local ahead = self.heading:dot(place)
  return abs(self.heading:cross(place)) < EXACT * (ahead + self.radius) and ahead > 0
end

-- A flow field points at the middle or a corner of the next square, which says nothing of where the way ends.
local function is_waypoint(me, place)
  local halves = (placement.position_of(me) + place) * 2
  local off_grid = abs(halves.x - floor(halves.x + 0.5)) + abs(halves.y - floor(halves.y + 0.5))
  return off_grid < PARALLAX and place:length2() < NEXT_SQUARE * NEXT_SQUARE
end

-- Guesses that the place is where this want and the last one meet. A third that points there too proves it.
local function triangulate(self, found)
  local me = self.agent
  local before = me.avoid_want:normalized()
  local sine = self.heading:cross(before)
  if abs(sine) < PARALLAX then return end
  if found.proof ~= UNKNOWN and points_at(self, found.place) then
    if not is_waypoint(me, found.place) then found.proof = SIGHTED end
  elseif found.proof ~= SUSPECTED then
    found.proof, found.place = GUESSED, self.heading * (before:cross(me.vel) / sine)
  end
end

-- Whether the want has changed in a way that the unit's own last step does not explain.
local function has_new_want(self, was_idle)
  local me = self.agent
  if me.vel == ZERO then return (me.want - me.avoid_want):length() > NEW_WHEN_STILL * self.wanted end
  return was_idle and me.want:dot(me.vel) >= 0
end

-- For one who wanted nothing last tick.
local function next_returns(self, found)
  local moved = self.agent.vel:length()
  if self.speed > 0 then
    local is_abrupt = self.wanted > STEPS_EXPLAINED * moved + self.idle
    return is_abrupt and min(found.returns + 1, WEARY) or 1
  end
  local does_not_mind = moved > 2 * self.idle and found.proof ~= SIGHTED and found.returns < 2
  return does_not_mind and 0 or found.returns
end

local function check_on_the_way(self, found)
  local ahead = self.heading:dot(found.place)
  if found.proof == SIGHTED and not points_at(self, found.place) then found.fresh = true end
  if found.proof == VISITED and ahead <= 0 then found.fresh = true end
  if found.fresh or (found.proof == SUSPECTED and ahead < ROUGHLY_TOWARD * found.place:length()) then
    found.proof = UNKNOWN
  elseif found.proof < SIGHTED then
    triangulate(self, found)
  end
end

---@param crowd Crowd
---@param self Walker
---@return Bearings
function bearings.take(crowd, self)
  local me = self.agent
  local found = { place = me.avoid_place, proof = me.avoid_proof, returns = me.avoid_returns }
  if self.has_jumped then found.proof = UNKNOWN end
  local last_wanted = me.avoid_want:length()
  local was_idle = last_wanted <= self.idle
  local little = NEARLY * min(self.radius, crowd.max_speed)
  found.fresh = self.has_jumped or (self.speed > 0 and has_new_want(self, was_idle))
  local was_there = found.proof == VISITED and found.place:length() < 2 * little and not found.fresh
  local is_nearly_there = self.wanted < little and (was_there or self.wanted < DWINDLING * last_wanted)
  found.there = self.speed == 0 or (is_nearly_there and not self.is_crossing)
  if was_idle then found.returns = next_returns(self, found) end

  if crowd.goal_field then
    local place = placement.offset_to(me, me[crowd.goal_field])
    found.fresh = self.has_jumped or (place - found.place):length() > little
    found.proof, found.place = SIGHTED, place
  elseif not found.there then
    check_on_the_way(self, found)
  elseif was_there and self.speed > 0 then
    found.proof = VISITED -- It keeps its place, so one who merely walks slowly soon leaves that behind.
  elseif found.proof ~= SIGHTED or found.place:length() <= self.radius then
    found.proof, found.place = VISITED, me.want
  end
  if found.fresh then found.returns = 0 end
  return found
end

---How far a step takes a unit round the crowd that it suspects, in the direction that it has been going round.
---@param self Walker
---@param step Vector
---@return number
function bearings.circling(self, step)
  if self.bearings.proof ~= SUSPECTED then return 0 end
  local round = step:cross(self.bearings.place:normalized())
  return self.agent.avoid_swept >= 0 and round or -round
end

---@param self Walker
---@param rumour Vector the offset to a place that others are gathering round, or zero
---@param step Vector the one that it made
function bearings.remember(self, rumour, step)
  local me, found = self.agent, self.bearings
  local place, proof, returns, swept = found.place - step, found.proof, found.returns, 0
  if proof == SUSPECTED then
    local lengths = max(found.place:length() * place:length(), self.radius * self.radius)
    swept = me.avoid_swept + found.place:cross(place) / lengths
    if abs(swept) > CIRCLED then proof, returns = VISITED, WEARY end
  elseif proof < SUSPECTED and rumour ~= ZERO then
    proof, place = SUSPECTED, rumour - step
  end
  me.avoid_place, me.avoid_proof, me.avoid_returns, me.avoid_swept = place, proof, returns, swept
  -- While it stands still it keeps the old want, so that a slow change adds up to a new one.
  if found.fresh or found.there or step ~= ZERO or me.vel ~= ZERO then me.avoid_want = me.want end
end

return bearings
