-- Walks a plain table's keys in order, for `pairs` and `next`.
--
-- A walk's keys are settled as it starts, and those whose values are cleared meanwhile are skipped. That takes a look
-- at every key, which is too much for a model that starts again and again to get only the first: one that drains a
-- set, or asks whether it is empty. Such a table is watched. Its keys are kept in a heap, and a metatable that no model
-- can see tells of each new one. Nothing tells of a key's going, so the heap drops those as they come to its top.
local changes = require "skein.private.core.changes"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local names = require "skein.private.core.names"
local records = require "skein.private.core.records"
local sorting = require "skein.private.values.sorting"

local M = {}
local meta_of, fail, poll = intrinsics.meta_of, intrinsics.fail, intrinsics.poll
local poll_now_and_then = halting.poll_now_and_then
local type, rawget, rawset, rawequal = type, rawget, rawset, rawequal
local getmetatable, setmetatable, floor, max = getmetatable, setmetatable, math.floor, math.max
local ID = records.ID

-- A table is watched once `next` has started on it this often in a row, each time with at least this many keys.
local STARTS_BEFORE_WATCHING = 4
local FEWEST_WATCHED = 16

-- Booleans, numbers, strings, then agents by kind and id: nothing that depends on an address or on a table's history.
local function before(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return intrinsics.before(a, b) end
  local first, second = getmetatable(a).kind.index, getmetatable(b).kind.index
  return first < second or (first == second and a[ID] < b[ID])
end

local function has_order(key)
  local is = type(key)
  if is == "number" or is == "string" or is == "boolean" then return true end
  local meta = meta_of(key)
  return meta and meta.kind and not meta.unborn
end

---@return any[] keys
---@return boolean in_order  true for a plain list, which needs no sorting
local function keys_of(table)
  poll()
  local keys = {}
  local count = 0
  local in_order = true
  for key in pairs(table) do
    if not has_order(key) then
      fail("this table has a key that has no order, so a loop over it could not be repeated"
        .. "\nOnly booleans, numbers, strings and agents have one.")
    end
    count = count + 1
    keys[count] = key
    in_order = in_order and key == count
    poll_now_and_then(count)
  end
  return keys, in_order
end

-- Whether `<` alone puts them in order, which is much the faster.
local function are_alike(keys)
  local is = type(keys[1])
  if is ~= "number" and is ~= "string" then return false end
  for i = 2, #keys do
    if type(keys[i]) ~= is then return false end
  end
  return true
end

local function sort_keys(keys)
  if are_alike(keys) then sorting.sort_distinct(keys) else sorting.sort_distinct(keys, before) end
end

local function sorted_keys(table)
  local keys, in_order = keys_of(table)
  if not in_order then sort_keys(keys) end
  return keys
end

local function step(walk)
  repeat
    walk.at = walk.at + 1
    local key = walk.keys[walk.at]
    local value = rawget(walk.table, key)
    if value ~= nil then return key, value end
  until key == nil
end

local function step_of_pairs(walk)
  changes.note(walk)
  return step(walk)
end
M.step_of_pairs = names.give("the step of pairs", step_of_pairs)

---The metatable of the state of a loop over `pairs`.
local Pairs = {}
M.Pairs = Pairs

---What a `for` takes.
---@param table table
function M.pairs(table)
  local walk = setmetatable({ table = table, keys = sorted_keys(table), at = 0 }, Pairs)
  return step_of_pairs, walk
end

---@class Walk  What `next` remembers of a table.
---@field keys any[]
---@field form "sorted"|"unsorted"|"heap"  of `keys`; they are sorted when the walk goes on from its first
---@field at integer      of the last key that was given, once they are sorted
---@field given any       that key
---@field table table?    only during a step, or the table could never be collected
---@field starts integer  in a row
---@field added any[]?    while it is watched: the keys that are new since the last start
---@field listed table<any, true>?  while it is watched: those in `keys` or `added`
---@field room integer    how many may be listed

---@type table<table, Walk>
local walks = setmetatable({}, { __mode = "k" })
M.of_tables = walks

-- `__unseen` hides it from the compiler, and from fingerprints of Lua's state.
local Watched = { __unseen = true }
M.Watched = Watched

---@param value any
---@return boolean
local function is_watched(value) return rawequal(getmetatable(value), Watched) end
M.is_watched = is_watched

---Call this before a change that `note_key` cannot describe.
---@param value any
local function stop_watching(value)
  if not is_watched(value) then return end
  setmetatable(value, nil)
  local walk = walks[value]
  walk.starts = 0
  walk.added = nil
  walk.listed = nil
end
M.stop_watching = stop_watching

---Call this when a raw store may give a table a new key.
---@param table any
---@param key any
function M.note_key(table, key)
  if not is_watched(table) then return end
  local walk = walks[table]
  if walk.listed[key] then return end
  -- Keys that have gone may lie in the heap for ever, so one that is full is given up, and perhaps made anew.
  local is_full = #walk.keys + #walk.added >= walk.room
  if is_full or not has_order(key) or key ~= key then return stop_watching(table) end

  if type(key) == "number" then key = key + 0 end -- A table keeps -0 as 0.
  walk.listed[key] = true
  walk.added[#walk.added + 1] = key
end

function Watched.__newindex(table, key, value)
  if key == nil then fail("table index is nil") end
  if key ~= key then fail("table index is NaN") end
  if value == nil then return end
  M.note_key(table, key)
  rawset(table, key, value)
end

local function push(heap, key)
  local at = #heap + 1
  while at > 1 do
    local parent = floor(at / 2)
    if not before(key, heap[parent]) then break end
    heap[at] = heap[parent]
    at = parent
  end
  heap[at] = key
end

local function pop(heap)
  local count = #heap - 1
  local key = heap[count + 1]
  heap[count + 1] = nil
  if count == 0 then return end

  local at = 1
  while 2 * at <= count do
    local child = 2 * at
    if child < count and before(heap[child + 1], heap[child]) then child = child + 1 end
    if not before(heap[child], key) then break end
    heap[at] = heap[child]
    at = child
  end
  heap[at] = key
end

local function start_watching(table, walk)
  local keys = walk.keys
  if walk.form == "unsorted" then sort_keys(keys) end -- A sorted list is a heap.
  walk.form = "heap"
  walk.added = {}
  walk.listed = {}
  for i = 1, #keys do
    walk.listed[keys[i]] = true
    poll_now_and_then(i)
  end
  -- A table's own room does not shrink as it empties, and a look at every key goes through all of it.
  walk.room = max(walk.room, 2 * #keys)
  setmetatable(table, Watched)
end

local function least_in_heap(table, walk)
  local heap, added = walk.keys, walk.added
  for i = #added, 1, -1 do
    push(heap, added[i])
    added[i] = nil
    poll_now_and_then(i)
  end
  while heap[1] ~= nil and rawget(table, heap[1]) == nil do
    walk.listed[heap[1]] = nil
    poll_now_and_then(#heap)
    pop(heap)
  end
  return heap[1]
end

local function least_of_all(table, walk)
  local keys, in_order = keys_of(table)
  walk.keys = keys
  walk.form = in_order and "sorted" or "unsorted"
  walk.at = 1
  walk.starts = #keys >= FEWEST_WATCHED and walk.starts + 1 or 0
  if walk.starts >= STARTS_BEFORE_WATCHING and getmetatable(table) == nil then start_watching(table, walk) end
  if walk.form ~= "unsorted" then return keys[1] end

  local least = keys[1]
  for i = 2, #keys do
    if before(keys[i], least) then least = keys[i] end
  end
  return least
end

-- Readies a walk that has given only its first key to give the rest.
local function settle(table, walk)
  if walk.form == "heap" then
    local keys = { walk.given }
    for i = 2, #walk.keys do
      if rawget(table, walk.keys[i]) ~= nil then keys[#keys + 1] = walk.keys[i] end
    end
    walk.keys = keys
  end
  sort_keys(walk.keys)
  walk.form = "sorted"
  walk.at = 1
end

-- For a key that is not the last one given.
local function start_after(table, walk, key)
  local keys = sorted_keys(table)
  local at = 0
  while keys[at + 1] ~= nil and not before(key, keys[at + 1]) do at = at + 1 end
  walk.keys = keys
  walk.form = "sorted"
  walk.at = at
end

local function go_on(table, walk, key)
  stop_watching(table)
  walk.starts = 0
  if not rawequal(walk.given, key) then
    start_after(table, walk, key)
  elseif walk.form ~= "sorted" then
    settle(table, walk)
  end

  walk.table = table
  local found = step(walk)
  walk.table = nil
  return found
end

---@param table table
---@param key any  if it is an agent, the record that stands for it as a key
---@return any key
---@return any value
function M.next(table, key)
  local walk = walks[table]
  if not walk then
    walk = { starts = 0, room = 0 }
    walks[table] = walk
  end

  local found
  if key ~= nil then
    found = go_on(table, walk, key)
  elseif is_watched(table) then
    found = least_in_heap(table, walk)
  else
    found = least_of_all(table, walk)
  end
  walk.given = found
  changes.note(table)
  return found, (rawget(table, found))
end

---How far `next` has got in a table on which it has been called.
---@param table table
---@return any given  the key that it last gave, or nil
---@return any[] rest  the keys that it would go on to, in order
---@return boolean is_first  whether it has given no other since it started
function M.progress(table)
  local walk = walks[table]
  local given, rest = walk.given, {}
  if given == nil then return nil, rest, false end
  for i = walk.form == "sorted" and walk.at + 1 or 1, #walk.keys do
    local key = walk.keys[i]
    local is_stale = walk.form == "heap" and rawget(table, key) == nil
    if not (is_stale or rawequal(key, given)) then rest[#rest + 1] = key end
  end
  if walk.form ~= "sorted" then sort_keys(rest) end
  return given, rest, walk.form ~= "sorted" or walk.at == 1
end

---@param table table
---@param keys any[]?  that which `next` last gave, and then the rest; nil if it has given none
---@param is_first boolean?
function M.set_progress(table, keys, is_first)
  stop_watching(table)
  if keys and not is_first then _G.table.insert(keys, 1, false) end
  local at = is_first and 1 or 2
  walks[table] = keys and { keys = keys, form = "sorted", at = at, given = keys[at], starts = 0, room = 0 }
end

return M
