-- Makes up a town on a river, in the form that sk.read_features gives: a grid of streets that bend a little, with an
-- avenue now and then, and a business district on the east bank.
local sk = require "skein"
local vec2 = sk.vec2

local BLOCK = 120 -- metres
local AVENUE_EVERY = 6 -- blocks
local ORIGIN = vec2(500000, 5200000)

---@param blocks integer  along each side
---@param bridges integer
---@return sk.Feature[] streets
---@return sk.Vector[] district  its corners
---@return table extent  for sk.space
return function(blocks, bridges)
  local river = math.floor(blocks / 2) -- It runs north, between this street and the next.

  local function corner(column, row)
    local at = vec2(column, row) / 7
    local bend = vec2(sk.noise(at, "east"), sk.noise(at, "north")) * 0.9
    return ORIGIN + (vec2(column + (column > river and 2.5 or 1), row + 1) + bend) * BLOCK
  end

  local streets = {}
  local function add_street(line, is_avenue)
    local properties = { maxspeed = is_avenue and 50 or 30, lanes = is_avenue and 2 or 1 }
    table.insert(streets, { lines = { line }, properties = properties })
  end

  for i = 0, blocks do
    local northward, west_bank, east_bank = {}, {}, {}
    for j = 0, blocks do
      table.insert(northward, corner(i, j))
      table.insert(j > river and east_bank or west_bank, corner(j, i))
    end
    for _, line in ipairs { northward, west_bank, east_bank } do add_street(line, i % AVENUE_EVERY == 0) end
  end
  for bridge = 1, bridges do
    local row = math.floor(blocks * (bridge - 0.5) / bridges)
    add_street({ corner(river, row), corner(river + 1, row) }, true)
  end

  local west, east, south, north = river + 0.5, blocks * 0.9, blocks * 0.25, blocks * 0.75
  local district = { corner(west, south), corner(east, south), corner(east, north), corner(west, north) }
  return streets, district, { origin = ORIGIN, size = vec2(blocks + 3.5, blocks + 2) * BLOCK, crs = "EPSG:32632" }
end
