-- What a unit makes of one neighbour that is within two steps of touching it.
local sk = require "skein"
local bearings = require "skein.steer.bearings"
local geometry = require "skein.steer.geometry"
local manners = require "skein.steer.manners"

local clamp = geometry.clamp
local min, max = math.min, math.max
local GOING, SETTLED, GATHERED = manners.GOING, manners.SETTLED, manners.GATHERED

local ZERO = sk.vec2(0, 0)
local SKIN = 1e-6 -- of a radius, added so that rounding never makes an overlap
local COURTESY = 0.2 -- of a radius: the room left for one who has the right of way
local SLACK = 0.4 -- the same, left by one who is pushed off its way, so that a file cannot wedge at a bend
local SLACK_LEFT = 0.75 -- of that, which its pusher does not step into
local TOUCHING = 0.6 -- of a radius: the gap within which one unit stands by another
local YIELD = 0.5 -- of an intrusion, given up in a tick
local LEAST_PUSH = 0.01 -- of max_speed: any less does not move one who is at ease
local FACING = 0.5 -- the cosine within which something lies squarely in a direction
local IN_LANE = 0.7 -- the same, for one who must not turn back yet in a passage
local HELD_FRONT, HELD_CLOSE = 2, 1.5 -- how soon one who is more in front, and closer, holds a unit up fully
local HELD_IN_QUEUE = 0.35 -- the most that one does who goes the same way, between walls
local ON_PLACE = 1.5 -- the radii within which a unit is on top of its place
local OTHER_PLACE = 0.9 -- the widths between two places that are not the same one

local contacts = {}

---@class Contact
---@field other Agent
---@field order integer   of its kind against the unit's own: negative if that moves first
---@field offset Vector
---@field normal Vector   toward it, or zero if it is on the very same point
---@field width number    between their centres, at a touch
---@field gap number
---@field lesser number   of the two radii

---@class View  What a unit learns from its neighbours.
---@field limits Limits
---@field sidestep number     toward the right, to miss those that it is on course to hit
---@field traffic number
---@field company integer     how many it is in contact with
---@field confined number     above 0 if the crowd that it is in touches a wall
---@field stacked boolean     someone is on its very point
---@field overlapping boolean
---@field push Vector         the step by which it would give the room that it owes
---@field squeeze number      the worst intrusion, as a part of that room
---@field relief Vector       the step by which it would free those whom it pushes
---@field held number         how much those ahead hold it up, from 0 to 1
---@field hindered boolean    someone is close ahead
---@field contested boolean   its claim may still be needed
---@field confronted boolean  it is face to face with someone
---@field queueing boolean    it is behind one who goes its way
---@field leader_rank number  the highest of those
---@field supported boolean   it is behind one who has come to rest at its own place
---@field shut_out boolean    it is, but there is a wall between it and that place
---@field rumour Vector       the offset to a place ahead that others are gathering round, or zero
---@field pusher_rank number  the highest of those in whose way it stands, or 0
---@field needed number       how far it must move for the most pressing of those to take its step
---@field away Vector         the direction from that one
---@field pusher_aim Vector
---@field pusher_pace number

---@return View
function contacts.empty_view()
  return {
    sidestep = 0, traffic = 0,
    company = 0, confined = 0, stacked = false, overlapping = false, push = ZERO, squeeze = 0, relief = ZERO,
    held = 0, hindered = false, contested = false, confronted = false,
    queueing = false, leader_rank = 0, supported = false, shut_out = false, rumour = ZERO,
    pusher_rank = 0, needed = -math.huge, away = ZERO, pusher_aim = ZERO, pusher_pace = 0,
  }
end

---@param crowd Crowd
---@return number
function contacts.widest(crowd) return crowd.radius * (1 + SKIN) * (1 + SKIN) end

---With its skin.
---@param crowd Crowd
---@param unit Agent
---@return number
function contacts.radius_of(crowd, unit)
  return (crowd.radius_field and unit[crowd.radius_field] or crowd.radius) * (1 + SKIN)
end

