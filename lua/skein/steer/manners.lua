-- Who gives way to whom in a crowd, and when a unit stops trying.
--
-- Each unit shows a rank, and the way that it is trying to go. One who is at ease has rank 0, and one who is going
-- somewhere has rank 1. One who gets stuck makes a claim: a higher rank, and the higher the earlier it is made, so the
-- first to be stuck is the first to get through. Whoever is in the way of a higher rank steps aside, or backs away if
-- there is no room, and passes that rank on, a little lessened, to those in its own way. If it is driven into a dead
-- end, it outbids the one who drove it there. This is the idea of priority inheritance with backtracking, from finding
-- paths for many agents on a grid. Between equal ranks, and units that go the same way, position decides.
local sk = require "skein"
local bearings = require "skein.steer.bearings"
local geometry = require "skein.steer.geometry"
local walls = require "skein.steer.walls"

local clamp = geometry.clamp
local abs, floor, ceil, min, max = math.abs, math.floor, math.ceil, math.min, math.max

-- A unit's state. In all but the first it is at ease.
local GOING = 0
local IDLE = 1 -- It wants nothing, and has not shown that it minds being moved.
local SETTLED = 2 -- It is at its place, or drifting back there.
local GATHERED = 3 -- It rests behind a fellow who is nearer, and so in the end behind one who has arrived.

local HOP = 1 / 64 -- what a rank loses in being passed on
local OVERLAPPED = 2 - HOP -- the rank of one who needs room to get clear of another
local LAST_TICK, IDS = 2 ^ 32, 1021 -- so that a claim and its hops are exact in a double

-- A unit's stall is the widths by which it has fallen behind a poor pace.
local POOR_PACE = 0.25 -- of its want
local POOR_PACE_IN_CROWD = 0.5 -- the same, behind those who rest at its place
local POOR_PACE_IN_QUEUE = 0.02 -- the same, behind one who goes its way, or pushing others back
local SWERVE_COST = 0.15 -- or one could circle a goal beside those at just the poor pace, for ever
local HOPE = 0.25 -- how much progress counts against resignation, once it has lost touch with those
local URGENT = 0.5 -- the stall at which it tries its hardest to get round
local IN_QUEUE = 0.6 -- the stall from which one in a queue is content with the pace of a queue
local TO_CLAIM, TO_CLAIM_IN_OPEN = 2, 5
local TO_GATHER, TO_WAKE = 1.2, 0.75
local TO_GATHER_OUTSIDE = 20 -- with a wall before its place, it first tries for a long time to push its way in
local CLEAR_AWAY = -2 -- a claim lapses once its maker has gone this well, with nobody against it
local IN_VAIN = 200 -- the widths that it could have walked, on average, before it gives up a claim that does no good
local ROUNDABOUT = 2.5 -- the stall from which going round to the right counts
local MOST_ROUND = 0.22 -- of its want

-- Likewise it is pinned by the widths that it falls behind in making way.
local CRAMPED, PINNED, TO_OUTBID = 0.05, 0.1, 1
local HEMMED_IN = 1 / 8 -- how much those count unless it is cornered, since units may yet move

local ALIKE, OPPOSED = 0.5, -0.5 -- cosines of the angle between two aims
local TIE = 1e-9
local FAVOURED = sk.direction(1) -- of two who are opposed, the one heading more this way goes first

local manners = { GOING = GOING, SETTLED = SETTLED, GATHERED = GATHERED }

---Whether `me` must leave room for `other`. Of any two, at most one must. Of those who go one way the foremost goes
---first, so a doorway does not lock.
---@param me Agent
---@param other Agent
---@param normal Vector toward `other`
---@param is_older boolean whether `other` wins a tie
---@return boolean
function manners.gives_way(me, other, normal, is_older)
  -- Seen from the other side, `lead` has the opposite sign, so the two agree.
  local aim, its_aim = me.avoid_aim, other.avoid_aim
  local likeness = aim:dot(its_aim)
  local lead = likeness < OPPOSED and FAVOURED:dot(its_aim - aim) or normal:dot(aim + its_aim)
  local leads = lead > TIE or (lead >= -TIE and is_older)
  local go_together = likeness > ALIKE and me.avoid_state == GOING and other.avoid_state == GOING
  if go_together or other.avoid_rank == me.avoid_rank then return leads and me.avoid_rank > 0 end
  return other.avoid_rank > me.avoid_rank
end

---Whether a rank is a unit's own, and not one that it passes on.
---@param rank number
---@return boolean
function manners.is_own(rank) return rank == floor(rank) end

---Whether it has begun to fail to make way.
---@param unit Agent
---@return boolean
function manners.is_cramped(unit) return unit.avoid_pinned > CRAMPED end

---Whether it has failed for so long that others had better go round.
---@param unit Agent
---@return boolean
function manners.is_pinned(unit) return unit.avoid_pinned > PINNED end

---How hard a unit tries to get round others, from 0 to 1.
---@param stall number
---@return number
function manners.urge(stall) return clamp(stall / URGENT, 0, 1) end

---Whether a unit has got nowhere for as long as anyone waits to make a claim.
---@param stall number
---@return boolean
function manners.is_stuck(stall) return stall > TO_CLAIM_IN_OPEN end

