-- Moves a group in formation: its centre goes a stride at a time, and each member is sent to its slot around it.
local formation = require "skein.group.formation"
local placement = require "skein.private.host.placement"
local roster = require "skein.group.roster"
local sk = require "skein"

local OPTIONS = {
  shape = "string", spacing = "number", width = "number",
  order = "string", speed = "string|number", every = "number", map = "table", halt = "function",
  radius = "string|number",
}
local REPLACE = { replace = true }
-- One who is stuck holds the rest up for only so many strides.
local PATIENCE = 8
-- At the end, the march fails if for this many nobody has got any nearer.
local LAST_PATIENCE = 64
-- Of a stride: a unit that has gone less is not getting on.
local STUCK = 0.25
-- In squares: one who stands no further than this from where it was sent has not caught on a corner.
local NEAR = 1
local DEFAULT_STRIDE_TICKS = 10
-- On a map, a stride asks the way this often in each square, so that it cuts no corner.
local ASKS_A_SQUARE = 2

---@class Leg  Where a unit was sent.
---@field from Vector
---@field to Vector
---@field is_led boolean    round a wall
---@field is_short boolean  only to the next square

---@class March
---@field map table?
---@field body { radius: number }  as the map's calls take it
---@field centre Vector?   nil until somebody is at hand
---@field facing Vector
---@field arrived boolean  the centre has; the units may not have yet
---@field waited integer   strides, for stragglers
---@field legs table<Agent, Leg>           at the last stride
---@field least_left table<Agent, number>  of each one's way to its last slot

local function centre_of(units)
  local sum = sk.vec2(0, 0)
  for _, unit in ipairs(units) do sum = sum + placement.offset_to(units[1], unit) end
  return placement.position_of(units[1]) + sum / #units
end

local function slowest(units, speed)
  if type(speed) == "number" then return speed end
  local least = math.huge
  for _, unit in ipairs(units) do least = math.min(least, unit[speed]) end
  return least
end

local function widest(units, radius)
  if type(radius) ~= "string" then return radius or 0 end
  local most = 0
  for _, unit in ipairs(units) do most = math.max(most, unit[radius]) end
  return most
end

---The next centre, the way that it last went, and whether that is the end; nil if the map has no way.
---@param march March
local function stride(march, left, length)
  local map, centre = march.map, march.centre
  local to = centre + left
  if left:length() <= length and (not map or map:sees(centre, to)) then return to, left, true end
  if not map then return centre + left:limit(length), left, false end

  local at, from = centre, centre
  local steps = math.ceil(length * ASKS_A_SQUARE)
  for _ = 1, steps do
    local way, exit = map:toward(at, to, march.body)
    if not way then return nil end
    if not exit and way:length2() == 0 then return to, to - from, true end -- It is as near as the widest can get.
    at = exit or at + way * (length / steps)
    from = exit or from
  end
  return at, at - from, false
end

---The middle of a group may be in a wall, or in a yard with no way out. It then starts again from one of the units.
---@param march March
local function find_footing(march, units, to)
  if march.map:toward(march.centre, to, march.body) then return end
  march.arrived = false
  for _, unit in ipairs(units) do
    march.centre = placement.position_of(unit)
    if march.map:toward(unit, to, march.body) then return end
  end
end

local function is_clear(map, point, margin)
  for corner = 0, 3 do
    local square = map:at(point + sk.vec2(corner % 2 == 0 and margin or -margin, corner < 2 and margin or -margin))
    if not square or square.blocked then return false end
  end
  return true
end

---A slot that is in a wall, or behind one, is drawn in toward the centre. One that is too near a wall to stand on moves
---to the middle of its square.
---@param march March
local function fit(march, slot, spacing)
  local map, centre = march.map, march.centre
  local margin = math.max(march.body.radius, math.min(spacing, 1) / 2)
  for quarters = 4, 1, -1 do
    local point = quarters == 4 and slot or centre + (slot - centre) * (quarters / 4)
    if map:sees(centre, point) then
      if is_clear(map, point, margin) then return point end
      local middles = map:path(point, point, march.body)
      if middles then return middles[1] end
    end
  end
  return centre
end

---How far a unit has to walk; math.huge if it has no way.
local function way_length(map, unit, place)
  if not map or map:sees(unit, place) then return placement.offset_to(unit, place):length() end
  local _, distance = map:path(unit, place)
  return distance or math.huge
end

---How far the furthest is from its slot, as the crow flies.
local function lag(units, places)
  local furthest = 0
  for _, unit in ipairs(units) do
    if places[unit] then furthest = math.max(furthest, placement.offset_to(unit, places[unit]):length()) end
  end
  return furthest
end

