-- Moves a group in formation: its centre goes a stride at a time, and each member is sent to its slot around it.
local formation = require "skein.group.formation"
local placement = require "skein.private.host.placement"
local roster = require "skein.group.roster"
local sk = require "skein"

local OPTIONS = {
  shape = "string", spacing = "number", width = "number",
  order = "string", speed = "string|number", every = "number", map = "table", halt = "function",
}
local REPLACE = { replace = true }
-- One who is stuck holds the rest up for only so many strides.
local PATIENCE = 8
local DEFAULT_STRIDE_TICKS = 10
-- On a map, a stride asks the way this often in each square, so that it cuts no corner.
local ASKS_A_SQUARE = 2

---@class March
---@field centre Vector?   nil until somebody is at hand
---@field facing Vector
---@field arrived boolean  the centre has; the units may not have yet
---@field waited integer   strides, for stragglers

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

---The next centre, and the way that it went; nil if the map has no way.
local function stride(centre, left, length, map)
  if left:length() <= length then return centre + left, left end
  if not map then return centre + left:limit(length), left end

  local to = centre + left
  local at = centre
  local steps = math.ceil(length * ASKS_A_SQUARE)
  for _ = 1, steps do
    local way = map:toward(at, to)
    if not way then return nil end
    at = at + way * (length / steps)
  end
  return at, at - centre
end

local function is_open(map, point)
  local square = map:at(point)
  return square ~= nil and not square.blocked
end

---How far the furthest is from where it was last sent.
local function lag(units, places)
  local furthest = 0
  for _, unit in ipairs(units) do
    if places[unit] then furthest = math.max(furthest, placement.offset_to(unit, places[unit]):length()) end
  end
  return furthest
end

---Moves the centre on by a stride, unless there are stragglers to wait for.
---@param march March
---@param places table<Agent, Vector>  where the units were last sent
---@param length number  of a stride
---@return "marching"|"there"|"no way"
local function advance(march, units, places, to, length, spacing, map)
  march.centre = march.centre or centre_of(units)
  if map and not is_open(map, march.centre) then march.centre = placement.position_of(units[1]) end

  local slack = march.arrived and spacing / 2 or length + spacing
  if march.waited < PATIENCE and lag(units, places) > slack then
    march.waited = march.waited + 1
    return "marching"
  end
  if march.arrived then return "there" end
  march.waited = 0

  -- Both offsets start from a unit, so that they go the short way round a wrapped space.
  local left = placement.offset_to(units[1], to) - placement.offset_to(units[1], march.centre)
  local centre, way = stride(march.centre, left, length, map)
  if not centre then return "no way" end
  march.centre = centre
  march.arrived = left:length() <= length
  if way:length2() > 0 then march.facing = way end
  return "marching"
end

---@param leader Agent
---@param to Vector
---@param options table?
---@return boolean  false if it was halted, nobody is left, or there is no way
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

  local march = { facing = sk.vec2(1, 0), arrived = false, waited = 0 }
  local places = {}
  while not (options.halt and options.halt()) do
    local units = roster.at_hand(leader)
    if #units > 0 then
      local length = slowest(units, options.speed or "speed") * every
      local progress = advance(march, units, places, to, length, ranks.spacing, map)
      if progress == "there" then return true end
      if progress == "no way" then break end

      places = ranks:places(units, march.centre, march.facing)
      call_off()
      for i, unit in ipairs(units) do
        if map and not is_open(map, places[unit]) then places[unit] = march.centre end
        tickets[i] = sk.order(unit, options.order or "move", places[unit], REPLACE)
      end
    elseif not roster.has_members(leader) then
      break
    end
    sk.wait(every)
  end
  call_off()
  return false
end