local function claim_at(self, level) return level * IDS + self.number % IDS end
local function level_of(rank) return floor(ceil(rank) / IDS) end

local function next_stall(self, view, step)
  -- Going round a jam in the open, or round a crowd, counts for something. It never counts as the whole poor pace, so
  -- one who goes round and round is stuck in the end.
  local round = bearings.circling(self, step)
  if not self.walled and self.stall > ROUNDABOUT then round = max(round, step:cross(self.heading)) end
  local behind = POOR_PACE * self.speed - step:dot(self.heading) - clamp(round, 0, MOST_ROUND * self.speed)
  -- It is for the head of a queue to make a claim. But walls may wedge a queue that has no head, so nobody waits
  -- beside one for ever.
  local is_waiting = view.queueing and self.state == GOING and self.agent.avoid_claim == 0
  local is_forcing = self.agent.avoid_claim > 0 and manners.is_stuck(self.stall)
  if is_forcing or (is_waiting and self.stall > IN_QUEUE) then
    behind = POOR_PACE_IN_QUEUE * self.speed - step:dot(self.heading)
  end
  local most = is_waiting and not self.walled and IN_QUEUE or TO_CLAIM_IN_OPEN + 1
  local least = self.agent.avoid_claim > 0 and not view.contested and CLEAR_AWAY or 0
  return clamp(self.stall + self.ticks * behind / (2 * self.radius), least, most)
end

-- Each row of a crowd has some time to find gaps in the one before, so the crowd is round.
local function next_resigned(self, view, step)
  if self.state ~= GOING or self.bearings.fresh then return 0 end
  local gained = step:dot(self.heading) - SWERVE_COST * abs(step:cross(self.heading))
  local behind = POOR_PACE_IN_CROWD * self.speed - gained
  if not view.supported then behind = min(behind, 0) * HOPE end
  return max(self.agent.avoid_resigned + self.ticks * behind / (2 * self.radius), 0)
end

local function next_pinned(self, view, plan, step)
  if not (plan.yields and plan.pace > 0) then return 0 end
  -- In a corner, stepping from side to side does no good.
  local lost = POOR_PACE * plan.pace - step:dot(plan.cornered and view.away or plan.aim)
  if lost > 0 and not plan.cornered then lost = lost * HEMMED_IN end
  return clamp(self.agent.avoid_pinned + self.ticks * lost / (2 * self.radius), 0, 2 * TO_OUTBID)
end

local function next_claim(self, view, stall, pinned)
  local me, proof = self.agent, self.bearings.proof
  local claim, now = me.avoid_claim, claim_at(self, LAST_TICK - sk.tick())
  if pinned > TO_OUTBID then return max(claim_at(self, level_of(view.pusher_rank) + 1), now) end
  if stall <= CLEAR_AWAY then return 0 end
  -- A claim that gets its maker nowhere goes to the back, at a random time, so no dance repeats for ever.
  local is_in_vain = claim > 0 and manners.is_stuck(stall) and view.pusher_rank == 0
  if is_in_vain and math.random() * IN_VAIN * 2 * self.radius < self.ticks * self.speed then return now end

  local patience = self.walled and TO_CLAIM or TO_CLAIM_IN_OPEN
  if bearings.is_suspected(proof) then patience = TO_CLAIM_IN_OPEN end
  if claim == 0 and (view.shut_out or not view.supported) and stall > patience then return now end
  -- A file goes through a passage together.
  local is_in_file = walls.is_passage(self.walls) and view.leader_rank > 2 and not bearings.is_suspected(proof)
  return is_in_file and max(claim, claim_at(self, level_of(view.leader_rank) - 1)) or claim
end

---Notes how the tick went, for the unit's next and for its neighbours'.
---@param self Walker
---@param view View
---@param plan Plan
---@param step Vector the one that it made
function manners.remember(self, view, plan, step)
  local me, found = self.agent, self.bearings
  local stall, pinned = next_stall(self, view, step), next_pinned(self, view, plan, step)
  local resigned = next_resigned(self, view, step)
  local state, claim = GOING, 0
  if found.there then
    state, stall = (self.speed > 0 or found.returns > 0) and SETTLED or IDLE, 0
  elseif view.supported and (self.state ~= GOING or resigned > (view.shut_out and TO_GATHER_OUTSIDE or TO_GATHER)) then
    state, stall = GATHERED, 0
  elseif self.state ~= GOING then
    if plan.yields then stall = 0 end
    state = stall > TO_WAKE and GOING or SETTLED
  else
    claim = next_claim(self, view, stall, pinned)
    if pinned > TO_OUTBID then pinned = 0 end
  end

  -- A rank that has been passed on too often comes to a whole number, and goes no further.
  local rank = state == GOING and max(claim, 1) or 0
  if view.overlapping then rank = max(rank, OVERLAPPED) end
  local passed_on = view.pusher_rank - HOP
  if not manners.is_own(passed_on) then rank = max(rank, passed_on) end
  me.avoid_state, me.avoid_stall, me.avoid_pinned, me.avoid_claim, me.avoid_rank = state, stall, pinned, claim, rank
  me.avoid_resigned, me.avoid_aim, me.avoid_pace = resigned, plan.aim, plan.pace
end

return manners
