-- Maps: cells whose walls come from a file, and the ways across them.
local abi = require "skein.private.core.abi"
local cells = require "skein.private.queries.cells"
local intrinsics = require "skein.private.core.intrinsics"
local kinds = require "skein.private.declare.kinds"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local spaces = require "skein.private.values.space"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, item, fail = intrinsics.C, intrinsics.worker, intrinsics.item, intrinsics.fail
local NO_PATH, SAME_SQUARE = abi.step.NO_PATH, abi.step.SAME_SQUARE
local READ = abi.touch.READ

local function ends(map, from, to)
  intrinsics.touch(map.fields.blocked, READ)
  local x, y = spaces.coordinates(map.space, from)
  local to_x, to_y = spaces.coordinates(map.space, to)
  return x, y, to_x, to_y
end

---@param map Kind
---@param from Vector|Agent
---@param to Vector|Agent
---@return Vector[]? points
---@return number? distance
function M.path(map, from, to)
  intrinsics.interpret("it asks for a whole path, where 'toward' would give the next step")
  local list = C.path(worker, intrinsics.scratch(), map.map_index, ends(map, from, to))
  intrinsics.poll()
  -- The list is pairs of numbers: first the count and the distance, and then each point.
  local count = item(list, 0)
  if count == 0 then return nil end
  local distance = item(list, 1)
  local points = {}
  for i = 1, count do points[i] = vector.make(2, item(list, 2 * i), item(list, 2 * i + 1)) end
  return points, distance
end

---@param map Kind
---@param from Vector|Agent
---@param to Vector|Agent
---@return Vector?
function M.toward(map, from, to)
  local x, y, to_x, to_y = ends(map, from, to)
  local row = C.next_square(worker, map.map_index, x, y, to_x, to_y)
  intrinsics.poll()
  if row == NO_PATH then return nil end
  if row ~= SAME_SQUARE then to_x, to_y = cells.centre(map, row) end
  return vector.methods.normalized(vector.make(2, to_x - x, to_y - y))
end

local function with_blocked(given)
  if type(given) ~= "table" then fail("the fields of sk.map must be a table, not " .. messages.describe(given)) end
  if given.blocked and given.blocked ~= "bool" then fail("a map's field 'blocked' comes from its file") end
  local all = {}
  for name, field in pairs(given) do all[name] = field end
  all.blocked = "bool"
  return all
end

---@param name string
---@param file string  a Moving AI map or a PNG image, relative to the model
---@param given table<string, any>?  more fields
---@return table
function M.declare(name, file, given)
  model.must_be_loading("sk.map")
  if type(file) ~= "string" then fail("sk.map needs a name and then a file, not " .. messages.describe(file)) end
  local width, height, walls = native.read_map(file)
  local space = spaces.declare { size = { width, height }, edges = "clamp" }
  local public = kinds.cells_with(name, space, with_blocked(given or {}), nil, "Map")
  local map = model.inner[public]
  map.fields.blocked.versioned = true
  map.map_index = native.add_map(map.fields.blocked.resource, walls)
  return public
end

return M
