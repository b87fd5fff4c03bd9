-- Reciprocal avoidance. Each tick a unit looks round and chooses the step that it would prefer, then cuts that down
-- to a safe one. Safety rests on the second part alone: two units split the gap between them by a rule that both work
-- out alike, and neither steps past its share, so they cannot overlap whatever each prefers.
--
-- A unit's tick, in `move`:
--   1. `feel_round` notes who presses on it and who is in its way.
--   2. `preferred_step` yields to that pressure, and heads for its want: aside from those it would hit (`dodge`), and
--      round those who hold it up (`way_round`).
--   3. `safe_step` takes the nearest step within `each_limit`: one for each near wall, and one for each neighbour.
--   4. It remembers how far it got, for manners.lua.
-- Units act all at once, so each sees the others as the tick began. Its sums go in the order of `near`, which depends
-- only on positions and ids, and ids settle every tie between two units.
local sk = require "skein"
local avoid_options = require "skein.steer.avoid_options"
local geometry = require "skein.steer.geometry"
local manners = require "skein.steer.manners"
local placement = require "skein.private.host.placement"
local safe_step = require "skein.steer.safe_step"
local walls = require "skein.steer.walls"

local vec2 = sk.vec2
local clamp = geometry.clamp
local abs, min, max, sqrt = math.abs, math.min, math.max, math.sqrt

local ZERO = vec2(0, 0)
local GOLDEN_ANGLE = math.pi * (3 - sqrt(5))
local SKIN = 1e-6 -- of a radius, added so that rounding never makes an overlap
local IDLE = 1e-3 -- of max_speed: any less is standing still
local COURTESY = 0.2 -- of a radius: the room left for one who has the right of way
local MAKE_WAY = 0.5 -- the same, left by one who is settled
local LOOK_RADII, LOOK_STEPS = 4, 6 -- a unit looks ahead by the greater of these
local JAMMED = 0.9 -- the stall at which a unit stops looking ahead
local BERTH = 1.1 -- widths between centres, in passing
local DEAD_AHEAD = 0.05 -- of a width: within this, both pass on the right
local SIDESTEP, KEEP_RIGHT = 0.5, 0.3 -- the weights, in a dodge, of missing someone and of keeping right in traffic
local MOST_TURN = 3 -- steps aside for each step forward
local YIELD = 0.5 -- of an intrusion, given up in a tick
local FROZEN, SHUFFLE = 0.02, 0.2 -- below this part of its want, one in a jam shuffles by this part of its radius
local PRESS_LOSS = 0.1 -- of the courtesy: how much weaker a shove is as a settled unit passes it on
local NEARLY = 0.15 -- of the lesser of a radius and max_speed: one who wants no more has as good as arrived
local FRICTION = 0.1 -- of its want: a settled unit that could do no better stays put
local AT_EASE = 0.05 -- the squeeze below which friction holds
local PRESSED = 0.9 -- of the room owed: with less, a unit passes the shove on
local FACING = 0.5 -- the cosine within which another unit, or a wall, lies squarely in a direction
local HELD_FRONT, HELD_CLOSE = 2, 1.5 -- how soon one who is more in front, and closer, holds a unit up fully
local GOING_LEFT = 0.1 -- of its speed: one already going left this fast keeps on that way
local HALF_SQUARE = 0.5 -- of a map

---@class Seen  A unit as its neighbours see it this tick.
---@field agent Agent
---@field radius number
---@field speed number    that it wants, or 0
---@field heading Vector  of its want, or zero

---@class Feeling  What a unit learns from those who are within a step or so of touching it.
---@field stacked boolean      someone is on its very point
---@field overlapping boolean
---@field push Vector          the step by which it would yield
---@field squeeze number       the worst intrusion, as a part of the room that it owes
---@field press number         the shove that it passes on
---@field ceiling number       how high those ahead let its stall rise
---@field confronted boolean   it is face to face with one who is still trying
---@field evicted boolean      it has been kept from its place for too long
---@field held number          how much those ahead hold it up, from 0 to 1

local function right_of(v) return vec2(v.y, -v.x) end

local function radius_of(crowd, unit)
  return (crowd.radius_field and unit[crowd.radius_field] or crowd.radius) * (1 + SKIN)
end

local function sight(crowd) return max(LOOK_RADII * crowd.radius, LOOK_STEPS * crowd.max_speed) end

---@return Seen
local function describe(crowd, unit)
  local wanted = unit.want:length()
  local moving = wanted > IDLE * crowd.max_speed
  return {
    agent = unit,
    radius = radius_of(crowd, unit),
    speed = moving and min(wanted, crowd.max_speed) or 0,
    heading = unit.want * (moving and 1 / wanted or 0),
  }
end

