-- Reads and writes an agent's fields, as its role and the running rule allow.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local spaces = require "skein.private.values.space"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, load, store = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.store
local compiling, current = intrinsics.compiling, intrinsics.current
local record, meta_of = intrinsics.record, intrinsics.meta_of
local touch, int, fail, refuse = intrinsics.touch, intrinsics.int, intrinsics.fail, intrinsics.refuse
local READ_OWN, READ, WRITE_OWN, WRITE = intrinsics.READ_OWN, intrinsics.READ, intrinsics.WRITE_OWN, intrinsics.WRITE
local type = type

---@param kind Kind
---@param name any
---@return Field
function M.named(kind, name)
  local field = type(name) == "string" and kind.fields[name]
  if field then return field end
  if type(name) ~= "string" then fail(kind.name .. " has no field " .. messages.describe(name)) end
  refuse(intrinsics.at_compile_time(messages.unknown, kind.name, "field", name, kind.keys, kind.agent_methods))
end

function M.must_not_be_pure()
  local now = current()
  if now.depth > 0 then refuse("a test or a reduced function may not change anything") end
  if now.pure then refuse("a metric may not change anything") end
  model.must_have_loaded("the world cannot change")
end

---@param field Field
function M.must_not_be_read_only(field)
  if field.read_only then refuse(field.label .. " follows its orders, and cannot be assigned to") end
end

---Where an agent's element stands in its columns, or in the effect log.
---@param field Field
---@param meta table
---@param agent Agent
---@param element integer
---@return integer
local function place_of(field, meta, agent, element)
  if meta.unborn then return agent[1] + element end
  return rows.of(meta, agent) * (field.length or 1) + element
end

-- Compiled code keeps what `me` has written in registers until its turn ends; arrays go through memory.
local function read(field, column, meta, at)
  if meta.unborn then return C.staged(worker, at + column.offset) end
  if meta.own and compiling() and not field.length then
    local written = current().own[column]
    if written then return written end
  end
  if not meta.newborn then touch(field, meta.mine and READ_OWN or READ) end
  return load(meta.own and (field.length or not compiling()) and column.next or column.now, at)
end

local function write(field, column, meta, at, raw)
  if meta.unborn then return C.stage(worker, at + column.offset, raw) end
  if meta.own and compiling() and not field.length then
    current().own[column] = raw
  else
    store(meta.own and column.next or column.now, at, raw)
  end
end

---@param field Field
---@param meta table
---@param agent Agent
---@param element integer  from 0
---@return any
local function get_element(field, meta, agent, element)
  local at, columns, decode = place_of(field, meta, agent, element), field.columns, field.decode
  local x = decode(field, read(field, columns[1], meta, at))
  if field.components == 1 then return x end
  local y = decode(field, read(field, columns[2], meta, at))
  return vector.make(field.components, x, y, field.components == 3 and decode(field, read(field, columns[3], meta, at)))
end

local function position_along(field, axis, value)
  local inside = spaces.inside(field.space[axis], value[axis])
  if inside ~= inside then
    fail(field.label .. " is a position, which cannot be " .. (value[axis] ~= value[axis] and "NaN" or "infinite"))
  end
  return inside
end

---The raw numbers of a value, one for each component.
---@param field Field
---@param value any
---@return number, number?, number?
function M.encode(field, value)
  M.must_not_be_read_only(field)
  local components, encode = field.components, field.encode
  if components == 1 then return encode(field, value) end
  if vector.dimensions_of(value) ~= components then
    types.misfit(field, value, components == 2 and "a vec2" or "a vec3")
  end
  if field.space then
    return position_along(field, 1, value), position_along(field, 2, value), components == 3
      and position_along(field, 3, value)
  end
  return encode(field, value[1]), encode(field, value[2]), components == 3 and encode(field, value[3])
end

