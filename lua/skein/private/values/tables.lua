-- Lua's table functions, made repeatable, and taught that equal agents are one key.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local names = require "skein.private.core.names"
local records = require "skein.private.core.records"
local saved_forms = require "skein.private.core.saved_forms"
local traces = require "skein.private.core.traces"
local walks = require "skein.private.values.walks"

local M = {}
local meta_of, fail = intrinsics.meta_of, intrinsics.fail
local captured, compiling, in_memory = intrinsics.captured, intrinsics.compiling, intrinsics.in_memory
local type, rawget, getmetatable, setmetatable = type, rawget, getmetatable, setmetatable
local forget_lengths = traces.forget_lengths
local SLOT, ID = records.SLOT, records.ID

-- In compiled code.
local MOST_UNPACKED, MOST_UNROLLED = 8, 256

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
  local agent = known[id]
  -- In a future that has been rolled back, the id may have had another slot.
  if agent and agent[SLOT] == key[SLOT] then return agent end
  agent = intrinsics.record(meta.kind.metas.held, key[SLOT], id)
  known[id] = agent
  return agent
end

-- Of an array field or a list field.
local function size(meta, array)
  if meta.count then return meta.count(array) end
  return meta.length
end

---The `#` of a model.
---@param value any
---@return integer
function M.length(value)
  local meta = meta_of(value)
  if meta and meta.length then return size(meta, value) end
  if meta or (type(value) ~= "table" and type(value) ~= "string") then
    fail("attempt to get length of " .. (meta and meta.description or "a " .. type(value) .. " value"))
  end
  if not compiling() then forget_lengths() end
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

local next_item = names.give("the step of ipairs", (ipairs {}))

local function compiled_next_item(list, i)
  local item = captured(list, i + 1)
  if item ~= nil then return i + 1, item end
end

-- For a compiled loop that pauses, here and in `stepwise_pairs`.
local function stepwise_ipairs(list, meta)
  if meta then return next_element, list, 0 end
  return compiled_next_item, list, 0, function(control) return next_item, list, control end
end

local function inlined_ipairs(list, meta)
  local function go_through(body)
    local last = meta and meta.length or intrinsics.extent(list)
    for i = 1, last do
      local element
      if meta then element = meta.__index(list, i) else element = captured(list, i) end
      if element == nil then break end
      body(i, element)
    end
    intrinsics.must_end_at(list, last)
  end
  return intrinsics.sequence(go_through, function() return stepwise_ipairs(list, meta) end)
end

-- The body may add to the list, and so for ever.
local function ipairs_in_memory(list)
  local function go_through(body)
    for i = 1, math.huge do
      intrinsics.poll()
      local element = captured(list, i)
      if element == nil then break end
      body(i, element)
    end
  end
  return intrinsics.sequence(go_through, function() return stepwise_ipairs(list) end)
end

-- Unlike `next_element`, this goes on past a ref that is nil.
local function next_present(array, after)
  local meta = meta_of(array)
  for i = after + 1, size(meta, array) do
    local element = meta.__index(array, i)
    if element ~= nil then return i, element end
  end
  return nil
end

-- The body may change a list's length.
local function inlined_pairs_of_array(array, meta)
  local function go_through(body)
    for i = 1, meta.length do
      if meta.count and i > meta.count(array) then break end
      local element = meta.__index(array, i)
      if element ~= nil then body(i, element) end
    end
  end
  return intrinsics.sequence(go_through, function() return next_present, array, 0 end)
end

names.give("the step of ipairs in an array", next_element)
names.give("the step of pairs in an array", next_present)

---@param list table
function M.ipairs(list)
  local meta = check_table(list, "ipairs")
  -- A death would otherwise hide the rest of a list of refs.
  if meta and meta.count then return M.pairs(list) end
  if in_memory(list) then return ipairs_in_memory(list) end
  if compiling() then return inlined_ipairs(list, meta) end
  return meta and next_element or next_item, list, 0
end

-- A table of params is empty itself, and names the table that a loop should walk.
local function contents(table)
  local meta = getmetatable(table)
  return type(meta) == "table" and rawget(meta, "__contents") or table
end

local function stepwise_pairs(table, go_through)
  local keys = {}
  go_through(function(key) keys[#keys + 1] = key end)
  local at = 0
  local function step()
    while at < #keys do
      at = at + 1
      local key = keys[at]
      local value = captured(table, key)
      if value ~= nil then return key, value end
    end
    return nil
  end
  return step, nil, nil, function(control)
    local walk = saved_forms.thing("pairs", { table = table, keys = saved_forms.items("keys", keys, 0), at = at })
    return walks.step_of_pairs, walk, control
  end
end

local function inlined_pairs(table)
  local function go_through(body) intrinsics.each(table, body, MOST_UNROLLED) end
  return intrinsics.sequence(go_through, function() return stepwise_pairs(table, go_through) end)
end

-- As on LuaJIT, the keys are settled at the start, and those that are cleared meanwhile are skipped.
local function pairs_in_memory(table)
  local function go_through(body)
    local keys, count = intrinsics.list_keys(table)
    for place = 0, count - 1 do
      local key = intrinsics.listed_key(table, keys, place)
      local value = captured(table, key)
      if value ~= nil then body(key, value) end
    end
  end
  return intrinsics.sequence(go_through, function() return stepwise_pairs(table, go_through) end)
end

---@param table table
function M.pairs(table)
  local meta = check_table(table, "pairs")
  if in_memory(table) then return pairs_in_memory(table) end
  if compiling() then return meta and inlined_pairs_of_array(table, meta) or inlined_pairs(table) end
  if meta then return next_present, table, 0 end
  return walks.pairs(contents(table))
end

---@param table table
---@param key any
function M.next(table, key)
  intrinsics.interpret("it calls next")
  if not check_table(table, "next") then return walks.next(contents(table), M.key(key)) end
  if key ~= nil and not intrinsics.is_whole(key) then fail("invalid key to 'next'") end
  return next_present(table, key or 0)
end

local function whole_number(value, what)
  if type(value) == "string" then
    intrinsics.interpret("it uses a string as a number")
    return whole_number(tonumber(value), what)
  end
  local number = messages.number(value, what)
  return number < 0 and -math.floor(-number) or math.floor(number)
end

local function items(list, meta, first, last)
  if first > last then return end
  if meta then return meta.__index(list, first), items(list, meta, first + 1, last) end
  return captured(list, first), items(list, meta, first + 1, last)
end

-- A kernel must know how many results there may be. `room` counts down to that, and `fits` says that it is enough.
local function unknown_items(list, meta, first, last, room, fits)
  if first > last then return end
  if room == 0 and fits then return end
  if room == 0 then intrinsics.hand_over("it unpacks a long list") end
  if meta then return meta.__index(list, first), unknown_items(list, meta, first + 1, last, room - 1, fits) end
  return captured(list, first), unknown_items(list, meta, first + 1, last, room - 1, fits)
end

---@param list table
---@param first integer?
---@param last integer?
function M.unpack(list, first, last)
  local meta = check_table(list, "unpack")
  if not meta and not compiling() then return unpack(list, first, last) end
  if meta and not compiling() then halting.poll_if_long(meta.length) end
  local fits = meta and not (first or last) and meta.length <= MOST_UNPACKED
  first = whole_number(first or 1, "the start of unpack")
  last = whole_number(last or M.length(list), "the end of unpack")
  local may_vary = in_memory(list) or (compiling() and meta and meta.count)
  if may_vary then return unknown_items(list, meta, first, last, MOST_UNPACKED, fits) end
  return items(list, meta, first, last)
end

return M