-- The room that `self` owes to `other`.
local function courtesy(self, other, normal)
  if not manners.gives_way(self.agent, self.heading, other.agent, other.heading, normal) then return 0 end
  local radius = min(self.radius, other.radius)
  if not manners.is_settled(self.agent) then return min(COURTESY * radius, other.speed) end
  return min(MAKE_WAY * radius, manners.is_settled(other.agent) and other.agent.avoid_press or 2 * other.speed)
end

-- Notes an intrusion on the room that `self` owes, or a true overlap.
local function note_pressure(view, crowd, self, other, normal, gap, owed)
  if gap >= owed then return end
  local overlapping = gap < -2 * SKIN * (self.radius + other.radius)
  -- A true overlap, however slight, must give a step that is not taken for standing still.
  local least_push = overlapping and 2 * IDLE * crowd.max_speed or 0
  view.push = view.push - normal * (YIELD * (owed - gap) + least_push)
  view.squeeze = max(view.squeeze, (owed - gap) / max(owed, COURTESY * self.radius / 2))
  view.overlapping = view.overlapping or overlapping
  local room = COURTESY * self.radius
  if gap < PRESSED * owed then view.press = max(view.press, overlapping and room or owed - PRESS_LOSS * room) end
end

-- Notes one who is close in front.
local function note_blocker(view, crowd, self, other, widths, front, gap, owed)
  local close = self.radius + crowd.max_speed
  view.ceiling = max(view.ceiling, manners.ceiling_behind(self.heading, other.agent, other.heading, widths))
  if gap >= close then return end

  local settled = manners.is_settled(other.agent)
  local opposed = manners.are_opposed(self.heading, other.heading)
  if opposed and not settled and front > FACING and gap < COURTESY * self.radius + self.speed then
    view.confronted = true
  end
  if manners.must_fight_back(self.agent, self.heading, other.agent, other.heading, widths) then
    view.evicted = true
  end
  if (settled and not opposed) or owed > 0 then
    view.held = max(view.held, min(HELD_FRONT * front, 1) * min(HELD_CLOSE * (1 - gap / close), 1))
  end
end

---@return Feeling
local function feel_round(crowd, self)
  local view = {
    stacked = false, overlapping = false, push = ZERO, squeeze = 0, press = 0,
    ceiling = 0, confronted = false, evicted = false, held = 0,
  }
  -- One who is giving up looks further, so as not to lose sight of the settled crowd that is its reason.
  local giving_up = manners.is_giving_up(self.agent) and self.speed > 0
  local reach = self.radius + crowd.radius + (giving_up and sight(crowd) or self.radius + crowd.max_speed)
  for neighbour, offset, distance2 in crowd.Unit:near(self.agent, reach) do
    if distance2 == 0 then
      view.stacked = true
    else
      local other = describe(crowd, neighbour)
      local distance = sqrt(distance2)
      local normal = offset * (1 / distance)
      local gap = distance - (self.radius + other.radius)
      local owed = courtesy(self, other, normal)
      local front = normal:dot(self.heading)
      note_pressure(view, crowd, self, other, normal, gap, owed)
      if front > 0 then
        local widths = offset * (0.5 / self.radius)
        note_blocker(view, crowd, self, other, widths, front, gap, owed)
      end
    end
  end
  return view
end

-- How far to the right a unit should aim, for each step forward, to miss those that it is on course to hit.
local function dodge(crowd, self)
  local reach = self.radius + crowd.radius + sight(crowd)
  local course = self.heading * self.speed
  local sidestep, traffic = 0, 0
  for other, offset, distance2 in crowd.Unit:near(self.agent, reach) do
    local relative = course - other.vel
    local width = self.radius + radius_of(crowd, other)
    -- Both are distances times the relative speed, which spares a root for most neighbours.
    local ahead, miss = relative:dot(offset), relative:cross(offset)
    local berth = BERTH * width
    if ahead > 0 and offset:dot(course) > 0 and miss * miss < berth * berth * relative:length2() then
      local pace = relative:length()
      local nearness = 1 - distance2 * (1 / (reach * reach))
      local swerve = min((berth * pace - abs(miss)) / ahead, 1) * nearness * relative:dot(self.heading)
      local passes_on_right = miss > -DEAD_AHEAD * width * pace
      sidestep = sidestep + (passes_on_right and swerve or -swerve)
      traffic = max(traffic, nearness * nearness * min(pace, self.speed))
    end
  end
  return clamp((SIDESTEP * sidestep + KEEP_RIGHT * traffic) / self.speed, -MOST_TURN, MOST_TURN)
end

-- Everyone who is held up turns right, so a jam becomes a roundabout; but not into a wall, when face to face.
local function way_round(crowd, self, view, near)
  local right = right_of(self.heading)
  if not view.confronted then return right end
  local walled = self.agent.vel:dot(right) < -GOING_LEFT * self.speed
  for i = 1, 2 do walled = walled or (near.normals[i]:dot(right) > FACING and near.gaps[i] < crowd.max_speed) end
  return walled and -right or right
end