---@param crowd Crowd
---@param self Walker
---@param kind integer
---@param other Agent
---@param offset Vector
---@return Contact
function contacts.of(crowd, self, kind, other, offset)
  local distance, radius = offset:length(), contacts.radius_of(crowd, other)
  return {
    other = other, order = kind - self.kind, offset = offset, normal = offset * (distance > 0 and 1 / distance or 0),
    width = self.radius + radius, gap = distance - (self.radius + radius), lesser = min(self.radius, radius),
  }
end

---How far a unit may step toward another, whatever that one does. It is half of the gap, shifted by their common drift,
---so that one who follows may use the room that the other leaves. One of another kind stands still while this kind
---moves.
---@param self Walker
---@param contact Contact
---@return number
function contacts.share(self, contact)
  local gap = max(contact.gap, 0)
  if contact.order ~= 0 then return gap end
  return clamp((gap + (self.agent.vel + contact.other.vel):dot(contact.normal)) * 0.5, 0, gap)
end

-- Fellows are bound for one place, and one who is at rest there does not make way for another who is further from it.
-- Says whether that holds for the unit itself.
local function note_fellow(view, self, contact, is_ahead)
  local other, mine = contact.other, self.bearings
  local its_place, its_state, its_proof = other.avoid_place, other.avoid_state, other.avoid_proof
  local same_place = OTHER_PLACE * contact.width
  local between_places = contact.offset + its_place - mine.place
  local fellows = bearings.is_sure(its_proof) and between_places:length2() < same_place * same_place
  local is_nearer = its_place:length2() < mine.place:length2()
  if is_ahead and contact.gap < TOUCHING * self.radius then
    local stays = its_state >= SETTLED or (its_state ~= GOING and mine.returns > 0)
    if fellows then view.queueing = true end
    if stays and is_nearer and (fellows or bearings.is_weary(mine.returns)) then view.supported = true end
  end
  if self.state < SETTLED then return false end

  local is_circling = bearings.is_suspected(its_proof) and other.avoid_rank == 1 and self.state == GATHERED
  local is_joining = fellows or (bearings.is_sure(its_proof) and bearings.is_weary(other.avoid_returns))
  return is_circling or (is_joining and not is_nearer and other.avoid_rank <= 1)
end

local function note_rumour(view, self, contact)
  local other = contact.other
  if other.avoid_state == GATHERED or bearings.is_suspected(other.avoid_proof) then
    local its_place = contact.offset + other.avoid_place
    if self.heading:dot(its_place) > FACING * its_place:length() then view.rumour = its_place end
  end
end

---Notes one in whose way the unit stands.
---@param view View
---@param rank number that it passes on, or 0
---@param away Vector
---@param needed number
---@param aim Vector
---@param pace number
function contacts.note_pusher(view, rank, away, needed, aim, pace)
  view.pusher_rank = max(view.pusher_rank, rank)
  if needed > view.needed then view.needed, view.away, view.pusher_aim, view.pusher_pace = needed, away, aim, pace end
end

-- A higher rank moves a unit, and so does one who is being moved by the same pusher.
local function note_push(view, crowd, self, contact, pressing, room)
  local other, rank = contact.other, self.agent.avoid_rank
  local is_going = self.state == GOING
  local needed = other.avoid_pace * pressing + (is_going and SLACK * contact.lesser or room) - contact.gap
  local in_its_way = needed > (is_going and 0 or LEAST_PUSH * crowd.max_speed)
    or (pressing > IN_LANE and is_going and self.walled)
  local outranks = other.avoid_rank > rank
  if in_its_way and (outranks or (other.avoid_rank == rank and not manners.is_own(rank))) then
    local passed_on = outranks and other.avoid_rank or 0
    contacts.note_pusher(view, passed_on, -contact.normal, needed, other.avoid_aim, other.avoid_pace)
  end
end

-- One who cannot make way may be wedged by the very unit that pushes it, which then backs off.
local function note_pushed(view, contact, pressing, room)
  local wedged = pressing > 0 and max(contact.other.avoid_pace * pressing + room / 2 - contact.gap, 0) or 0
  local cramped = manners.is_cramped(contact.other) and max(SLACK * contact.lesser - contact.gap, 0) or 0
  view.relief = view.relief - contact.normal * (wedged + YIELD * cramped)
