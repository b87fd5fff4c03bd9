-- Lua's table functions, made repeatable, and taught that equal agents are one key.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local records = require "skein.private.core.records"

local M = {}
local meta_of, fail = intrinsics.meta_of, intrinsics.fail
local captured, compiling = intrinsics.captured, intrinsics.compiling
local next, type, rawget, getmetatable, setmetatable = next, type, rawget, getmetatable, setmetatable
local SLOT, ID = records.SLOT, records.ID

-- By kind and then by id, the record that stands for an agent as a key, for as long as any table holds it.
local one_of_each = setmetatable({}, {
  __index = function(all, kind)
    all[kind] = setmetatable({}, { __mode = "v" })
    return all[kind]
  end,
})

---Many records may stand for one agent; as a key, each is replaced by the same one.
---@param key any
---@return any
function M.key(key)
  if type(key) ~= "table" then return key end
  local meta = meta_of(key)
  if not meta or not meta.kind or meta.unborn then return key end
  local known = one_of_each[meta.kind]
  local id = key[ID]
  local agent = known[id] or intrinsics.record(meta.kind.metas.held, key[SLOT], id)
  known[id] = agent
  return agent
end

---The `#` of a model.
---@param value any
---@return integer
function M.length(value)
  local meta = meta_of(value)
  if meta and meta.length then return meta.length end
  if meta or (type(value) ~= "table" and type(value) ~= "string") then
    fail("attempt to get length of " .. (meta and meta.description or "a " .. type(value) .. " value"))
  end
  return #value
end

---@return table? meta  for an array field; nil for a plain table
local function check_table(value, name)
  local meta = meta_of(value)
  if type(value) ~= "table" or (meta and not meta.length) then
    local got = meta and meta.description or type(value)
    fail("bad argument #1 to '" .. name .. "' (table expected, got " .. got .. ")")
  end
  return meta
end

local function next_element(array, i)
  local meta = meta_of(array)
  if i >= meta.length then return nil end
  local element = meta.__index(array, i + 1)
  if element ~= nil then return i + 1, element end
end

local function inlined_ipairs(list, meta)
  return intrinsics.sequence(function(body)
    local last = meta and meta.length or intrinsics.extent(list)
    for i = 1, last do
      local element
      if meta then element = meta.__index(list, i) else element = captured(list, i) end
      if element == nil then break end
      body(i, element)
    end
    intrinsics.must_end_at(list, last)
  end)
end

local next_item = ipairs {}

---@param list table
function M.ipairs(list)
  local meta = check_table(list, "ipairs")
  if compiling() then return inlined_ipairs(list, meta) end
  return meta and next_element or next_item, list, 0
end

-- Booleans, numbers, strings, then agents by kind and id: nothing that depends on an address or on a table's history.
local function before(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return intrinsics.before(a, b) end
  local first, second = getmetatable(a).kind.index, getmetatable(b).kind.index
  return first < second or (first == second and a[ID] < b[ID])
end

local function sorted_keys(table)
  local keys = {}
  local count = 0
  local in_order = true -- A plain list needs no sorting.
  for key in next, table do
    local is, meta = type(key), meta_of(key)
    local is_agent = meta and meta.kind and not meta.unborn
    if is ~= "number" and is ~= "string" and is ~= "boolean" and not is_agent then
      fail("this table has a key that has no order, so a loop over it could not be repeated"
        .. "\nOnly booleans, numbers, strings and agents have one.")
    end
    count = count + 1
    keys[count] = key
    in_order = in_order and key == count
  end
  if not in_order then _G.table.sort(keys, before) end
  return keys
end

-- A table of params is empty itself, and names the table that a loop should walk.
local function contents(table)
  local meta = getmetatable(table)
  return type(meta) == "table" and rawget(meta, "__contents") or table
end

-- A walk's keys are settled as it starts. Those whose values have been cleared since are skipped.
local function next_in(walk)
  repeat
    walk.at = walk.at + 1
    local key = walk.keys[walk.at]
    local value = rawget(walk.table, key)
    if value ~= nil then return key, value end
  until key == nil
end

local function inlined_pairs(table) return intrinsics.sequence(function(body) intrinsics.each(table, body) end) end

---@param table table
function M.pairs(table)
  if check_table(table, "pairs") then return M.ipairs(table) end
  if compiling() then return inlined_pairs(table) end
  table = contents(table)
  return next_in, { table = table, keys = sorted_keys(table), at = 0 }
end

-- A walk with `next` sorts once, as it starts. A walk holds its table only during a step, or the table could never be
-- collected.
local walks = setmetatable({}, { __mode = "k" })

---@param table table
---@param key any
function M.next(table, key)
  intrinsics.interpret("it calls next")
  check_table(table, "next")
  table = contents(table)
  key = M.key(key)

  local walk = walks[table]
  if key == nil or not walk or not rawequal(walk.keys[walk.at], key) then
    walk = { keys = sorted_keys(table), at = 0 }
    while key ~= nil and walk.keys[walk.at + 1] ~= nil and not before(key, walk.keys[walk.at + 1]) do
      walk.at = walk.at + 1
    end
    walks[table] = walk
  end

  walk.table = table
  local found, value = next_in(walk)
  walk.table = nil
  return found, value
end

---@param list table
---@param first integer?
---@param last integer?
function M.unpack(list, first, last)
  local meta = check_table(list, "unpack")
  if not meta and not compiling() then return unpack(list, first, last) end
  first = messages.number(first or 1, "the start of unpack")
  last = last or M.length(list)
  if first > last then return end
  if meta then return meta.__index(list, first), M.unpack(list, first + 1, last) end
  return captured(list, first), M.unpack(list, first + 1, last)
end

return M