local function preferred_step(crowd, self, view, near, stall)
  -- Multiples of the golden angle spread evenly, so units on one point part in different directions.
  if view.stacked then return sk.direction(self.agent.id * GOLDEN_ANGLE) * min(crowd.max_speed, self.radius) end

  -- It yields to its neighbours, and backs out of the two nearest walls if it is too close to them.
  local step = view.push + near.normals[1] * min(near.gaps[1], 0) + near.normals[2] * min(near.gaps[2], 0)
  if self.speed == 0 or view.overlapping then return step end

  local urge, resignation = manners.mood(stall)
  local frozen = urge == 1 and resignation == 0 and self.agent.vel:length() < FROZEN * self.speed
  if frozen and view.held + view.squeeze > 0 then
    return step + sk.direction(2 * math.pi * math.random()) * min(self.speed, SHUFFLE * self.radius)
  end

  -- In a jam there is nothing to see coming, and looking costs the most.
  local turn = stall < JAMMED and dodge(crowd, self) or 0
  local detour = view.held * urge * (1 - resignation)
  local onward = self.heading + right_of(self.heading) * turn
  local course = (onward * (1 - detour) + way_round(crowd, self, view, near) * detour):normalized()
  if self.radius > HALF_SQUARE and resignation == 0 then course = walls.round_corner(near, course, self.agent.vel) end
  return step + course * (self.speed * max(1 - 2 * view.squeeze, 0))
end

-- Calls `limit(normal, room)` for each wall and neighbour that a step of `longest` could bring into contact.
local function each_limit(crowd, self, near, longest, limit)
  for i = 1, #near.gaps do limit(near.normals[i], max(near.gaps[i], 0)) end
  local reach = self.radius + crowd.radius * (1 + SKIN) + longest + max(crowd.max_speed, MAKE_WAY * self.radius)
  for neighbour, offset, distance2 in crowd.Unit:near(self.agent, reach) do
    if distance2 > 0 then
      local other = describe(crowd, neighbour)
      local distance = sqrt(distance2)
      local normal = offset * (1 / distance)
      local gap = max(distance - (self.radius + other.radius), 0)
      -- Half each, shifted by their common drift, so that one who follows may use the room that the other leaves.
      local share = clamp((gap + (self.agent.vel + neighbour.vel):dot(normal)) * 0.5, 0, gap)
      local owed = courtesy(self, other, normal)
      -- One who owes room takes less than its share, and never more.
      if owed > 0 then share = clamp(gap - owed + max(neighbour.vel:dot(normal), 0), 0, share) end
      limit(normal, share)
    end
  end
end

local function move(crowd, me)
  local self = describe(crowd, me)
  local position = placement.position_of(me)
  local field = crowd.radius_field
  if field and not (me[field] > 0 and me[field] <= crowd.radius * (1 + SKIN)) then
    error("steer.avoid: '" .. field .. "' must be above 0 and at most max_radius, not " .. me[field])
  end

  local fresh = manners.has_new_want(me)
  local view = feel_round(crowd, self)
  local stall = (fresh or view.evicted) and 0 or me.avoid_stall
  local near = walls.around(me, crowd.map, self.radius, crowd.max_speed)
  local way_out = walls.way_out(crowd.map, position)
  local escape = way_out and way_out * min(crowd.max_speed, HALF_SQUARE)
  local preferred = escape or preferred_step(crowd, self, view, near, stall)
  local step = preferred:limit(near.speed)
  local longest = step:length()
  if longest > 0 then step = safe_step(step, function(limit) each_limit(crowd, self, near, longest, limit) end) end

  local _, resignation = manners.mood(stall)
  local friction = view.squeeze < AT_EASE and FRICTION * resignation * self.speed or 0
  if not view.overlapping and step:length() < IDLE * crowd.max_speed / 2 + friction then step = ZERO end

  local width = 2 * self.radius
  local arrived = manners.has_as_good_as_arrived(me, stall, NEARLY * min(self.radius, crowd.max_speed))
  local wanted = arrived and 0 or self.speed / width
  local made = vec2(step:dot(self.heading), step:cross(self.heading)) / width
  me.avoid_stall = manners.next_stall(stall, wanted, made, view.ceiling, view.confronted)
  me.avoid_press = view.press
  if fresh or me.vel ~= ZERO then me.avoid_want = me.want end
  me.vel = step
  placement.move_to(me, position + step)
end

---Declares the module that turns each unit's `want` into a `vel` that hits nothing, and moves it.
---@param Unit table
---@param options AvoidOptions
local function avoid(Unit, options)
  local crowd = avoid_options(Unit, options)
  local name = Unit.name
  sk.module("avoid " .. name) {
    each = Unit,
    creates = { [name .. ".avoid_stall"] = "f64", [name .. ".avoid_press"] = "f64", [name .. ".avoid_want"] = "vec2" },
    run = function(me) move(crowd, me) end,
  }
end

return avoid
