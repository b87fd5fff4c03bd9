-- A unit's one look round in a tick. Units of a kind act all at once, so each sees the others as the module began.
-- Its sums go in the order of `near`, which depends only on positions and ids, and ids settle every tie.
--
-- Agents that run together walk all their candidates together, so whatever is done in that walk is done for few lanes
-- at a time. The walk therefore only picks out those in contact, and contacts.lua then goes through those with every
-- lane busy. The lists here are of a fixed size, and functions recurse in place of looping, so that all is kept in
-- registers.
local sk = require "skein"
local contacts = require "skein.steer.contacts"
local placement = require "skein.private.host.placement"

local abs, min, max, huge = math.abs, math.min, math.max, math.huge

local ZERO = sk.vec2(0, 0)
local KEPT = 6 -- the length of each list
local FEEL = 0.6 -- of a radius: the least gap, beyond a step, within which a neighbour is in contact
local LOOK_RADII, LOOK_STEPS = 4, 6 -- a unit looks ahead by the greater of these
local BERTH = 1.1 -- widths between centres, in passing
local DEAD_AHEAD = 0.05 -- of a width: within this, both pass on the right

local survey = {}

---@class Limits  How far a unit may step toward each that it could touch.
---@field normals Vector[]
---@field rooms number[]
---@field count integer  if it is more than the lists hold, the rest must be asked for again

local function fill(list, value, place)
  if place > KEPT then return list end
  list[place] = value
  return fill(list, value, place + 1)
end

-- Puts a value first. The last is lost.
local function push(list, value, place)
  if place > KEPT then return end
  local displaced = list[place]
  list[place] = value
  push(list, displaced, place + 1)
end

local function drop_first(list, place)
  if place == KEPT then return end
  list[place] = list[place + 1]
  drop_first(list, place + 1)
end

-- Notes how far to the right a unit should aim, to miss one that it is on course to hit.
local function note_course(view, self, other, offset, width, nearness)
  local relative = self.heading * self.speed - other.vel
  -- Both are distances times the relative speed, which spares a root for most neighbours.
  local ahead, miss = relative:dot(offset), relative:cross(offset)
  local berth = BERTH * width
  if ahead > 0 and miss * miss < berth * berth * relative:length2() then
    local pace = relative:length()
    local swerve = min((berth * pace - abs(miss)) / ahead, 1) * nearness * relative:dot(self.heading)
    local passes_on_right = miss > -DEAD_AHEAD * width * pace
    view.sidestep = view.sidestep + (passes_on_right and swerve or -swerve)
    view.traffic = max(view.traffic, nearness * nearness * min(pace, self.speed))
  end
end

local function look_ahead(view, crowd, self, Other)
  local reach = self.radius + crowd.radius + max(LOOK_RADII * crowd.radius, LOOK_STEPS * crowd.max_speed)
  local fading = 1 / (reach * reach)
  for other, offset, distance2 in Other:near(self.agent, reach) do
    if offset:dot(self.heading) > 0 then
      note_course(view, self, other, offset, self.radius + contacts.radius_of(crowd, other), 1 - distance2 * fading)
    end
  end
end

local function each_kind(crowd, visit, kind)
  if kind > #crowd.kinds then return end
  visit(kind, crowd.kinds[kind])
  each_kind(crowd, visit, kind + 1)
end

-- Takes those in contact a handful at a time. Nearly always one handful is all.
---@return Limits
local function feel_round(view, crowd, self)
  local me = self.agent
  local range = self.radius + crowd.max_speed + max(crowd.max_speed, FEEL * self.radius)
  local limits = { normals = fill({}, ZERO, 1), rooms = fill({}, huge, 1), count = 0 }
  local done = 0
  repeat
    local handful, count = fill({}, me, 1), 0
    each_kind(crowd, function(_, Other)
      for other, _, distance2 in Other:near(me, range + contacts.widest(crowd)) do
        local reach = range + contacts.radius_of(crowd, other)
        if distance2 < reach * reach then
          count = count + 1
          if count <= done + KEPT then push(handful, other, 1) end
        end
      end
    end, 1)

    for _ = done + 1, min(count, done + KEPT) do
      local other, kind = handful[1], 1
      each_kind(crowd, function(place, Other)
        if placement.is_of(other, Other) then kind = place end
      end, 2)
      local contact = contacts.of(crowd, self, kind, other, placement.offset_to(me, other))
      local normal, room = contacts.note(view, crowd, self, contact)
      drop_first(handful, 1)
      if room < crowd.max_speed then
        push(limits.normals, normal, 1)
        push(limits.rooms, room, 1)
        limits.count = limits.count + 1
      end
    end
    done = done + KEPT
  until count <= done
  return limits
end

---@param crowd Crowd
---@param self Walker
---@param looks_ahead boolean whether to look beyond those that it could touch
---@return View
function survey.take(crowd, self, looks_ahead)
  local view = contacts.empty_view()
  view.limits = feel_round(view, crowd, self)
  if looks_ahead then each_kind(crowd, function(_, Other) look_ahead(view, crowd, self, Other) end, 1) end
  return view
end

local function each_kept(limits, limit, place)
  if place > KEPT then return end
  limit(limits.normals[place], limits.rooms[place])
  each_kept(limits, limit, place + 1)
end

-- Asks afresh for everyone of a kind whom a step of `longest` could bring into contact.
local function each_share(crowd, self, kind, longest, limit)
  local reach = self.radius + contacts.widest(crowd) + longest + crowd.max_speed
  for other, offset in crowd.kinds[kind]:near(self.agent, reach) do
    local contact = contacts.of(crowd, self, kind, other, offset)
    limit(contact.normal, contacts.share(self, contact))
  end
end

---Calls `limit(normal, room)` for everyone whom a step of `longest` could bring into contact.
---@param crowd Crowd
---@param self Walker
---@param view View? nil if it has not looked round
---@param longest number
---@param limit fun(normal: Vector, room: number)
function survey.each_limit(crowd, self, view, longest, limit)
  if view then each_kept(view.limits, limit, 1) end
  if view and view.limits.count <= KEPT then return end
  each_kind(crowd, function(kind) each_share(crowd, self, kind, longest, limit) end, 1)
end

return survey
