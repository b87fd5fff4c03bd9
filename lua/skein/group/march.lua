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
  local to, at = centre + left, centre
  for _ = 1, math.ceil(length * 2) do
    local way = map:toward(at, to)
    if not way then return nil end
    at = at + way * (length / math.ceil(length * 2))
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

---@param leader Agent
---@param to Vector
---@param options table?
---@return boolean  false if it was halted, nobody is left, or there is no way
return function(leader, to, options)
  options = options or {}
  placement.check_options("group.march", options, OPTIONS)
  if placement.dimensions_of(to) ~= 2 then placement.fail("group.march needs a leader and then a vec2") end
  local ranks = formation.new { shape = options.shape, spacing = options.spacing, width = options.width }
  local every, map = options.every or 10, options.map
  if every < 1 or every % 1 ~= 0 then placement.fail("'every' of group.march is a whole number of ticks from 1") end
  local tickets, places, waited, centre, facing, arrived = {}, {}, 0, nil, sk.vec2(1, 0), false
  local function call_off()
    for _, ticket in ipairs(tickets) do ticket:cancel() end
    tickets = {}
  end
  sk.defer(call_off)

  while not (options.halt and options.halt()) do
    local units = roster.at_hand(leader)
    if #units > 0 then
      local length = slowest(units, options.speed or "speed") * every
      centre = centre or centre_of(units)
      if map and not is_open(map, centre) then centre = placement.position_of(units[1]) end
      local slack = arrived and ranks.spacing / 2 or length + ranks.spacing
      local behind = waited < PATIENCE and lag(units, places) > slack
      if arrived and not behind then return true end
      waited = behind and waited + 1 or 0
      if not behind then
        local left = placement.offset_to(units[1], to) - placement.offset_to(units[1], centre)
        local next_centre, way = stride(centre, left, length, map)
        if not next_centre then break end
        centre, arrived = next_centre, left:length() <= length
        if way:length2() > 0 then facing = way end
      end
      places = ranks:places(units, centre, facing)
      call_off()
      for i, unit in ipairs(units) do
        if map and not is_open(map, places[unit]) then places[unit] = centre end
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
