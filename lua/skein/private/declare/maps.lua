-- Maps: cells with walls, and the ways across them.
local abi = require "skein.private.core.abi"
local cells = require "skein.private.queries.cells"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local kinds = require "skein.private.declare.kinds"
local links = require "skein.private.declare.links"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local spaces = require "skein.private.values.space"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, item, fail = intrinsics.C, intrinsics.worker, intrinsics.item, intrinsics.fail
local int, captured, describe = intrinsics.int, intrinsics.captured, messages.describe
local NO_PATH, SAME_SQUARE, NEAREST_SQUARE = abi.step.NO_PATH, abi.step.SAME_SQUARE, abi.step.NEAREST_SQUARE
local BY_LINK, BAD_LINK, BAD_SQUARE = abi.step.BY_LINK, abi.step.BAD_LINK, abi.step.BAD_SQUARE
local LONGEST_SIDE, MOST_RADIUS, MOST_COST = abi.map.LONGEST_SIDE, abi.map.WIDEST_BODY / 2, abi.map.MOST_COST
local READ = abi.touch.READ

local OPTIONS = { radius = true, nearest = true, cost = true }

---@class Map: Kind
---@field map_index integer
---@field map_links Links|false  false until the model has loaded

---@class WayOptions
---@field radius number?
---@field nearest boolean?
---@field cost string?

local function check_option(name)
  if OPTIONS[name] then return end
  intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, "a way across a map", "option", name, OPTIONS))
end

---Anything else is ignored. It may be only the offset that `nearest` gave after the agent that is the goal.
---@param value any
---@return boolean
function M.are_options(value) return type(value) == "table" and not intrinsics.meta_of(value) end

local function check_options(options)
  if intrinsics.compiling() then return intrinsics.each(options, check_option) end
  for name in pairs(options) do check_option(name) end
end

local function side_for(radius)
  if radius == nil then return 1 end
  if type(radius) ~= "number" or not (radius >= 0 and radius <= MOST_RADIUS) then
    fail("the radius of a way must be a number from 0 to " .. MOST_RADIUS .. ", not " .. describe(radius))
  end
  return radius > 0 and math.ceil(2 * radius) or 1
end

local function measure_for(map, name)
  if name == nil then return map.fields.blocked end
  if type(name) ~= "string" then fail("the cost of a way must be the name of a field, not " .. describe(name)) end
  local field = fields.named(map, name)
  if not field.is_map_cost then fail("the cost of a way must be a field that is one number, not " .. field.label) end
  intrinsics.touch(field, READ)
  return field
end

---@param map Map
---@param options WayOptions?
---@return Field measure  the cost, or without one the walls
---@return integer side   of the block of squares that the unit takes up
---@return integer nearest  1 or 0
local function read_options(map, options)
  if map.map_links then links.touch(map.map_links) end
  if not M.are_options(options) then return map.fields.blocked, 1, 0 end
  check_options(options)
  local nearest = captured(options, "nearest")
  if nearest ~= nil and type(nearest) ~= "boolean" then
    fail("'nearest' must be true or false, not " .. describe(nearest))
  end
  return measure_for(map, captured(options, "cost")), side_for(captured(options, "radius")), nearest and 1 or 0
end

local function ends(map, from, to)
  intrinsics.touch(map.fields.blocked, READ)
  local x, y = spaces.coordinates(map.space, from)
  local to_x, to_y = spaces.coordinates(map.space, to)
  return x, y, to_x, to_y
end

local function check_costs(map, measure, side, code)
  local link_cost = map.map_links and map.map_links.cost
  if link_cost and code == BAD_LINK then
    links.refuse_cost(link_cost, rows.of_slot(link_cost.kind, C.bad_map_link(worker, map.map_index)), MOST_COST)
  end
  if measure.is_map_cost and code == BAD_SQUARE then
    links.refuse_cost(measure, C.bad_square(worker, map.map_index, measure.resource, side), MOST_COST)
  end
end

