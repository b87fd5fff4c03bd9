-- The `table` library of a model, and `rawget` and `rawset`. Lua's own look straight into a table, where an array
-- field has nothing, and an agent has only what finds its row.
--
-- A plain table goes to Lua's own function by a tail call, so that a fault names the model's line and Lua's argument.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local seals = require "skein.private.values.seals"
local sorting = require "skein.private.values.sorting"
local tables = require "skein.private.values.tables"
local traces = require "skein.private.core.traces"
local walks = require "skein.private.values.walks"

local M = {}
local meta_of, fail, poll, is_whole = intrinsics.meta_of, intrinsics.fail, intrinsics.poll, intrinsics.is_whole
local concat, foreachi, getn, insert = table.concat, table.foreachi, table.getn, table.insert
local maxn, move, remove, sort = table.maxn, table.move, table.remove, table.sort
local getmetatable, rawget, rawset, select, type = getmetatable, rawget, rawset, select, type
local min, max = math.min, math.max
local stored, forget_lengths = seals.stored, traces.forget_lengths
local SHORT = halting.SHORT

-- How many items Lua's own functions are given between polls.
local BATCH = 256 * 1024

local lib = {}
M.table = lib

local function is_long(list) return type(list) == "table" and rawget(list, SHORT) ~= nil end

local function refuse_argument(name, position, meta)
  fail("bad argument #" .. position .. " to '" .. name .. "' (table expected, got " .. meta.description .. ")")
end

local function copy_of(array, meta)
  local length = tables.length(array)
  halting.poll_if_long(length)
  local copy = {}
  for i = 1, length do copy[i] = meta.__index(array, i) end
  return copy
end

---What Lua's own functions can read in place of their first argument. A vector is a list of its parts already.
local function readable(name, value)
  local meta = meta_of(value)
  if not meta or meta.dimensions then return value end
  if not meta.length then refuse_argument(name, 1, meta) end
  return copy_of(value, meta)
end

-- Compiled code comes to the next three with whatever may be an agent, a vector or a field.
local function meta_of_field(name, list)
  local meta = meta_of(list)
  if not meta then intrinsics.interpret("it calls table." .. name .. " on what may or may not be a field") end
  if not meta.length then refuse_argument(name, 1, meta) end
  return meta
end

local function meta_of_list_field(name, list)
  local meta = meta_of_field(name, list)
  if meta.count then return meta end
  fail("table." .. name .. " cannot change the length of " .. meta.field.label .. ", which is always " .. meta.length
    .. "\nAssign to its items, or declare it with sk.list.")
end

---@param list table
---@param value any
---@param position number?
function M.insert_field(list, value, position) meta_of_list_field("insert", list).insert(list, value, position) end

---@param list table
---@param position number?
---@return any
function M.remove_field(list, position) return meta_of_list_field("remove", list).remove(list, position) end

---@param array table
---@param less (fun(a: any, b: any): boolean)?
function M.sort_field(array, less)
  local meta = meta_of_field("sort", array)
  local copy, length = copy_of(array, meta), tables.length(array)
  for i = 1, length do
    if copy[i] == nil then fail(meta.field.label .. " cannot be sorted, since its item " .. i .. " is nil") end
  end
  sort(copy, less)
  for i = 1, length do meta.__newindex(array, i, copy[i]) end
end

local function insert_as_given(list, ...)
  local count, first, second = select("#", ...), ...
  if count == 1 then return M.insert_field(list, first) end
  if count ~= 2 then fail("wrong number of arguments to 'insert'") end
  return M.insert_field(list, second, messages.number(first, "the position of table.insert"))
end

-- Items that shift from `position` on may fill holes, and one more may come at the end.
local function note_shift(list, position)
  local after_last = #list + 1
  position = position or after_last
  if not is_whole(position) or position < 1 or position > after_last then return walks.stop_watching(list) end
  for key = position, after_last do
    if rawget(list, key) == nil then walks.note_key(list, key) end
  end
end

function lib.insert(...)
  local list, position, value = ...
  forget_lengths()
  if getmetatable(list) then
    if meta_of(list) then return insert_as_given(...) end
    if walks.is_watched(list) then note_shift(list, select("#", ...) > 2 and position or nil) end
  end
  if value ~= nil and is_long(list) then poll() end
  stored(list)
  return insert(...)
end

function lib.remove(...)
  local list, position = ...
  forget_lengths()
  if getmetatable(list) then
    if meta_of(list) then return M.remove_field(list, position) end
    if position and walks.is_watched(list) then note_shift(list, position) end
  end
  if position and is_long(list) then poll() end
  stored(list)
  return remove(...)
end