end

-- Notes an intrusion on the room that the unit owes, or a true overlap.
local function note_intrusion(view, self, contact, owed)
  local overlapping = contact.gap < -2 * SKIN * contact.width
  -- A true overlap, however slight, must give a step that is not taken for standing still.
  view.push = view.push - contact.normal * (YIELD * (owed - contact.gap) + (overlapping and 2 * self.idle or 0))
  view.squeeze = max(view.squeeze, (owed - contact.gap) / max(owed, COURTESY * self.radius / 2))
  view.overlapping = view.overlapping or overlapping
  view.stacked = view.stacked or contact.normal == ZERO
end

-- Notes one who is close in front.
local function note_blocker(view, crowd, self, contact, front, gives_way)
  local me, other = self.agent, contact.other
  local alike = self.heading:dot(other.avoid_aim)
  view.hindered = true
  if alike <= FACING or (self.walled and other.avoid_rank > 1) then view.contested = true end
  if alike > 0 and gives_way then
    view.queueing = true
    view.leader_rank = max(view.leader_rank, other.avoid_rank)
  end
  if alike < -FACING and front > FACING and contact.gap < COURTESY * self.radius + self.speed then
    view.confronted = true
  end

  -- Between walls a queue has little way round, and would pile up against one of them.
  local must_queue = alike > FACING and me.avoid_confined > 0
  local stays = (gives_way and other.avoid_rank >= me.avoid_rank) or manners.is_pinned(other)
  -- One who is on top of its place must not go round, or it would circle that for ever.
  local mine, on_place = self.bearings, ON_PLACE * self.radius
  local is_on_place = bearings.is_sure(mine.proof) and mine.place:length2() < on_place * on_place
  if stays or (other.avoid_state >= SETTLED and me.avoid_claim == 0 and not is_on_place) then
    local closeness = 1 - contact.gap * (1 / (self.radius + crowd.max_speed))
    local held = min(HELD_FRONT * front, 1) * min(HELD_CLOSE * closeness, 1)
    view.held = max(view.held, must_queue and HELD_IN_QUEUE * held or held)
  end
end

---@param view View
---@param crowd Crowd
---@param self Walker
---@param contact Contact
---@return Vector normal
---@return number room how far the unit may step that way
function contacts.note(view, crowd, self, contact)
  local me, other, normal, gap = self.agent, contact.other, contact.normal, contact.gap
  local front = normal:dot(self.heading)
  local stands_firm = false
  view.company = view.company + 1
  view.confined = max(view.confined, other.avoid_confined - 1)
  if bearings.is_sure(self.bearings.proof) then
    stands_firm = note_fellow(view, self, contact, front > 0)
  elseif front > 0 and gap < self.radius then
    note_rumour(view, self, contact)
  end

  local is_older = contact.order < 0 or (contact.order == 0 and other.id < me.id)
  local gives_way = manners.gives_way(me, other, normal, is_older) and not stands_firm
  local is_pushed = not gives_way and not manners.is_own(other.avoid_rank) and normal:dot(me.avoid_aim) > 0
  local room = min(COURTESY * contact.lesser, other.avoid_pace)
  local owed = gives_way and self.state == GOING and room or 0
  local pressing = -normal:dot(other.avoid_aim)
  if pressing > 0 and not stands_firm then note_push(view, crowd, self, contact, pressing, room) end
  if is_pushed then note_pushed(view, contact, pressing, room) end
  if gap < owed then note_intrusion(view, self, contact, owed) end
  if front > 0 and gap < self.radius + crowd.max_speed then
    note_blocker(view, crowd, self, contact, front, gives_way)
  end

  -- One who leaves room takes less than its share, and never more.
  local left = gives_way and room or 0
  if is_pushed and other.avoid_state == GOING then left = SLACK_LEFT * SLACK * contact.lesser end
  return normal, clamp(max(gap, 0) - left + max(other.vel:dot(normal), 0), 0, contacts.share(self, contact))
end

return contacts
