-- Fields whose length varies: `sk.list`. One is an array, and beside it a field that counts the items in use. Those
-- past the end are always as they were at birth, so equal lists have equal bits.
local fields = require "skein.private.world.fields"
local fitting = require "skein.private.world.fitting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local rows = require "skein.private.world.rows"
local tables = require "skein.private.values.tables"

local M = {}
local fail, int, meta_of = intrinsics.fail, intrinsics.int, intrinsics.meta_of
local get_element, set_element = fields.get_element, fields.set_element
local floor, type = math.floor, type

local function count_of(field, owner, agent) return get_element(field.counter, owner, agent, 0) end

local function get(field, owner, agent, index) return get_element(field, owner, agent, int(index) - 1) end

local function put(field, owner, agent, index, value) set_element(field, owner, agent, int(index) - 1, value) end

local function is_within(index, last)
  return type(index) == "number" and index >= 1 and index <= last and index == floor(index)
end

local function refuse_index(field, index, count)
  fail("index " .. messages.describe(index) .. " is outside " .. field.label .. ", a list that now has " .. count)
end

local function refuse_overfilling(field)
  fail(field.label .. " is full: it holds at most " .. field.length
    .. "\nMake it longer, or declare it with { full = \"drop oldest\" }.")
end

-- Gives each place from `first` to `last` the item after it.
local function shift_down(field, owner, agent, first, last)
  for to = first, last do put(field, owner, agent, to, get(field, owner, agent, to + 1)) end
end

local function resize(field, owner, agent, count, wanted)
  for index = wanted + 1, count do fields.reset_element(field, owner, agent, int(index) - 1) end
  set_element(field.counter, owner, agent, 0, wanted)
end

-- A full list takes the item and then drops its first, which may be that very item.
local function insert(field, owner, agent, value, position)
  local count = count_of(field, owner, agent)
  local at = position or count + 1
  if not is_within(at, count + 1) then refuse_index(field, at, count) end
  fitting.encode(field, value) -- It fails before anything has moved.
  if count < field.length then
    for to = count + 1, at + 1, -1 do put(field, owner, agent, to, get(field, owner, agent, to - 1)) end
    put(field, owner, agent, at, value)
    resize(field, owner, agent, count, count + 1)
  elseif not field.drops_oldest then
    refuse_overfilling(field)
  elseif at > 1 then
    shift_down(field, owner, agent, 1, at - 2)
    put(field, owner, agent, at - 1, value)
  end
end

local function remove(field, owner, agent, position)
  local count = count_of(field, owner, agent)
  local at = position or count
  if not is_within(at, count) then return end
  local removed = get(field, owner, agent, at)
  shift_down(field, owner, agent, at, count - 1)
  resize(field, owner, agent, count, count - 1)
  return removed
end

-- As in a table, nil in the last place shortens the list, and a value in the one after it lengthens it.
local function store(field, owner, agent, index, value)
  local count = count_of(field, owner, agent)
  if not is_within(index, count + 1) then refuse_index(field, index, count) end
  if value == nil and index >= count then
    remove(field, owner, agent, index)
  elseif index > count then
    insert(field, owner, agent, value)
  else
    put(field, owner, agent, index, value)
  end
end

---Gives a list field all the items of another list.
---@param field Field
---@param owner table  the agent's metatable
---@param agent Agent
---@param list any
function M.assign(field, owner, agent, list)
  messages.list(list, field.label .. " holds a list")
  local from, given = meta_of(list), tables.length(list)
  if given > field.length and not field.drops_oldest then refuse_overfilling(field) end
  local dropped = given > field.length and given - field.length or 0
  for index = 1, given - dropped do
    local item
    if from then item = from.__index(list, index + dropped) else item = intrinsics.captured(list, index + dropped) end
    put(field, owner, agent, index, item)
  end
  resize(field, owner, agent, count_of(field, owner, agent), given - dropped)
end

---The metatable of a list that belongs to an agent of one role. It is an array's, with `count`, `insert` and `remove`.
---@param field Field
---@param owner table
---@return table
function M.meta(field, owner)
  local meta = fields.array_meta(field, owner, 1)
  local owner_of = rows.owner_of
  meta.description = "a list field"

  function meta.count(list) return count_of(field, owner, owner_of(list)) end

  function meta.insert(list, value, position) insert(field, owner, owner_of(list), value, position) end

  function meta.remove(list, position) return remove(field, owner, owner_of(list), position) end

  function meta.__index(list, index)
    local agent = owner_of(list)
    local count = count_of(field, owner, agent)
    if type(index) ~= "number" then refuse_index(field, index, count) end
    if not is_within(index, count) then return nil end
    return get(field, owner, agent, index)
  end

  function meta.__newindex(list, index, value) store(field, owner, owner_of(list), index, value) end

  return meta
end

return M
