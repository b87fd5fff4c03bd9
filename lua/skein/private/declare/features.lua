-- Reads the points, lines and polygons of a real place. src/script/place_natives.cpp makes their tables.
local data = require "skein.private.declare.data"
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"
local native = require "skein.native"
local projections = require "skein.private.declare.projections"
local vector = require "skein.private.values.vector"

local M = {}

local OPTIONS = { space = "table|boolean", crs = "string", layer = "string", encoding = "string" }
-- Around the features, as a part of their longer side. A space does not hold its own far edges.
local MARGIN = 0.01

---@class Feature
---@field id number
---@field type "point"|"line"|"polygon"|"mixed"|"none"
---@field properties table<string, any>
---@field points Vector[]
---@field lines Vector[][]
---@field polygons Vector[][][]
---@field pos Vector?
---@field low Vector?
---@field high Vector?

---What `sk.space` needs to hold all the features, or nil if they have no points.
---@param about { low: Vector?, high: Vector?, now: Projection? }
---@return table?
local function extent_of(about)
  if not about.low then return nil end
  local size = about.high - about.low
  local longer = math.max(size[1], size[2])
  local margin = longer > 0 and longer * MARGIN or 1
  local margins = vector.make(2, margin, margin)
  return { origin = about.low - margins, size = size + margins * 2, crs = about.now and about.now.crs }
end

---@param path string  from the model's folder
---@param options { space: table|false?, crs: string?, layer: string?, encoding: string? }?
---@return Feature[] features
---@return table? extent
function M.read(path, options)
  options = options or {}
  data.check_call("sk.read_features", path, options, OPTIONS)
  local space = projections.space_for("sk.read_features", options.space)
  local features, about = native.read_features(path, options, space and space.crs, vector.metas[2])
  intrinsics.poll()

  local source = { path = path, projection = about.projection, low = about.low, high = about.high }
  local is_converted = space and space.crs and about.projection
  if options.space == false or is_converted then return features, extent_of(about) end

  local blame = model.blame_here()
  if space or not model.loading then
    projections.check_fits(source, space, blame)
  else
    -- Its space may yet be declared. Of several, the file may be for any.
    model.when_loaded(function()
      projections.check_fits(source, #model.places == 1 and model.places[1] or nil, blame)
    end)
  end
  return features, extent_of(about)
end

return M
