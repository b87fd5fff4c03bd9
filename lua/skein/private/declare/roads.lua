-- Turns lines into junctions and the links between them, as sk.network takes them. values/joining.lua finds where
-- the lines meet.
local births = require "skein.private.world.births"
local intrinsics = require "skein.private.core.intrinsics"
local joining = require "skein.private.values.joining"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local vector = require "skein.private.values.vector"

local M = {}
local fail, poll, describe = intrinsics.fail, intrinsics.poll, messages.describe

local OPTIONS = {
  each = "function", both_ways = "boolean|function", snap = "number", crossings = "boolean", bends = "boolean",
  clip = "boolean", from = "string", to = "string",
}
-- Points this close, as a part of the largest coordinate, differ only by rounding.
local ROUNDING = math.ldexp(1, -40)

---@class Works  One call of sk.roads.
---@field options table
---@field road Kind
---@field junction Kind
---@field from string  the names of the road's two refs
---@field to string
---@field junctions Junctions
---@field agents table<integer, Agent>  of the junctions that have one
---@field routes Route[]
---@field sources any[]  for each route, the item of the model's list that it comes from

---@return Kind road, Kind junction
local function kinds_of(public, from, to)
  local road = model.inner[public]
  if not (road and road.role == "agents") then
    fail("sk.roads needs a kind of roads first, not " .. describe(public))
  end
  local junction = road.fields[from] and road.fields[from].target
  local are_refs = junction and road.fields[to] and road.fields[to].target == junction and from ~= to
  if not are_refs or road.fields[from].length or road.fields[to].length then
    fail(("sk.roads needs kind '%s' to have the fields '%s' and '%s', both refs to one kind of junctions")
      :format(road.name, from, to))
  end
  if not (junction.position and junction.space.dimensions == 2) then
    fail(("sk.roads needs kind '%s' to have a position in a flat space"):format(junction.name))
  end
  return road, junction
end

---@param item any  a feature, or a list of points
---@param number integer
---@return any[]
local function lines_of(item, number)
  local is_table = type(item) == "table" and not intrinsics.meta_of(item)
  if is_table and type(item.lines) == "table" then return item.lines end
  if is_table and item[1] then return { item } end
  fail(("item %d of the list for sk.roads is %s, and not a feature or a list of points"):format(number, describe(item)))
end

---@param works Works
---@param route Route
local function keep_route(works, route, item)
  if #route < 2 then return end
  table.insert(works.routes, route)
  table.insert(works.sources, item)
end

---A line that leaves the space and comes back becomes several routes.
---@param works Works
local function add_line(works, line, item, number)
  local across, up = works.junction.space[1], works.junction.space[2]
  local route = {}
  messages.list(line, "a line is a list of vec2s")
  for _, point in ipairs(line) do
    if vector.dimensions_of(point) ~= 2 then
      fail(("a line is a list of vec2s, but that of item %d holds %s"):format(number, describe(point)))
    end
    local x, y = point[1], point[2]
    if x >= across.origin and x <= across.stop and y >= up.origin and y <= up.stop then
      local junction = joining.junction_at(works.junctions, x, y)
      if junction ~= route[#route] then table.insert(route, junction) end
    elseif works.options.clip then
      keep_route(works, route, item)
      route = {}
    else
      local way_out = "With { clip = true }, what lies outside is left out."
      fail(("the line of item %d leaves the space, at (%.10g, %.10g)\n%s"):format(number, x, y, way_out))
    end
  end
  keep_route(works, route, item)
end

---The junctions that there are already come first, so that new roads join them.
---@param works Works
local function start_junctions(works)
  local space = works.junction.space
  local largest = math.max(-space[1].origin, space[1].stop, -space[2].origin, space[2].stop)
  works.junctions = joining.junctions(math.max(works.options.snap or 0, largest * ROUNDING))
  local position = works.junction.position.name
  for agent in works.junction.public:all() do
    works.agents[joining.add(works.junctions, agent[position][1], agent[position][2])] = agent
  end
end

---Where a road must end though its line goes on: at a junction that was there before, or that lines pass twice.
---@param works Works
---@return table<integer, true>
local function meeting_places(works)
  local seen, shared = {}, {}
  for _, route in ipairs(works.routes) do
    for _, junction in ipairs(route) do
      if seen[junction] or works.agents[junction] then shared[junction] = true end
      seen[junction] = true
    end
  end
  return shared
end

---@param works Works
---@param junction integer
---@return Agent
local function agent_of(works, junction)
  if not works.agents[junction] then
    local point = vector.make(2, works.junctions.xs[junction], works.junctions.ys[junction])
    works.agents[junction] = births.spawn(works.junction, { [works.junction.position.name] = point })
  end
  return works.agents[junction]
end

---@param works Works
local function add_road(works, from, to, length, item)
  local fields = { length = works.road.fields.length and length }
  fields[works.from] = agent_of(works, from)
  fields[works.to] = agent_of(works, to)
  if works.road.position then
    local xs, ys = works.junctions.xs, works.junctions.ys
    fields[works.road.position.name] = vector.make(2, (xs[from] + xs[to]) / 2, (ys[from] + ys[to]) / 2)
  end
  local road = births.spawn(works.road, fields)
  if works.options.each then works.options.each(road, item) end
end

---@param works Works
---@param route Route
---@param stops table<integer, true>?  nil if a road ends at every point
local function add_roads(works, route, item, stops)
  local both_ways = works.options.both_ways
  if type(both_ways) == "function" then both_ways = both_ways(item) end
  local start, length = route[1], 0
  for i = 2, #route do
    poll()
    length = length + joining.distance(works.junctions, route[i - 1], route[i])
    if not stops or stops[route[i]] or i == #route then
      add_road(works, start, route[i], length, item)
      if both_ways then add_road(works, route[i], start, length, item) end
      start, length = route[i], 0
    end
  end
end

---@param public table  the kind of roads
---@param items (Feature|Vector[])[]
---@param options table?
function M.make(public, items, options)
  intrinsics.interpret("it makes roads")
  model.must_have_loaded("roads cannot be made")
  if intrinsics.current().deferred then fail("roads cannot be made while agents act all at once") end
  options = options or {}
  messages.check_options("sk.roads", options, OPTIONS)
  if options.snap and not (options.snap >= 0 and options.snap < math.huge) then
    fail("'snap' of sk.roads is a distance, not " .. describe(options.snap))
  end
  local works = { options = options, from = options.from or "from", to = options.to or "to" }
  works.road, works.junction = kinds_of(public, works.from, works.to)
  works.agents, works.routes, works.sources = {}, {}, {}
  messages.list(items, "sk.roads needs a list of features or of lines after its kind")

  start_junctions(works)
  for number, item in ipairs(items) do
    poll()
    for _, line in ipairs(lines_of(item, number)) do add_line(works, line, item, number) end
  end
  if #works.routes == 0 then
    if #items > 0 then fail("sk.roads has found no line inside the space in this list") end
    return
  end

  if options.crossings then works.routes = joining.with_crossings(works.junctions, works.routes) end
  local stops = options.bends == false and meeting_places(works) or nil
  for number, route in ipairs(works.routes) do add_roads(works, route, works.sources[number], stops) end
end

return M
