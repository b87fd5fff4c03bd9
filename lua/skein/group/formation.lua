-- Slots in ranks, from the front and the middle outwards, so that the last slot is the one that is least missed.
--
-- The first call sorts the units from front to back, cuts that list into ranks, and pairs each rank with its slots from
-- side to side. Lua's sort is not stable, so every sort here settles ties by a number that no two entries share.
local placement = require "skein.private.host.placement"
local sk = require "skein"

local M = {}

M.OPTIONS = { shape = "string", spacing = "number", width = "number" }

---@type table<string, fun(count: integer): integer>  the widest rank, unless given
local WIDTHS = {
  line = function(count) return count end,
  column = function() return 1 end,
  wedge = function() return math.huge end,
  box = function(count) return math.ceil(math.sqrt(count)) end,
}

---@class Formation
---@field units Agent[]  by slot
local Formation = {}
Formation.__index = Formation

---Where each slot is, with x to the front and the middle of them all at 0, 0; and the size of each rank.
local function lay_out(self, count)
  local offsets, ranks = {}, {}
  local depth = 0 -- Of all the slots together.
  while #offsets < count do
    local size = self.shape == "wedge" and math.min(#ranks + 1, self.width) or self.width
    local taken = math.min(size, count - #offsets)
    -- A rank of an odd size has a slot in the middle, and one of an even size has two that flank it.
    local odd = size % 2
    for place = 1, taken do
      local aside = math.floor((place + odd - 1) / 2) + (1 - odd) / 2
      offsets[#offsets + 1] = sk.vec2(-#ranks, place % 2 == 0 and aside or -aside)
    end
    depth = depth + #ranks * taken
    ranks[#ranks + 1] = taken
  end

  for slot, offset in ipairs(offsets) do offsets[slot] = (offset + sk.vec2(depth / count, 0)) * self.spacing end
  return offsets, ranks
end

local function sort_by(list, measure)
  table.sort(list, function(a, b)
    if a[measure] ~= b[measure] then return a[measure] < b[measure] end
    return a.number < b.number
  end)
end

-- The foremost take the front rank, and keep their order from side to side, so that few paths cross.
local function take_nearest_slots(self, units, facing)
  self.width = self.width or WIDTHS[self.shape](#units)
  local offsets, ranks = lay_out(self, #units)
  self.offsets = offsets

  local standing = {}
  for i, unit in ipairs(units) do
    local at = placement.offset_to(units[1], unit)
    standing[i] = { unit = unit, number = i, back = -at:dot(facing), aside = at.y * facing.x - at.x * facing.y }
  end
  sort_by(standing, "back")

  local first = 0
  for _, size in ipairs(ranks) do
    local rank, slots = {}, {}
    for i = 1, size do
      local slot = first + i
      rank[i] = standing[slot]
      slots[i] = { number = slot, aside = offsets[slot].y }
    end
    sort_by(rank, "aside")
    sort_by(slots, "aside")
    for i = 1, size do self.units[slots[i].number] = rank[i].unit end
    first = first + size
  end
end

-- Newcomers fill the gaps first, and then the hindmost do. Nobody else changes slot.
local function refill(self, units)
  local placed = self.units
  local hindmost = #placed
  local unplaced = {}
  for _, unit in ipairs(units) do unplaced[unit] = true end
  for slot = 1, hindmost do
    local unit = placed[slot]
    if not unplaced[unit] then placed[slot] = false end -- It has gone.
    unplaced[unit] = nil
  end

  local newcomers = {}
  for _, unit in ipairs(units) do
    if unplaced[unit] then newcomers[#newcomers + 1] = unit end
  end

  for slot = 1, #units do
    placed[slot] = placed[slot] or table.remove(newcomers)
    while not placed[slot] do
      local moved = placed[hindmost]
      placed[hindmost] = false
      placed[slot] = moved
      hindmost = hindmost - 1
    end
  end
  for slot = #placed, #units + 1, -1 do placed[slot] = nil end
  if #units > #self.offsets then self.offsets = lay_out(self, #units) end
end

---Gives each unit a slot, and says where they are. Those who had one at the last call keep it.
---@param units Agent[]
---@param centre Vector
---@param facing Vector
---@return table<Agent, Vector>
function Formation:places(units, centre, facing)
  if placement.dimensions_of(centre) ~= 2 or placement.dimensions_of(facing) ~= 2 then
    placement.fail("a formation's places need a list of units, a centre and a facing; the last two are vec2s")
  end
  facing = facing:length2() > 0 and facing:normalized() or sk.vec2(1, 0)
  if #self.units > 0 then
    refill(self, units)
  elseif #units > 0 then
    take_nearest_slots(self, units, facing)
  end

  local left = sk.vec2(-facing.y, facing.x)
  local places = {}
  for slot, unit in ipairs(self.units) do
    places[unit] = centre + facing * self.offsets[slot].x + left * self.offsets[slot].y
  end
  return places
end
placement.offer("Formation", Formation)

---@param options { shape: string?, spacing: number?, width: integer? }?
---@return Formation
function M.new(options)
  options = options or {}
  placement.check_options("a formation", options, M.OPTIONS)
  local shape = options.shape or "box"
  local spacing = options.spacing or 1
  local width = options.width
  if not WIDTHS[shape] then
    placement.fail(('a formation is a "line", "column", "wedge" or "box", not "%s"'):format(shape))
  end
  if not (spacing > 0 and spacing < math.huge) then placement.fail("a formation's spacing must be above 0") end
  if width and (width < 1 or width % 1 ~= 0) then placement.fail("a formation's width is a whole number from 1") end
  return setmetatable({ shape = shape, spacing = spacing, width = width, units = {} }, Formation)
end

return M
