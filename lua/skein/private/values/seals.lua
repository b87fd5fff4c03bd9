-- Tells the compiler which of a model's large tables have changed, so that it need not read the rest again.
--
-- Lua tells nobody of a store to a key that is already there. So a model's source is rewritten to call `stored` after
-- each store, and the functions that change a table for a model call it too. The first store breaks the seal; the next
-- cost one lookup each, until the compiler has read the table and sealed it again. Snapshots hear of stores so too.
local changes = require "skein.private.core.changes"
local intrinsics = require "skein.private.core.intrinsics"
local tables = require "skein.private.values.tables"

local M = {}
local meta_of = intrinsics.meta_of
local type, pairs, rawget, getmetatable = type, pairs, rawget, getmetatable

---@class Guard  One kernel's seals.
---@field names table<table, integer>  its sealed tables, each with the compiler's name for it
---@field broken integer[]             the names of those that have changed; the compiler empties it

local state = {
  in_use = false, ---@type boolean  whether a kernel or a snapshot wants to hear of stores
  has_seals = false,
  ---@type table<Guard, true>
  guards = setmetatable({}, { __mode = "k" }),
  ---True while any guard has a seal on it, and false if none may ever.
  ---@type table<table, boolean>
  sealed = setmetatable({}, { __mode = "k" }),
}

M.state = state

---@return Guard
function M.new_guard()
  local guard = { names = {}, broken = {} }
  state.guards[guard] = true
  return guard
end

---@param guard Guard
---@param table table
---@param name integer
---@return boolean  false if a change could go unseen
function M.seal(guard, table, name)
  if state.sealed[table] == false then return false end
  state.in_use, state.has_seals = true, true
  state.sealed[table] = true
  guard.names[table] = name
  return true
end

local function tell(guard, table)
  local name = guard.names[table]
  if not name then return end
  guard.names[table] = nil
  guard.broken[#guard.broken + 1] = name
end

local function break_seal(table)
  state.sealed[table] = nil
  for guard in pairs(state.guards) do tell(guard, table) end
end

local function break_all()
  state.has_seals = false
  state.in_use = changes.state.places ~= false
  for guard in pairs(state.guards) do
    for table in pairs(guard.names) do tell(guard, table) end
  end
end

local unsealable = setmetatable({}, { __mode = "k" })

---For a table that changes with no call of `stored`, as one of globals does.
---@param table table
function M.never_seal(table)
  break_seal(table)
  state.sealed[table] = false
  unsealable[table] = true
end

---Takes each of those to have changed.
function M.note_unsealable()
  for table in pairs(unsealable) do changes.note(table) end
end

---For a change that only the compiler need hear of.
---@param table table
function M.unseal(table)
  if state.sealed[table] then break_seal(table) end
end

local function stored_anywhere()
  break_all()
  state.in_use = false
  changes.state.all = true
end

---@param table any  nil stands for every table
function M.stored(table)
  if not state.in_use then return end
  if table == nil then return stored_anywhere() end
  if type(table) ~= "table" or meta_of(table) then return end
  if state.sealed[table] then break_seal(table) end
  changes.note(table)

  local meta = getmetatable(table)
  if meta == nil then return end
  local may_pass_on = type(meta) ~= "table" or type(rawget(meta, "__newindex")) == "table"
  if may_pass_on then stored_anywhere() end
end

---One step along the path to a store. An agent leads only to values that are not the model's tables, so it stands for
---them all.
---@param table any
---@param key any
---@return any  nil if only running the model's code could tell
function M.peek(table, key)
  if not state.in_use or type(table) ~= "table" then return nil end
  if meta_of(table) then return table end
  return (rawget(table, tables.key(key)))
end

---For a store whose table is computed, and so is known only on the way to it. A snapshot hears of it now, and watches
---the table if the value takes ticks to come.
---@param start any  the part of the path that is computed
---@param ... string  the names that follow it
---@return any start
function M.storing(start, ...)
  if not (state.in_use and changes.state.places) then return start end
  local table = start
  for i = 1, select("#", ...) do table = M.peek(table, (select(i, ...))) end
  M.stored(table)
  return start
end

---After such a store. The compiler may have sealed the table meanwhile.
function M.stored_somewhere()
  if state.has_seals then break_all() end
end

return M