local function must_be_writable(field, meta)
  M.must_not_be_pure()
  if meta.newborn then return end
  if current().deferred and not meta.own then
    local whose = field.kind.role == "globals" and "a global" or "another agent (" .. field.label .. ")"
    refuse("this module assigns to " .. whose .. "\nAgents act all at once here, so the result would depend on who went"
      .. " last.\nUse sk.add(target, \"" .. field.name .. "\", amount), or give the module turns = \"random\".")
  end
  if meta.own and not compiling() and not intrinsics.touched(field, WRITE_OWN) then C.detach(worker, field.resource) end
  touch(field, meta.mine and WRITE_OWN or WRITE)
end

---@param field Field
---@param meta table
---@param agent Agent
---@param element integer  from 0
---@param value any
local function set_element(field, meta, agent, element, value)
  must_be_writable(field, meta)
  local at, columns = place_of(field, meta, agent, element), field.columns
  local x, y, z = M.encode(field, value)
  if field.before_mind_writes and not compiling() and current().mind then field.before_mind_writes(field, at, x) end
  write(field, columns[1], meta, at, x)
  if field.components > 1 then write(field, columns[2], meta, at, y) end
  if field.components > 2 then write(field, columns[3], meta, at, z) end
  if field.versioned and not current().deferred then C.raise_version(worker, field.resource) end
  if field.indexed and not current().deferred and load(field.kind.state, rows.FOLLOWED) ~= 0 then
    C.changed(worker, field.resource, at)
  end
end

-- Compiled, an array is its agent's record under another metatable. In LuaJIT a record's parts would hide items 1
-- and 2, so the array holds its agent instead.
local function recast(meta, held)
  if not compiling() then return setmetatable({ __agent = held }, meta) end
  if meta.held then return record(meta, held[1], held[2]) end
  return record(meta, held[1])
end

local function agent_of(array)
  if compiling() then return array end
  return array.__agent
end

---@param field Field
---@param meta table
---@param agent Agent
---@return any
function M.get(field, meta, agent)
  if not field.length then return get_element(field, meta, agent, 0) end
  place_of(field, meta, agent, 0)
  return recast(field.array_metas[meta], agent)
end

local function set_array(field, meta, agent, list)
  local from = meta_of(list)
  local length = from and from.length or not from and type(list) == "table" and intrinsics.extent(list)
  -- A list of refs may have holes, and so look shorter.
  if not length or length > field.length or (length < field.length and field.element ~= "ref") then
    fail(field.label .. " holds a list of " .. field.length .. ", not "
      .. (length and "of " .. length or messages.describe(list)))
  end
  for i = 1, field.length do
    local item
    if from then item = from.__index(list, i) else item = intrinsics.captured(list, i) end
    set_element(field, meta, agent, i - 1, item)
  end
end

---@param field Field
---@param meta table
---@param agent Agent
---@param value any
function M.set(field, meta, agent, value)
  if field.length then return set_array(field, meta, agent, value) end
  set_element(field, meta, agent, 0, value)
end

---The metatable of an array that belongs to an agent of one role.
---@param field Field
---@param owner table
---@return table
function M.array_meta(field, owner)
  local meta = {
    __parts = owner.__parts, held = owner.held, unborn = owner.unborn,
    length = field.length, field = field, description = "an array",
  }
  local function element(index)
    if type(index) ~= "number" or not (index >= 1 and index <= field.length and index == math.floor(index)) then
      fail("index " .. messages.describe(index) .. " is outside " .. field.label .. ", an array of " .. field.length)
    end
    return int(index) - 1
  end
  function meta.__index(array, index) return get_element(field, owner, agent_of(array), element(index)) end
  function meta.__newindex(array, index, value) set_element(field, owner, agent_of(array), element(index), value) end
  return meta
end

---Stores what `me` has written. A second buffer needs every row, so what it did not write is copied.
---@param kind Kind
---@param row integer
function M.write_back(kind, row)
  local own = current().own
  intrinsics.each(kind.field_list, function(_, field)
    if field.length or not intrinsics.touched(field, WRITE_OWN) then return end
    for i = 1, field.components do
      local column = field.columns[i]
      store(column.next, row, own[column] or load(column.now, row))
    end
  end)
end

return M
