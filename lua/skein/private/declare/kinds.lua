-- Declares kinds, cells, globals and logs.
local abi = require "skein.private.core.abi"
local agents = require "skein.private.declare.agents"
local births = require "skein.private.world.births"
local calls = require "skein.private.core.calls"
local declared_fields = require "skein.private.declare.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"

local M = {}
local fail, view = intrinsics.fail, intrinsics.view
local MAX_KINDS = abi.kinds.MOST

---@class Kind
---@field name string
---@field role "agents"|"cells"|"globals"|"log"
---@field index integer
---@field resource integer      stands for who is alive, in what a rule touches
---@field keys table<string, true>  its fields' names, with "id" and a cell's "pos"
---@field width integer         the numbers of one birth that is put off
---@field fields table<string, Field>
---@field field_list Field[]
---@field field_groups Field[][]  the same, in lists that are short enough for the compiler to unroll
---@field position Field?
---@field space Space?
---@field fixed_count integer?  for cells and globals
---@field squares integer[]?    of cells, along each of three axes
---@field side number?          of cells
---@field metas table<string, table>  by role
---@field brain Brain?
---@field leader Field?
---@field led Field[]?          the leader fields that hold agents of this kind

local RESERVED = { params = true, globals = true, metrics = true }
-- 0.3 / 0.1 is three squares, whichever way it rounds.
local ROUNDING = 1e-12
-- The least side, as a part of the origin. Rounding then moves a centre by less than near_cells.lua allows for.
local LEAST_PART = math.ldexp(1, -28)

local function add_to_world(kind)
  local made = native.add_kind(kind, kind.space and kind.space.index or -1)
  kind.index = made.index
  kind.resource = made.resource
  kind.limit = made.limit
  kind.past_limit = made.past_limit
  kind.out_of_memory = made.out_of_memory
  for _, name in ipairs { "state", "ids", "slots", "dead", "row_of_slot", "order" } do
    kind[name] = view(made[name])
  end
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

  add_to_world(kind)
  births.name_streams(kind)
  kind.fields = {}
  kind.field_list = {}
  kind.field_groups = {}
  kind.width = 0
  kind.keys = { id = kind.role ~= "globals" or nil, pos = kind.role == "cells" or nil }
  kind.agent_methods = kind.role == "globals" and {} or calls.of("Agent")
  kind.metas = agents.metas(kind)
  table.insert(model.kinds, kind)
  model.kind_named[kind.name] = kind

  for _, field in ipairs(field_list) do declared_fields.add(kind, field.name, field) end
  return kind
end

---@param name string
---@param given table<string, any>?
---@return table
function M.kind(name, given)
  model.must_be_loading("sk.kind")
  local list = declared_fields.parse("sk.kind", given or {})
  local kind = add_kind({ name = name, role = "agents", space = list[1] and list[1].space }, list)
  return model.publish(kind, "kind '" .. name .. "'", { name = name }, "Kind")
end

---@param name string
---@param space table
---@param given table<string, any>?
---@param options { side: number? }?
---@param class "Cells"|"Map"  whose methods it has
---@return table
function M.cells_with(name, space, given, options, class)
  model.must_be_loading("sk.cells")
  local inner = model.inner[space]
  if not (inner and inner.is_space) then
    fail("sk.cells needs a space after its name, not " .. messages.describe(space))
  end
  messages.check_options("sk.cells", options or {}, { side = "number" })
  local side = options and options.side or 1
  if not (side > 0 and side < math.huge) then fail("the side of a cell must be above 0, not " .. side) end

  local kind = { name = name, role = "cells", space = inner, side = side, squares = { 1, 1, 1 }, fixed_count = 1 }
  for axis = 1, inner.dimensions do
    local origin = inner[axis].origin
    if side < math.abs(origin) * LEAST_PART then
      fail(("cells with a side of %s are too small for an origin of %s"):format(side, origin))
    end
    kind.squares[axis] = math.max(math.ceil(inner[axis].size / side * (1 - ROUNDING)), 1)
    kind.fixed_count = kind.fixed_count * kind.squares[axis]
  end
  add_kind(kind, declared_fields.parse("sk.cells", given or {}))
  return model.publish(kind, "kind '" .. name .. "'", { name = name, space = space }, class)
end

---@param name string
---@param space table
---@param given table<string, any>?
---@param options { side: number? }?
---@return table
function M.cells(name, space, given, options) return M.cells_with(name, space, given, options, "Cells") end

---@param given table<string, any>
---@return Agent
function M.globals(given)
  model.must_be_loading("sk.globals")
  local list = declared_fields.parse("sk.globals", given)
  local kind = model.kind_named.globals or add_kind({ name = "globals", role = "globals", fixed_count = 1 }, {})
  for _, field in ipairs(list) do declared_fields.add(kind, field.name, field) end
  return rows.agent(kind, 0)
end

---@param name string
---@param given table<string, any>
---@return table
function M.log(name, given)
  model.must_be_loading("sk.log")
  local kind = add_kind({ name = name, role = "log" }, declared_fields.parse("sk.log", given))
  return model.publish(kind, "log '" .. name .. "'", { name = name }, "Log")
end

return M
