-- Behaviours that go to something, or away from it.
local sk = require "skein"
local geometry = require "skein.steer.geometry"
local placement = require "skein.private.host.placement"

local offset_to, position_of = placement.offset_to, placement.position_of
local clamp = geometry.clamp
local min, max = math.min, math.max

local goals = {}

local SLOWING_TICKS = 10
local WANDER_TICKS = 50
local WHIM = 0.5 -- how strongly a whim pulls, beside the present heading
local WHIMS_APART = 7.31 -- between two ids' tracks through the noise, so that their whims are unrelated
local MOST_ACROSS = 0.9 -- of a pursuer's speed, so that some is always left to close in with
local PATH_TICKS_AHEAD = 10
local STRAIGHT, HAIRPIN = 0.95, -0.1 -- cosines of the turn at a point of a path
local CORNER_CUT = 0.25 -- of the shorter of its two sides
local AT_LINK = 0.5 -- half of a map's square

-- The velocity that covers `offset`, slowing evenly over the last `slowing` of it and never overshooting.
local function approach(offset, speed, slowing)
  local distance = offset:length()
  return offset:normalized() * min(speed, distance, slowing > 0 and speed * distance / slowing or speed)
end

-- The offset to where `other` will be by the time that `speed` has covered the way to where it is.
local function ahead_of(me, other, speed)
  local offset = offset_to(me, other)
  return speed > 0 and offset + other.vel * (offset:length() / speed) or offset
end

---@param me Agent
---@param target Vector|Agent
---@param speed number
---@return Vector
function goals.seek(me, target, speed) return offset_to(me, target):normalized() * speed - me.vel end

---@param me Agent
---@param threat Vector|Agent
---@param speed number
---@return Vector
function goals.flee(me, threat, speed) return offset_to(me, threat):normalized() * -speed - me.vel end

---@param me Agent
---@param target Vector|Agent
---@param speed number
---@param slowing number? the distance at which it starts to brake
---@return Vector
function goals.arrive(me, target, speed, slowing)
  return approach(offset_to(me, target), speed, slowing or SLOWING_TICKS * speed) - me.vel
end

---@param me Agent
---@param quarry Agent
---@param speed number
---@return Vector
function goals.pursue(me, quarry, speed)
  local direction = offset_to(me, quarry):normalized()
  -- Match the quarry's motion across the line of sight and close along it with what is left: a collision course.
  local across = (quarry.vel - direction * quarry.vel:dot(direction)):limit(MOST_ACROSS * speed)
  local closing = math.sqrt(max(speed * speed - across:length2(), 0))
  return across + direction * closing - me.vel
end

---@param me Agent
---@param hunter Agent
---@param speed number
---@return Vector
function goals.evade(me, hunter, speed)
  -- Timed by both speeds, so that the hunter is never imagined to have passed already.
  return ahead_of(me, hunter, speed + hunter.vel:length()):normalized() * -speed - me.vel
end

---@param me Agent
---@param speed number
---@param ticks number? about how long it keeps to one whim
---@return Vector
function goals.wander(me, speed, ticks)
  local moment = sk.tick() / (ticks or WANDER_TICKS)
  local whim = geometry.per_axis(me.vel, function(_, axis)
    return sk.noise(sk.vec2(moment, me.id * WHIMS_APART), axis)
  end)
  return (me.vel:normalized() + whim * WHIM):normalized() * speed - me.vel
end

-- The step from a point of a path to the next. A link is not walked, so it counts as its first point alone.
local function span_of(path, links, i) return (path[i + 1] - path[i]) * (links and links[i] and 0 or 1) end

-- The segment of `path` that is nearest to `point`, and how far along it the nearest place is. Where a link leads to
-- the last point, that point is a segment too.
local function nearest_on(path, links, point)
  local nearest, along, least = 1, 0, math.huge
  for i = 1, #path - 1 do
    local start, span = path[i], span_of(path, links, i)
    local length = span:length()
    local part = length > 0 and clamp((point - start):dot(span) / length, 0, length) or 0
    local miss2 = (start + span:normalized() * part - point):length2()
    if miss2 < least then nearest, along, least = i, part, miss2 end
  end
  if links and links[#path - 1] and (path[#path] - point):length2() < least then return #path, 0 end
  return nearest, along
end

-- How far past a corner an agent may aim. The path may be going round a wall, so it cuts only a little off the shorter
-- side, and next to nothing off a hairpin.
local function past_corner(before, after)
  local turn = before:normalized():dot(after:normalized())
  if turn > STRAIGHT or before:length2() == 0 then return math.huge end
  return turn < HAIRPIN and 0 or CORNER_CUT * min(before:length(), after:length())
end

---@param me Agent
---@param path Vector[] a circuit, if it ends where it begins
---@param speed number
---@param ahead number? how far along the path it aims
---@param links table<integer, Agent>? as a map's `path` gives them
---@return Vector
---@return Vector? exit where a link leads, if it is at the start of one
function goals.follow_path(me, path, speed, ahead, links)
  local count = #path
  if count == 0 then return -me.vel end
  ahead = ahead or PATH_TICKS_AHEAD * speed
  local here = position_of(me)
  local circuit = count > 2 and path[1] == path[count]

  -- The aim is `along` from the start of segment `i`. It moves on a segment at a time, once round at most.
  local i, along = nearest_on(path, links, here)
  local least = along + min(speed, ahead) -- It always aims a step on, or it would stop at a corner.
  along = along + ahead
  for _ = 2, i < count and count or 1 do
    if links and links[i] then
      local to_link = path[i] - here
      return to_link:limit(speed) - me.vel, to_link:length() < AT_LINK and path[i + 1] or nil
    end
    local span = path[i + 1] - path[i]
    if along < span:length() then
      local aim = path[i] + span:normalized() * along
      return (aim - here):normalized() * speed - me.vel
    end
    along, least = along - span:length(), least - span:length()
    i = i + 1
    if i == count then
      if not circuit then break end
      i = 1
    end
    along = min(along, max(past_corner(span, path[i + 1] - path[i]), least))
  end
  return approach(path[count] - here, speed, ahead) - me.vel
end

---@param me Agent
---@param leader Agent
---@param speed number
---@param distance number how far behind it keeps
---@return Vector
function goals.follow_leader(me, leader, speed, distance)
  local offset = offset_to(me, leader)
  local forward = (leader.vel:length2() > 0 and leader.vel or offset):normalized()
  local lead = -offset:dot(forward)
  local aside = -offset - forward * lead
  local in_its_way = lead > 0 and lead < 2 * distance and aside:length() < distance
  if in_its_way then return geometry.sideways(aside, forward) * speed - me.vel end

  local to_place = offset - forward * distance
  return (leader.vel + approach(to_place, speed, SLOWING_TICKS * speed)):limit(speed) - me.vel
end

return goals
