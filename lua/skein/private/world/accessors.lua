-- Shortcuts for LuaJIT through fields.lua. That is many small functions which all fields share: the compiler folds
-- them away, but LuaJIT's traces thrash on them. So each kind and role gets a flat function of its own, for the plain
-- cases only; anything else, and every mistake, goes the long way.
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local vector = require "skein.private.values.vector"

local M = {}

-- A chain of comparisons grows slow, and a function has room for only so many constants.
local MAX_FIELDS = 40

local HEAD = [[
local long_way, kind, cells, touched, now, Vec2, Vec3 = ...
local bor, band, floor = bit.bor, bit.band, math.floor
local type, setmetatable, getmetatable = type, setmetatable, getmetatable
local row_of_slot, ids, dead, state = kind.row_of_slot.cell, kind.ids.cell, kind.dead.cell, kind.state.cell
return function(agent, key, value)
  local row = row_of_slot[0][agent[1] ]
  if ids[0][row] == agent[2] and dead[0][row] ~= 2 and %s then
    %s
  end
  local result = long_way(agent, key, value)
  return result
end]]

local DECODED = { f64 = "%s", f32 = "%s", i32 = "%s", u8 = "%s", bool = "%s ~= 0" }
local FITS = {
  f64 = "type(value) == 'number'",
  bool = "type(value) == 'boolean'",
  i32 = "type(value) == 'number' and value == floor(value) and value >= -2147483648 and value <= 2147483647",
  u8 = "type(value) == 'number' and value == floor(value) and value >= 0 and value <= 255",
}

local function touching(field, how)
  return ("touched[%d] = bor(touched[%d], %d)"):format(field.resource, field.resource, how)
end

local function read(field, meta, elements)
  if not DECODED[field.element] then return nil end
  local value = DECODED[field.element]:format(elements[1])
  if #elements > 1 then value = ("setmetatable({ %s }, Vec%d)"):format(table.concat(elements, ", "), #elements) end
  local how = meta.mine and intrinsics.READ_OWN or intrinsics.READ
  return "true", ("%s local found = %s return found"):format(touching(field, how), value)
end

local function write(field, meta, elements)
  local fits, values = FITS[field.element], { field.element == "bool" and "value and 1 or 0" or "value" }
  if not fits or field.versioned or (#elements > 1 and field.element ~= "f64") then return nil end
  if #elements > 1 then
    fits = "getmetatable(value) == Vec" .. #elements
    for i = 1, #elements do
      values[i] = (field.space and "value[%d] + 0" or "value[%d]"):format(i)
      if field.space then
        fits = ("%s and value[%d] >= 0 and value[%d] < %a"):format(fits, i, i, field.space[i].size)
      end
    end
  end
  if field.before_mind_writes then fits = fits .. " and not (value and now.mind)" end
  if field.indexed and not meta.own then fits = ("%s and state[0][%d] == 0"):format(fits, rows.FOLLOWED) end
  -- The long way makes the second buffer, at the first write.
  if meta.own then fits = ("%s and band(touched[%d], %d) ~= 0"):format(fits, field.resource, intrinsics.WRITE_OWN) end
  local how = meta.mine and intrinsics.WRITE_OWN or intrinsics.WRITE
  return fits, ("%s %s = %s return"):format(touching(field, how), table.concat(elements, ", "),
    table.concat(values, ", "))
end

local function generate(meta, long_way, guard, access)
  local kind, cells, cases = meta.kind, {}, {}
  for i = 1, math.min(#kind.field_list, MAX_FIELDS) do
    local field, elements = kind.field_list[i], {}
    for part, column in ipairs(field.columns) do
      cells[#cells + 1] = (meta.own and column.next or column.now).cell
      elements[part] = ("cells[%d][0][row]"):format(#cells)
    end
    local condition, action = access(field, meta, elements)
    if condition and not field.length and not field.read_only then
      cases[#cases + 1] = ("if key == %q and %s then %s end"):format(field.name, condition, action)
    end
  end
  local source = HEAD:format(guard, table.concat(cases, "\n"))
  return assert(loadstring(source, "accessors"))(long_way, kind, cells, intrinsics.touches, intrinsics.current(),
    vector.metas[2], vector.metas[3])
end

---Sets `__index` and `__newindex` from `__get` and `__set`. Each shortcut is made when first used.
---@param meta table
function M.install(meta)
  local get, set = meta.__get, meta.__set
  meta.__index, meta.__newindex = get, set
  if meta.newborn then return end
  function meta.__index(agent, key)
    if not model.loading then meta.__index = generate(meta, get, "true", read) end
    return get(agent, key)
  end
  function meta.__newindex(agent, key, value)
    local may_write = meta.own and "now.depth == 0" or "now.depth == 0 and not now.frozen"
    if not model.loading then meta.__newindex = generate(meta, set, may_write, write) end
    set(agent, key, value)
  end
end

return M
