-- Rasters: cells whose values come from a file of a real place.
local data = require "skein.private.declare.data"
local intrinsics = require "skein.private.core.intrinsics"
local kinds = require "skein.private.declare.kinds"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local projections = require "skein.private.declare.projections"
local spaces = require "skein.private.values.space"
local vector = require "skein.private.values.vector"

local M = {}
local fail, describe = intrinsics.fail, messages.describe

local OPTIONS = { space = "table|boolean", side = "number", bands = "table", crs = "string" }

---@class RasterInfo  As in src/places/raster.h.
---@field width integer
---@field height integer
---@field bands integer
---@field projection Projection?
---@field is_converted boolean
---@field low Vector
---@field high Vector
---@field side number?
---@field side_in_space number

---@param file string
---@param info RasterInfo
---@param given table<string, integer>?
---@return table<string, integer>  each field's band
local function choose_bands(file, info, given)
  if not given and info.bands > 1 then
    fail(("%s has %d bands\nName those to read, as in { bands = { height = 1, rain = 2 } }."):format(file, info.bands))
  end
  local bands = given or { value = 1 }
  local names = messages.sorted_keys(bands)
  if type(names[1]) ~= "string" then fail("'bands' of sk.raster gives each field's band, as in { height = 1 }") end
  for _, name in ipairs(names) do
    local band = bands[name]
    if name == "missing" then fail("a band cannot be named 'missing', which says where a raster has no data") end
    if not (intrinsics.is_whole(band) and band >= 1 and band <= info.bands) then
      fail(("%s has no band %s for '%s'; its bands are 1 to %d"):format(file, describe(band), name, info.bands))
    end
  end
  return bands
end

---@param given any
local function check_fields(given)
  if type(given) ~= "table" then fail("the fields of sk.raster must be a table, not " .. describe(given)) end
  local is_option = model.inner[given.space] or type(given.bands) == "table" or type(given.crs) == "string"
  if is_option then fail("the options of sk.raster come after its fields, as in sk.raster(name, file, {}, options)") end
end

---@param given table<string, any>
---@param bands table<string, integer>
---@return table<string, any>
local function all_fields(given, bands)
  local all = { missing = "bool" }
  for name in pairs(bands) do all[name] = "f64" end
  for _, name in ipairs(messages.sorted_keys(given)) do
    if all[name] then fail(("a raster's field '%s' comes from its file"):format(name)) end
    all[name] = given[name]
  end
  return all
end

---A space that is just the raster.
---@param file string
---@param info RasterInfo
---@param side number?
---@return Space
local function own_space(file, info, side)
  if not (info.side or side) then
    fail(("the pixels of %s are not upright squares\nGive the side of a cell, as in { side = %.3g }.")
      :format(file, info.side_in_space))
  end
  local size = info.side and { info.width * info.side, info.height * info.side } or info.high - info.low
  return model.inner[spaces.declare { origin = info.low, size = size, crs = info.projection and info.projection.crs }]
end

-- Where pixels are not squares of the space, cells get about their area. Two digits hide the maths library's last bits.
---@param file string
---@param info RasterInfo
---@return number
local function natural_side(file, info)
  if info.side and not info.is_converted then return info.side end
  local side = tonumber(("%.2g"):format(info.side_in_space))
  if not (side and side > 0) then
    local way_out = "If the file is in another projection, say which, as in { crs = \"EPSG:32632\" }."
    fail(("the pixels of %s cannot be brought from %s into the space\n%s"):format(file, info.projection.title, way_out))
  end
  return side
end

---@param name string
---@param file string  from the model's folder
---@param given table<string, any>?  more fields
---@param options { space: table|false?, side: number?, bands: table<string, integer>?, crs: string? }?
---@return table
function M.declare(name, file, given, options)
  model.must_be_loading("sk.raster")
  given, options = given or {}, options or {}
  data.check_call("sk.raster", file, options, OPTIONS)
  check_fields(given)
  local space = projections.space_for("sk.raster", options.space)
  if space and space.dimensions ~= 2 then fail("a raster needs a flat space; { space = false } gives it its own") end

  local x, y = 0, 0
  if space then x, y = space[1].origin + space[1].size / 2, space[2].origin + space[2].size / 2 end
  local info = native.describe_raster(file, options.crs, space and space.crs, vector.metas[2], x, y)
  local source = { path = file, projection = info.projection, low = info.low, high = info.high }
  local bands = choose_bands(file, info, options.bands)
  if space and not space.crs then projections.check_fits(source, space, fail) end
  space = space or own_space(file, info, options.side)

  local side = options.side or natural_side(file, info)
  local public = kinds.cells(name, space.public, all_fields(given, bands), { side = side })
  local fields = model.inner[public].fields
  local columns = {}
  for _, field in ipairs(messages.sorted_keys(bands)) do
    table.insert(columns, { band = bands[field], resource = fields[field].resource })
  end
  local overlaps = native.sample_raster(file, options.crs, fields.missing.resource, columns)
  intrinsics.poll()
  if not overlaps then fail(projections.lies_elsewhere(source, space)) end
  return public
end

return M
