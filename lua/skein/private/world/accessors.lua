-- Shortcuts for LuaJIT through fields.lua. That is many small functions which all fields share: the compiler folds
-- them away, but LuaJIT's traces thrash on them. So each kind and role gets a flat function of its own, for the plain
-- cases only; anything else, and every mistake, goes the long way.
--
-- The function is made as source text, with one `if` for each field, and every number written out in it.
local abi = require "skein.private.core.abi"
local fitting = require "skein.private.world.fitting"
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"
local records = require "skein.private.core.records"
local vector = require "skein.private.values.vector"

local M = {}
local READ_OWN, READ, WRITE_OWN, WRITE = abi.touch.READ_OWN, abi.touch.READ, abi.touch.WRITE_OWN, abi.touch.WRITE
local FOLLOWED = abi.state.FOLLOWED

-- A chain of comparisons grows slow, and a function has room for only so many constants.
local MAX_FIELDS = 40

local NAMES = { SLOT = records.SLOT, ID = records.ID, UNREADABLE = abi.life.UNREADABLE }
local TEMPLATE = ([=[
local long_way, kind, cells, touched, now, Vec2, Vec3, note_write, worker = ...
local bor, band, floor = bit.bor, bit.band, math.floor
local type, setmetatable, getmetatable = type, setmetatable, getmetatable
local row_of_slot, ids, dead, state = kind.row_of_slot.cell, kind.ids.cell, kind.dead.cell, kind.state.cell
return function(agent, key, value)
  local row = row_of_slot[0][agent[$SLOT]]
  if ids[0][row] == agent[$ID] and dead[0][row] ~= $UNREADABLE and %s then
    %s
  end
  local result = long_way(agent, key, value)
  return result
end]=]):gsub("%$(%u+)", NAMES)

-- By element: the value of a raw number, and when a value can be stored as it is.
local DECODED = { f64 = "%s", f32 = "%s", i32 = "%s", u8 = "%s", bool = "%s ~= 0" }
local FITS = { f64 = "type(value) == 'number'", bool = "type(value) == 'boolean'" }
for element, range in pairs(fitting.RANGES) do
  local fits = "type(value) == 'number' and value == floor(value) and value >= %d and value <= %d"
  FITS[element] = fits:format(range.least, range.most)
end

---Gives the source of a field's shortcut, and of when it may be taken; nil if there is none.
---`elements` are the source of the agent's place in each of the field's columns.
---@alias Shortcut fun(field: Field, meta: table, elements: string[]): condition: string?, action: string?

local function touching(field, how)
  return ("touched[%d] = bor(touched[%d], %d)"):format(field.resource, field.resource, how)
end

---@type Shortcut
local function read(field, meta, elements)
  if not DECODED[field.element] then return nil end
  local value = DECODED[field.element]:format(elements[1])
  if #elements > 1 then value = ("setmetatable({ %s }, Vec%d)"):format(table.concat(elements, ", "), #elements) end
  local how = meta.mine and READ_OWN or READ
  return "true", ("%s local found = %s return found"):format(touching(field, how), value)
end

---@return string[] conditions  under which `value` needs no fitting
---@return string[] raws        for each column
local function as_it_is(field)
  if field.components == 1 then
    return { FITS[field.element] }, { field.element == "bool" and "value and 1 or 0" or "value" }
  end
  local conditions = { "getmetatable(value) == Vec" .. field.components }
  local raws = {}
  for axis = 1, field.components do
    local part = ("value[%d]"):format(axis)
    raws[axis] = part
    if field.space then
      raws[axis] = part .. " + 0" -- A position is never -0.
      local along = field.space[axis]
      table.insert(conditions, ("%s >= %a and %s < %a"):format(part, along.origin, part, along.stop))
    end
  end
  return conditions, raws
end

---@type Shortcut
local function write(field, meta, elements)
  if not FITS[field.element] then return nil end
  if field.components > 1 and field.element ~= "f64" then return nil end

  local conditions, raws = as_it_is(field)
  if field.before_mind_writes then table.insert(conditions, "not (value and now.mind)") end
  if field.indexed and not meta.own then table.insert(conditions, ("state[0][%d] == 0"):format(FOLLOWED)) end
  -- The long way makes the second buffer, at the first write.
  if meta.own then table.insert(conditions, ("band(touched[%d], %d) ~= 0"):format(field.resource, WRITE_OWN)) end

  local how = meta.mine and WRITE_OWN or WRITE
  local store = table.concat(elements, ", ") .. " = " .. table.concat(raws, ", ")
  if field.versioned and not meta.own then store = ("%s note_write(worker, %d, row)"):format(store, field.resource) end
  return table.concat(conditions, " and "), ("%s %s return"):format(touching(field, how), store)
end

---@param meta table
---@param long_way function
---@param guard string  the source of when any shortcut may be taken
---@param shortcut Shortcut
---@return function
local function generate(meta, long_way, guard, shortcut)
  local kind = meta.kind
  local cells, cases = {}, {}
  for i = 1, math.min(#kind.field_list, MAX_FIELDS) do
    local field = kind.field_list[i]
    local elements = {}
    for part, column in ipairs(field.columns) do
      local buffer = meta.own and column.next or column.now
      table.insert(cells, buffer.cell)
      elements[part] = ("cells[%d][0][row]"):format(#cells)
    end
    local condition, action = shortcut(field, meta, elements)
    if condition and not (field.length or field.read_only or field.is_counter) then
      table.insert(cases, ("if key == %q and %s then %s end"):format(field.name, condition, action))
    end
  end

  local source = TEMPLATE:format(guard, table.concat(cases, "\n"))
  local make = assert(loadstring(source, "accessors"))
  return make(long_way, kind, cells, intrinsics.touches, intrinsics.current(), vector.metas[2], vector.metas[3],
    intrinsics.C.note_write, intrinsics.worker)
end

---Sets `__index` and `__newindex` from `__get` and `__set`. Each shortcut is made when first used, once the model has
---loaded and every field is known.
---@param meta table
function M.install(meta)
  local get, set = meta.__get, meta.__set
  if meta.newborn then
    meta.__index, meta.__newindex = get, set
    return
  end

  function meta.__index(agent, key)
    local may_see_own = meta.held and not meta.is_seen and meta.kind.brain and meta.kind.brain.at_once
    local may_read = may_see_own and "not now.is_apart" or "true"
    if not model.loading then meta.__index = generate(meta, get, may_read, read) end
    return get(agent, key)
  end

  function meta.__newindex(agent, key, value)
    local may_write = meta.own and "now.depth == 0" or "now.depth == 0 and not now.frozen"
    if not model.loading then meta.__newindex = generate(meta, set, may_write, write) end
    set(agent, key, value)
  end
end

return M