function lib.sort(...)
  local list, less = ...
  if getmetatable(list) then
    if meta_of(list) then return M.sort_field(list, less) end
    walks.stop_watching(list)
  end
  stored(list)
  -- A model's own order polls, as any of its functions does.
  if less == nil and is_long(list) then
    poll()
    if #list > sorting.FEW then return sorting.sort_many(list) end
  end
  return sort(...)
end

local function concat_in_batches(list, separator, first, last)
  local pieces = {}
  for from = first, last, BATCH do
    poll()
    local to = min(from + BATCH - 1, last)
    local ok, piece = pcall(concat, list, separator, from, to)
    if not ok then return concat(list, separator, from, to) end -- It fails again, at the model's line.
    pieces[#pieces + 1] = piece
  end
  return concat(pieces, separator)
end

function lib.concat(...)
  local list, separator, first, last = ...
  forget_lengths()
  local meta = getmetatable(list) and meta_of(list)
  if meta then
    return concat(readable("concat", list), separator, first, last or meta.length and tables.length(list))
  end
  if is_long(list) then
    poll()
    first = first or 1
    last = last or #list
    local is_huge = is_whole(first) and is_whole(last) and last - first > BATCH
    if is_huge then return concat_in_batches(list, separator, first, last) end
  end
  return concat(...)
end

function lib.getn(list)
  local meta = meta_of(list)
  if meta and meta.length then return tables.length(list) end
  forget_lengths()
  return getn(readable("getn", list))
end

function lib.maxn(list)
  poll()
  return maxn(readable("maxn", list))
end

function lib.foreachi(list, visit)
  local meta = meta_of(list)
  local visits_array = meta and meta.length and type(visit) == "function"
  if not visits_array then return foreachi(readable("foreachi", list), visit) end
  for i = 1, tables.length(list) do
    local result = visit(i, list[i])
    if result ~= nil then return result end
  end
end

-- Where the two ranges overlap, the batches go in the direction that reads each item before it is written over.
local function move_in_batches(source, first, last, to, target)
  local backwards = to > first
  for done = 0, last - first, BATCH do
    poll()
    local from = backwards and max(last - done - BATCH + 1, first) or first + done
    local till = backwards and last - done or min(from + BATCH - 1, last)
    move(source, from, till, to + (from - first), target)
  end
  return target
end

-- By way of a copy, so the ranges may overlap.
local function move_with_array(source, first, last, to, target)
  local source_meta, target_meta = meta_of(source), meta_of(target)
  if source_meta and not (source_meta.length or source_meta.dimensions) then refuse_argument("move", 1, source_meta) end
  if target_meta and not target_meta.length then
    refuse_argument("move", rawequal(source, target) and 1 or 5, target_meta)
  end

  local items = {}
  for i = first, last do
    items[i - first] = M.rawget(source, i)
    -- These fail outside an array, before anything has changed.
    if source_meta and source_meta.length then source_meta.__index(source, i) end
    if target_meta then target_meta.__index(target, to + (i - first)) end
  end
  for offset = 0, last - first do M.rawset(target, to + offset, items[offset]) end
  return target
end

function lib.move(...)
  local source, first, last, to, target = ...
  if target == nil then target = source end
  first, last, to = tonumber(first or ""), tonumber(last or ""), tonumber(to or "")
  local is_well_formed = type(source) == "table" and type(target) == "table" and first and last and to
  if not is_well_formed then return move(...) end

  halting.poll_if_long(last - first)
  if meta_of(source) or meta_of(target) then return move_with_array(source, first, last, to, target) end
  walks.stop_watching(target)
  stored(target)
  if last - first > BATCH then return move_in_batches(source, first, last, to, target) end
  return move(...)
end

for name, f in pairs(lib) do intrinsics.stand_in(f, table[name]) end

-- Whether reading it is no fault.
local function has_member(meta, key)
  if meta.kind then return meta.kind.keys[key] end
  if meta.length then return is_whole(key) and key >= 1 and key <= meta.length end
  return meta.components and meta.components[key]
end

---@param table table
---@param key any
---@return any
function M.rawget(table, key)
  local meta = meta_of(table)
  if not meta or (meta.dimensions and type(key) == "number") then return rawget(table, tables.key(key)) end
  intrinsics.interpret("it calls rawget")
  if has_member(meta, key) then return table[key] end
  return nil
end

---@param table table
---@param key any
---@param value any
---@return table
function M.rawset(table, key, value)
  intrinsics.interpret("it calls rawset")
  local meta = meta_of(table)
  if not meta then
    key = tables.key(key)
    walks.note_key(table, key)
    stored(table)
    return rawset(table, key, value)
  end
  if meta.dimensions then refuse_argument("rawset", 1, meta) end
  meta.__newindex(table, key, value)
  return table
end

return M