---@param map Map
---@param from Vector|Agent
---@param to Vector|Agent
---@param options WayOptions?
---@return Vector[]? points
---@return number? distance
---@return table<integer, Agent>? taken  on a map that has links
function M.path(map, from, to, options)
  local x, y, to_x, to_y = ends(map, from, to)
  local measure, side, nearest = read_options(map, options)
  local list = C.path(worker, intrinsics.scratch(), map.map_index, measure.resource, side, nearest, x, y, to_x, to_y)
  intrinsics.poll()
  -- The list is pairs of numbers, as src/runtime/map_calls.cpp says.
  local count = int(item(list, 0))
  check_costs(map, measure, side, count)
  if count == 0 then return nil end
  local points = {}
  for i = 1, count do points[#points + 1] = vector.make(2, item(list, 2 * i), item(list, 2 * i + 1)) end
  if not map.map_links then return points, item(list, 1) end

  local taken = {}
  for i = count + 2, count + 1 + int(item(list, 2 * count + 2)) do
    taken[item(list, 2 * i)] = links.at_slot(map.map_links, int(item(list, 2 * i + 1)))
  end
  return points, item(list, 1), taken
end

local function direction(x, y, to_x, to_y) return vector.methods.normalized(vector.make(2, to_x - x, to_y - y)) end

---@param map Map
---@param from Vector|Agent
---@param to Vector|Agent
---@param options WayOptions?
---@return Vector? way
---@return Vector? exit  if the next step is a link
---@return Agent? link
function M.toward(map, from, to, options)
  local x, y, to_x, to_y = ends(map, from, to)
  local measure, side, nearest = read_options(map, options)
  local row = C.next_square(worker, map.map_index, measure.resource, side, nearest, x, y, to_x, to_y)
  intrinsics.poll()
  check_costs(map, measure, side, row)
  if row == NO_PATH then return nil end

  if map.map_links and row == BY_LINK then
    local scratch = intrinsics.scratch()
    local hop = C.next_hop(worker, scratch, map.map_index, measure.resource, side, nearest, x, y, to_x, to_y)
    intrinsics.poll()
    local exit = vector.make(2, item(hop, 4), item(hop, 5))
    return direction(x, y, item(hop, 2), item(hop, 3)), exit, links.at_slot(map.map_links, int(item(hop, 1)))
  end

  if row == NEAREST_SQUARE then return vector.make(2, 0, 0) end
  if row ~= SAME_SQUARE then
    local left, top = cells.square(map, row)
    to_x, to_y = left + side / 2, top + side / 2
  end
  return direction(x, y, to_x, to_y)
end

---@param map Map
---@param a Vector|Agent
---@param b Vector|Agent
---@return boolean
function M.sees(map, a, b)
  local x, y, to_x, to_y = ends(map, a, b)
  local is_clear = C.sees(worker, map.map_index, x, y, to_x, to_y) ~= 0
  intrinsics.poll()
  return is_clear
end

---@param map Map
---@param kind table
---@param options table?
function M.link(map, kind, options)
  local parsed = links.parse("Map:link", kind, options)
  if parsed.from.target_name ~= map.name then
    fail(("the ends of a link on this map must be sk.ref \"%s\", but %s holds a %s")
      :format(map.name, parsed.from.label, parsed.from.target_name))
  end
  if map.linked_by then
    fail(("%s already has links, of the kind '%s'\nUse one kind for them all, with a field to tell them apart.")
      :format(map.name, map.linked_by))
  end
  map.linked_by = parsed.kind.name
  model.when_loaded(function()
    native.add_map_links(map.map_index, links.resources(parsed))
    map.map_links = parsed
  end)
end

local function with_blocked(given)
  if type(given) ~= "table" then fail("the fields of sk.map must be a table, not " .. describe(given)) end
  if given.blocked and given.blocked ~= "bool" then
    fail("a map's field 'blocked' comes from its file, and without a file starts as false")
  end
  local all = {}
  for name, field in pairs(given) do all[name] = field end
  all.blocked = "bool"
  return all
end

---@return integer width, integer height, string? walls
local function read_ground(source)
  if type(source) == "string" then return native.read_map(source) end
  if type(source) ~= "table" or intrinsics.meta_of(source) then
    fail("sk.map needs a name and then a file, or { width = w, height = h }, not " .. describe(source))
  end
  messages.check_options("sk.map", source, { width = "number", height = "number" })
  for _, name in ipairs { "width", "height" } do
    local length = source[name]
    if not (intrinsics.is_whole(length) and length >= 1 and length <= LONGEST_SIDE) then
      fail(("the %s of a map is a whole number from 1 to %d, not %s"):format(name, LONGEST_SIDE, describe(length)))
    end
  end
  return source.width, source.height
end

-- Any number field may be named as a cost at any time.
local function offer_costs(map)
  for _, field in pairs(map.fields) do
    if links.can_be_cost(field) then
      field.versioned, field.is_map_cost = true, true
      native.add_map_cost(map.map_index, field.resource)
    end
  end
end

---@param name string
---@param source string|{ width: integer, height: integer }  a Moving AI map or a PNG image, relative to the model
---@param given table<string, any>?  more fields
---@return table
function M.declare(name, source, given)
  model.must_be_loading("sk.map")
  local width, height, walls = read_ground(source)
  local space = spaces.declare { size = { width, height }, edges = "clamp" }
  local public = kinds.cells_with(name, space, with_blocked(given or {}), nil, "Map")
  local map = model.inner[public]
  map.fields.blocked.versioned = true
  map.map_index = native.add_map(map.fields.blocked.resource, walls)
  map.map_links = false
  offer_costs(map)
  model.when_loaded(function() offer_costs(map) end) -- Modules may have added fields.
  return public
end

return M
