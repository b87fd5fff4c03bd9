-- Declares kinds, cells, globals and logs, and their fields.
local agents = require "skein.private.declare.agents"
local births = require "skein.private.world.births"
local cells = require "skein.private.queries.cells"
local chain = require "skein.private.minds.chain"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local near = require "skein.private.queries.near"
local picking = require "skein.private.queries.picking"
local reductions = require "skein.private.queries.reductions"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"

local M = {}
local fail, view, describe = intrinsics.fail, intrinsics.view, messages.describe

---@class Kind
---@field name string
---@field role "agents"|"cells"|"globals"|"log"
---@field index integer
---@field fields table<string, Field>
---@field field_list Field[]
---@field position Field?
---@field space Space?
---@field fixed_count integer?  for cells and globals
---@field metas table<string, table>

local RESERVED = { params = true, globals = true, metrics = true }
local MAX_KINDS = 1000

---The methods of every kind of agents or cells, each called with the Kind.
---@type table<string, function>
M.methods = {
  spawn = births.spawn,
  near = near.near, nearest = near.nearest, k_nearest = near.k_nearest, random_near = near.random_near,
  on = cells.on, random_on = cells.random_on,
  all = loops.all, with = loops.with, get = loops.get, random = picking.random,
  count = reductions.count, sum = reductions.sum, mean = reductions.mean, min = reductions.min, max = reductions.max,
}

local tags = 0
local function new_tag()
  tags = tags + 1
  return tags
end

local function first_values(field)
  local default = field.default
  if field.space and default ~= nil then
    fail(field.label .. " is a position, which is given at birth and has no default")
  end
  if default ~= nil and field.element == "ref" then fail(field.label .. " is a ref, which always starts as nil") end
  if default ~= nil then return { fields.encode(field, default) } end
  local blank = field.space and 0 / 0 or field.element == "ref" and not field.holds_ids and -1 or 0
  return { blank, blank, blank }
end

