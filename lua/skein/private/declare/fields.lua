-- Adds fields to a kind, and gives each its columns.
local chain = require "skein.private.minds.chain"
local fields = require "skein.private.world.fields"
local fitting = require "skein.private.world.fitting"
local intrinsics = require "skein.private.core.intrinsics"
local list_fields = require "skein.private.world.list_fields"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local types = require "skein.private.world.types"

local M = {}
local fail, view = intrinsics.fail, intrinsics.view

local GROUP_SIZE = 128

local function check_name(kind, name)
  model.check_name("a field", name)
  if kind.keys[name] or name == "id" or (name == "tick" and kind.role == "log") then
    fail(("%s already has a field '%s'"):format(kind.name, name))
  end
end

local function check_position(kind, name, field)
  if kind.position or kind.space ~= field.space or kind.role == "cells" then
    local message = "'%s' would be a second position of %s, or a late one\nUse \"vec%d\"."
    fail(message:format(name, kind.name, field.components))
  end
end

---@return number[]  the raw number that each component starts as
local function first_values(field)
  if field.default == nil then
    local blank = fitting.blank(field)
    return { blank, blank, blank }
  end
  if field.space then fail(field.label .. " is a position, which is given at birth and has no default") end
  if field.element == "ref" then fail(field.label .. " is a ref, which always starts as nil") end
  return { fitting.encode(field, field.default) }
end

local function add_columns(kind, field)
  local firsts = first_values(field)
  local made = native.add_field(kind.index, field, firsts, field.space ~= nil)
  field.resource = made.resource
  field.columns = {}
  for i, column in ipairs(made) do
    field.columns[i] = {
      now = view(column.now),
      next = view(column.next),
      first = firsts[i],
      offset = kind.width,
    }
    kind.width = kind.width + (field.length or 1)
  end
end

local function prepare_array(kind, field)
  field.spans = {}
  for level, side in ipairs(field.sides) do field.spans[level] = (field.spans[level - 1] or field.length) / side end
  field.array_metas = {}
  local make_meta = field.varies and list_fields.meta or fields.array_meta
  for _, meta in pairs(kind.metas) do field.array_metas[meta] = make_meta(field, meta, 1) end
end

local function add_to_lists(kind, field)
  local groups = kind.field_groups
  if #kind.field_list % GROUP_SIZE == 0 then table.insert(groups, {}) end
  table.insert(groups[#groups], field)
  table.insert(kind.field_list, field)
end

-- A ref may name a kind that is declared later.
local function find_target_when_loaded(field)
  local blame = model.blame_here()
  model.first_when_loaded(function()
    local target = model.kind_named[field.target_name]
    if not target or target.role == "log" or target.role == "globals" then
      blame(field.label .. ": " .. messages.unknown("the model", "kind", field.target_name, model.kinds_of_agents()))
    end
    field.target = target
    native.set_target(field.resource, target.index)
  end)
end

local function add_storage(kind, name, field)
  field.name = name
  field.kind = kind
  field.label = ("field '%s' of %s"):format(name, kind.name)
  field.encode = fitting.encoders[field.element]
  field.decode = fitting.decoders[field.element]
  field.holds_ids = field.element == "ref" and kind.role == "log"
  field.indexed = field.space ~= nil or (field.element == "ref" and not field.holds_ids and not field.length)
  add_columns(kind, field)
  if field.length then prepare_array(kind, field) end
  add_to_lists(kind, field)
end

-- It comes just before its list, and a model cannot name it: src/protocol/field_parts.h knows it by both.
local function add_counter(kind, name, list)
  list.counter = { element = "i32", components = 1, is_counter = true }
  list.assign = list_fields.assign
  add_storage(kind, name .. ".length", list.counter)
end

---@param kind Kind
---@param name string
---@param field Field  its type, so far
---@return Field
function M.add(kind, name, field)
  check_name(kind, name)
  -- A log and the globals are nowhere, so to them a space is only a type of vector.
  if kind.role == "log" or kind.role == "globals" then field.space = nil end
  if field.space then check_position(kind, name, field) end

  if field.varies then add_counter(kind, name, field) end
  add_storage(kind, name, field)
  kind.fields[name] = field
  kind.keys[name] = true
  if field.space then kind.position = field end
  if field.target_name then find_target_when_loaded(field) end
  if field.leads then chain.add(field) end
  return field
end

---The types in a model's table of fields, each with its name: the position first, then the rest by name.
---@param owner string
---@param given any
---@return Field[]
function M.parse(owner, given)
  if type(given) ~= "table" then fail(owner .. " needs a table of fields, not " .. messages.describe(given)) end
  local list = {}
  for _, name in ipairs(messages.sorted_keys(given)) do
    model.check_name("a field", name)
    local field = types.parse(given[name], ("field '%s'"):format(name))
    field.name = name
    table.insert(list, field.space and 1 or #list + 1, field)
  end
  return list
end

return M