---The furthest that a unit can see of the first `most` points of its way.
---@param march March
local function point_ahead(march, unit, slot, most)
  local points, _, links = march.map:path(unit, slot, { radius = march.body.radius, nearest = true })
  local stop = slot
  for i = 1, math.min(points and #points or 0, most) do
    if not march.map:sees(unit, points[i]) then break end
    if links and links[i] then return slot end -- Only the unit's own order can take a link.
    stop = points[i]
  end
  return stop
end

---Where to send a unit. Its order may know no better than to walk straight, so one who is stuck with a wall before its
---slot is led there. One who is stuck although it sees where it was sent may have caught on a corner, and is sent to
---the next square. Its order may take that for near enough, so it is never sent there twice running.
---@param march March
local function next_stop(march, unit, slot, length)
  local map, last = march.map, march.legs[unit]
  local is_stuck = last ~= nil and placement.offset_to(unit, last.from):length() < STUCK * length
  local leg = { from = placement.position_of(unit), to = slot, is_led = false, is_short = false }
  if last then
    leg.is_led = (last.is_led or is_stuck) and not map:sees(unit, slot)
    leg.is_short = is_stuck and not last.is_short and placement.offset_to(unit, last.to):length() > NEAR
      and map:sees(unit, last.to)
  end
  if leg.is_led or leg.is_short then leg.to = point_ahead(march, unit, slot, leg.is_short and 2 or math.huge) end
  march.legs[unit] = leg
  return leg.to
end

---Once the centre is at the end, waits for as long as anyone is getting nearer. Slots may be too close for all to stand
---on them, so it is enough if all have come to rest round the centre.
---@param march March
---@return "marching"|"there"|"no way"
local function close_up(march, units, places, length, spacing)
  local map, furthest, is_anyone_out = march.map, 0, false
  march.waited = march.waited + 1
  for _, unit in ipairs(units) do
    local left = way_length(map, unit, places[unit] or march.centre)
    furthest = math.max(furthest, left)
    if left < (march.least_left[unit] or math.huge) - STUCK * length then
      march.least_left[unit], march.waited = left, 0
    end
    is_anyone_out = is_anyone_out or left > spacing * (1 + math.sqrt(#units))
    is_anyone_out = is_anyone_out or (map ~= nil and not map:sees(unit, march.centre) and left > spacing)
  end
  if furthest <= spacing / 2 then return "there" end
  if is_anyone_out then return march.waited > LAST_PATIENCE and "no way" or "marching" end
  return march.waited > PATIENCE and "there" or "marching"
end

---Moves the centre on by a stride, unless there are stragglers to wait for.
---@param march March
---@param places table<Agent, Vector>  the units' slots
---@param length number  of a stride
---@return "marching"|"there"|"no way"
local function advance(march, units, places, to, length, spacing)
  march.centre = march.centre or centre_of(units)
  if march.map then find_footing(march, units, to) end
  if march.arrived then return close_up(march, units, places, length, spacing) end

  if march.waited < PATIENCE and lag(units, places) > length + spacing then
    march.waited = march.waited + 1
    return "marching"
  end
  march.waited = 0

  -- Both offsets start from a unit, so that they go the short way round a wrapped space.
  local left = placement.offset_to(units[1], to) - placement.offset_to(units[1], march.centre)
  local centre, way, arrived = stride(march, left, length)
  if not centre then return "no way" end
  march.centre, march.arrived = centre, arrived
  if way:length2() > 0 then march.facing = way end
  return "marching"
end

---@param leader Agent
---@param to Vector
---@param options table?
---@return boolean  false if it was halted, nobody is left, or not all can get there
return function(leader, to, options)
  options = options or {}
  placement.check_options("group.march", options, OPTIONS)
  if placement.dimensions_of(to) ~= 2 then placement.fail("group.march needs a leader and then a vec2") end
  local ranks = formation.new { shape = options.shape, spacing = options.spacing, width = options.width }
  local every = options.every or DEFAULT_STRIDE_TICKS
  local map = options.map
  if every < 1 or every % 1 ~= 0 then placement.fail("'every' of group.march is a whole number of ticks from 1") end

  local tickets = {}
  local function call_off()
    for _, ticket in ipairs(tickets) do ticket:cancel() end
    tickets = {}
  end
  sk.defer(call_off)

  local march = {
    map = map, body = { radius = 0 }, facing = sk.vec2(1, 0), arrived = false, waited = 0,
    legs = {}, least_left = {},
  }
  local places = {}
  while not (options.halt and options.halt()) do
    local units = roster.at_hand(leader)
    if #units > 0 then
      local length = slowest(units, options.speed or "speed") * every
      march.body.radius = widest(units, options.radius)
      local progress = advance(march, units, places, to, length, ranks.spacing)
      if progress == "there" then return true end
      if progress == "no way" then break end

      places = ranks:places(units, march.centre, march.facing)
      call_off()
      for i, unit in ipairs(units) do
        if map then places[unit] = fit(march, places[unit], ranks.spacing) end
        local stop = map and next_stop(march, unit, places[unit], length) or places[unit]
        tickets[i] = sk.order(unit, options.order or "move", stop, REPLACE)
      end
    elseif not roster.has_members(leader) then
      break
    end
    sk.wait(every)
  end
  call_off()
  return false
end
