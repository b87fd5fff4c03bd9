-- The step that a unit would prefer, given what it has seen. Nothing here has any bearing on safety.
local sk = require "skein"
local geometry = require "skein.steer.geometry"
local manners = require "skein.steer.manners"
local placement = require "skein.private.host.placement"
local walls = require "skein.steer.walls"

local vec2 = sk.vec2
local clamp = geometry.clamp
local min, max = math.min, math.max
local GOING = manners.GOING

local ZERO = vec2(0, 0)
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
local SIDESTEP, KEEP_RIGHT = 0.5, 0.3 -- the weights, in a dodge, of missing someone and of keeping right in traffic
local MOST_TURN = 3 -- steps aside for each step forward
local ASIDE, ASIDE_IN_FILE = 0.7, 0.35 -- steps aside for each step back, in making way, and for one who does so too
local PACE_KEPT = 0.9 -- of a push, as one who is at ease passes it on, so that a crowd comes to rest
local WRIGGLE = 2.5 -- the most radians by which one who is pinned tries another way
local WHIM_RADII = 4 -- a whim lasts for about the time that it would take to walk these
local RETREAT = 0.25 -- the whim above which one who is stuck goes back: about a sixth of the time
local WHIMS_APART = 7.31 -- between two ids' tracks through the noise
local FROZEN, SHUFFLE = 0.02, 0.2 -- below this part of its want, one in a jam shuffles by this part of its radius
local FACING = 0.5 -- the cosine within which something lies squarely in a direction
local GOING_LEFT = 0.1 -- of its speed: one already going left this fast keeps on that way
local HALF_SQUARE = 0.5 -- of a map

local plans = {}

---@class Plan
---@field step Vector
---@field aim Vector      the direction that it shows to others, or zero
---@field pace number     the speed that it shows
---@field yields boolean  it is making way
---@field cornered boolean  it is, and only walls and its pusher can be stopping it

local function right_of(v) return vec2(v.y, -v.x) end

-- Everyone who is held up turns right, so a jam becomes a roundabout; but not into a wall, unless in a queue.
local function way_round(crowd, self, view)
  local right, near = right_of(self.heading), self.walls
  if view.queueing and not view.confronted then return right end
  local walled = self.agent.vel:dot(right) < -GOING_LEFT * self.speed
  for i = 1, 2 do walled = walled or (near.normals[i]:dot(right) > FACING and near.gaps[i] < crowd.max_speed) end
  return walled and -right or right
end

-- Any direction, with no call of a sine, which would cost more than all the rest.
local function random_direction() return vec2(math.random() - 0.5, math.random() - 0.5):normalized() end

-- The step with which a unit goes on its own way: aside from those it would hit, and round those who hold it up.
local function onward_step(crowd, self, view)
  local urge = manners.urge(self.stall)
  if urge == 1 and view.hindered and self.agent.vel:length() < FROZEN * self.speed then
    return random_direction() * min(self.speed, SHUFFLE * self.radius)
  end

  local turn = clamp((SIDESTEP * view.sidestep + KEEP_RIGHT * view.traffic) / self.speed, -MOST_TURN, MOST_TURN)
  local detour = view.held * urge
  local onward = self.heading + right_of(self.heading) * turn
  local course = (onward * (1 - detour) + way_round(crowd, self, view) * detour):normalized()
  if self.body > HALF_SQUARE then course = walls.round_corner(self.walls, course, self.agent.vel) end
  return course * (self.speed * max(1 - 2 * view.squeeze, 0))
end

-- A random number about 0, which lasts while a unit could walk a few radii at this speed.
local function whim(self, speed)
  return sk.noise(vec2(sk.tick() * speed / (WHIM_RADII * self.radius), self.number * WHIMS_APART))
end

-- Units that are wedged between walls may be freed only by one of them going back. So each does, now and then.
local function retreats(self, view)
  return self.walled and view.company > 0 and manners.is_stuck(self.stall) and whim(self, self.speed) > RETREAT
end

-- The direction in which a unit gets out of its pusher's way: back and to the nearer side, or along a wall.
local function way_aside(crowd, self, view)
  local me = self.agent
  local left = -right_of(view.pusher_aim)
  local side = view.away:dot(left) >= 0 and left or -left
  local course = (view.away + side * (manners.is_own(view.pusher_rank) and ASIDE or ASIDE_IN_FILE)):normalized()
  course = walls.round_bend(crowd.map, placement.position_of(me), course, view.away, me.avoid_aim)
  course = walls.along(self.walls, course, view.away, me.avoid_aim)
  if not manners.is_pinned(me) then return course end
  return course:rotated(WRIGGLE * whim(self, crowd.max_speed))
end

local function pace_aside(self, view, aim)
  local most = max(view.pusher_pace, self.speed)
  if self.state ~= GOING then most = view.pusher_pace * (manners.is_own(view.pusher_rank) and 1 or PACE_KEPT) end
  return clamp(view.needed / max(aim:dot(view.away), FACING), 0, most)
end

-- A step that backs off from those whom the unit has wedged.
local function relieved(view, step)
  local back = view.relief:normalized()
  return step + view.relief - back * min(step:dot(back), 0)
end

---@param crowd Crowd
---@param self Walker
---@param view View
---@return Plan
function plans.make(crowd, self, view)
  -- It gives the room that it owes, and backs out of the two nearest walls if it is too close to them.
  local near = self.walls
  local step = view.push + near.normals[1] * min(near.gaps[1], 0) + near.normals[2] * min(near.gaps[2], 0)
  local aim, pace = ZERO, 0
  local is_going = self.state == GOING and not self.bearings.there
  local leaves_anyway = is_going and (self.heading:dot(view.away) > 0 or self.heading:dot(view.pusher_aim) > FACING)
  local yields = view.pusher_rank > 0 and (self.is_crossing or not leaves_anyway) and not view.overlapping

  if view.stacked then
    -- Multiples of the golden angle spread evenly, so units on one point part in different directions.
    step = sk.direction((self.number + 1) * GOLDEN_ANGLE) * min(crowd.max_speed, self.radius)
  elseif view.overlapping then
    aim, pace = view.push:normalized(), min(view.push:length(), crowd.max_speed)
  elseif retreats(self, view) then
    aim, pace = -self.heading, self.speed
    step = step + aim * pace
  elseif yields then
    aim = way_aside(crowd, self, view)
    pace = pace_aside(self, view, aim)
    step = step + relieved(view, aim * pace)
  elseif self.speed > 0 and not self.is_crossing then
    aim, pace = self.heading, self.speed
    -- A wall may be turning it into someone who is not in its way as the crow flies.
    if self.agent.avoid_claim > 0 then aim = walls.deflect(near, aim) end
    step = step + (self.state == GOING and relieved(view, onward_step(crowd, self, view)) or aim * pace)
  end
  local cornered = yields and self.walled
    and (aim == ZERO or view.company == 1 or walls.is_dead_end(crowd.map, self.agent, self.body, view.away))
  return { step = step, aim = aim, pace = pace, yields = yields, cornered = cornered }
end

return plans