---@param kind Kind
---@param name string
---@param field Field  its type, so far
---@return Field
function M.add_field(kind, name, field)
  model.check_name("a field", name)
  if kind.keys[name] or name == "id" or (name == "tick" and kind.role == "log") then
    fail(("%s already has a field '%s'"):format(kind.name, name))
  end
  if field.space and (kind.role == "log" or kind.role == "globals") then field.space = nil end
  if field.space and (kind.position or kind.space ~= field.space or kind.role == "cells") then
    fail(("'%s' would be a second position of %s, or a late one\nUse \"vec%d\"."):format(name, kind.name,
      field.components))
  end
  field.name, field.kind, field.label = name, kind, ("field '%s' of %s"):format(name, kind.name)
  field.encode, field.decode = types.encoders[field.element], types.decoders[field.element]
  field.holds_ids = field.element == "ref" and kind.role == "log"
  field.indexed = field.space ~= nil or (field.element == "ref" and not field.holds_ids and not field.length)
  local made = native.add_field(kind.index, field, first_values(field), field.space ~= nil)
  field.resource, field.columns = made.resource, {}
  for i, column in ipairs(made) do
    local tag = new_tag()
    field.columns[i] = { now = view(column.now, column.memory, tag), next = view(column.next, column.memory, tag),
      offset = kind.width }
    kind.width = kind.width + (field.length or 1)
  end
  field.array_metas = field.length and {}
  for _, meta in pairs(field.length and kind.metas or {}) do
    field.array_metas[meta] = fields.array_meta(field, meta)
  end
  kind.fields[name], kind.keys[name], kind.field_list[#kind.field_list + 1] = field, true, field
  if field.space then kind.position = field end
  if field.target_name then
    local blame = model.blame_here()
    table.insert(model.finishers, 1, function()
      field.target = model.kind_named[field.target_name]
      if not field.target or field.target.role == "log" or field.target.role == "globals" then
        blame(field.label .. ": " .. messages.unknown("the model", "kind", field.target_name, model.kind_named))
      end
      native.set_target(field.resource, field.target.index)
    end)
  end
  if field.leads then chain.add(field) end
  return field
end

---The position first, then the rest by name.
local function parse_fields(owner, given)
  if type(given) ~= "table" then fail(owner .. " needs a table of fields, not " .. describe(given)) end
  local list = {}
  for _, name in ipairs(messages.sorted_keys(given)) do
    model.check_name("a field", name)
    local field = types.parse(given[name], ("field '%s'"):format(name))
    field.name = name
    table.insert(list, field.space and 1 or #list + 1, field)
  end
  return list
end

---@param kind Kind  with its name, its role, and any space and squares
---@param field_list Field[]
---@return Kind
local function add_kind(kind, field_list)
  if kind.role ~= "globals" then model.check_name("a kind", kind.name) end
  if model.kind_named[kind.name] then fail(("there is already a kind or a log named '%s'"):format(kind.name)) end
  if RESERVED[kind.name] and kind.role ~= "globals" then
    fail(("'%s' cannot be the name of a kind"):format(kind.name))
  end
  if #model.kinds >= MAX_KINDS then fail(("a model can have at most %d kinds"):format(MAX_KINDS)) end
  local made = native.add_kind(kind, kind.space and kind.space.index or -1)
  kind.index, kind.resource, kind.limit = made.index, made.resource, made.limit
  kind.past_limit, kind.out_of_memory = made.past_limit, made.out_of_memory
  kind.ids, kind.dead = view(made.ids, intrinsics.F64, new_tag()), view(made.dead, intrinsics.U8, new_tag())
  for _, name in ipairs { "state", "slots", "row_of_slot", "order" } do
    kind[name] = view(made[name], intrinsics.I32, new_tag())
  end
  kind.fields, kind.field_list, kind.width = {}, {}, 0
  kind.keys = { id = kind.role ~= "globals" or nil, pos = kind.role == "cells" or nil }
  kind.agent_methods = kind.role == "globals" and {} or agents.methods
  kind.metas = agents.metas(kind)
  model.kinds[#model.kinds + 1], model.kind_named[kind.name] = kind, kind
  for _, field in ipairs(field_list) do M.add_field(kind, field.name, field) end
  return kind
end

---@param name string
---@param given table<string, any>?
---@return table
function M.kind(name, given)
  model.must_be_loading("sk.kind")
  local list = parse_fields("sk.kind", given or {})
  local kind = add_kind({ name = name, role = "agents", space = list[1] and list[1].space }, list)
  return model.publish(kind, "kind '" .. name .. "'", { name = name }, M.methods)
end

---@param name string
---@param space table
---@param given table<string, any>?
---@param options { side: number? }?
---@param more_methods table<string, function>?
---@return table
function M.cells(name, space, given, options, more_methods)
  model.must_be_loading("sk.cells")
  local inner = model.inner[space]
  if not (inner and inner.is_space) then fail("sk.cells needs a space after its name, not " .. describe(space)) end
  messages.check_options("sk.cells", options or {}, { side = "number" })
  local side = options and options.side or 1
  if not (side > 0 and side < math.huge) then fail("the side of a cell must be above 0, not " .. side) end
  local kind = { name = name, role = "cells", space = inner, side = side, squares = { 1, 1, 1 }, fixed_count = 1 }
  for axis = 1, inner.dimensions do
    -- 0.3 / 0.1 is three squares, whichever way it rounds.
    kind.squares[axis] = math.max(math.ceil(inner[axis].size / side * (1 - 1e-12)), 1)
    kind.fixed_count = kind.fixed_count * kind.squares[axis]
  end
  add_kind(kind, parse_fields("sk.cells", given or {}))
  local methods = { at = cells.at, around = cells.around }
  for _, source in ipairs { M.methods, more_methods } do
    for method, f in pairs(source) do methods[method] = f end
  end
  return model.publish(kind, "kind '" .. name .. "'", { name = name, space = space }, methods)
end

---@param given table<string, any>
---@return Agent
function M.globals(given)
  model.must_be_loading("sk.globals")
  local list = parse_fields("sk.globals", given)
  local kind = model.kind_named.globals or add_kind({ name = "globals", role = "globals", fixed_count = 1 }, {})
  for _, field in ipairs(list) do M.add_field(kind, field.name, field) end
  return rows.agent(kind, 0)
end

---@param name string
---@param given table<string, any>
---@return table
function M.log(name, given)
  model.must_be_loading("sk.log")
  local kind = add_kind({ name = name, role = "log" }, parse_fields("sk.log", given))
  return model.publish(kind, "log '" .. name .. "'", { name = name }, { add = births.add_to_log })
end

return M
