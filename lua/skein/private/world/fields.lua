-- Reads and writes an agent's fields, as its role and the running rule allow.
--
-- Where agents act all at once, others must not see what `me` writes. Its writes go to each column's `next` buffer,
-- which takes the place of `now` as the rule ends. Compiled code keeps them in registers until its turn ends, but for
-- arrays, whose items it could not tell apart. A mind that acts at once with others writes to `next` as it goes.
local abi = require "skein.private.core.abi"
local fitting = require "skein.private.world.fitting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"
local tables = require "skein.private.values.tables"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, load, store = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.store
local compiling, current, meta_of = intrinsics.compiling, intrinsics.current, intrinsics.meta_of
local touch, int, fail, refuse = intrinsics.touch, intrinsics.int, intrinsics.fail, intrinsics.refuse
local READ_OWN, READ, WRITE_OWN, WRITE = abi.touch.READ_OWN, abi.touch.READ, abi.touch.WRITE_OWN, abi.touch.WRITE
local FOLLOWED = abi.state.FOLLOWED
local STAGED_AT, FIRST_ELEMENT = records.STAGED_AT, records.FIRST_ELEMENT
local type = type

---@class Column  One component of a field.
---@field now View
---@field next View
---@field first number    the raw number that it starts as
---@field offset integer  among the numbers of a birth that is put off

---@class Field: Type
---@field name string
---@field label string  "field 'vel' of bird"
---@field kind Kind
---@field target Kind?
---@field resource integer
---@field columns Column[]
---@field spans integer[]?  of an array, by level: how many elements each of its items takes
---@field counter Field?    of a list: its length
---@field assign function?  of a list: see list_fields.lua
---@field encode fun(field: Field, value: any): number
---@field decode fun(field: Field, raw: number): any
---@field holds_ids boolean   a ref in a log, which outlives its agent
---@field indexed boolean     an index may be following it, and must then hear of each change
---@field versioned boolean?  something is cached from it, and must be dropped at any change
---@field read_only boolean?
---@field is_counter boolean?
---@field may_be_awaited boolean?
---@field before_mind_writes fun(field: Field, row: integer, raw: number)?  for a write that may wake or reorder minds

---@param kind Kind
---@param name any
---@return Field
function M.named(kind, name)
  local field = type(name) == "string" and kind.fields[name]
  if field then return field end
  if type(name) ~= "string" then fail(kind.name .. " has no field " .. messages.describe(name)) end
  refuse(intrinsics.at_compile_time(messages.unknown, kind.name, "field", name, kind.keys, kind.agent_methods))
end

---Fails unless the code that is running may change the world.
function M.must_not_be_pure()
  local now = current()
  if now.depth > 0 then refuse("a test or a reduced function may not change anything") end
  if now.pure then refuse("a metric may not change anything") end
  model.must_have_loaded("the world cannot change")
end

---Where an agent's element stands in its columns, or in the effect log.
---@param field Field
---@param meta table
---@param agent Agent
---@param element integer
---@return integer
local function place_of(field, meta, agent, element)
  if meta.unborn then return agent[STAGED_AT] + element end
  return rows.of(meta, agent) * (field.length or 1) + element
end

local function read(field, column, meta, at, is_apart)
  if meta.unborn then return C.staged(worker, at + column.offset) end
  local registers = meta.own and not field.length and current().own
  if registers then
    local written = registers[column]
    if written then return written end
  end
  if not meta.newborn then touch(field, meta.mine and READ_OWN or READ) end
  if is_apart then return load(column.next, at) end
  return load(meta.own and not registers and column.next or column.now, at)
end

local function write(field, column, meta, at, raw)
  if meta.unborn then return C.stage(worker, at + column.offset, raw) end
  local registers = meta.own and not field.length and current().own
  if registers then
    registers[column] = raw
  else
    store((meta.own or current().is_apart) and column.next or column.now, at, raw)
  end
end

---@param field Field
---@param meta table
---@param agent Agent
---@param element integer  from 0
---@return any
local function get_element(field, meta, agent, element)
  local at = place_of(field, meta, agent, element)
  local columns, decode = field.columns, field.decode
  local is_apart = rows.is_apart(meta, agent)
  local x = decode(field, read(field, columns[1], meta, at, is_apart))
  if field.components == 1 then return x end
  local y = decode(field, read(field, columns[2], meta, at, is_apart))
  local z = field.components == 3 and decode(field, read(field, columns[3], meta, at, is_apart))
  return vector.make(field.components, x, y, z)
end
M.get_element = get_element

local function must_be_own(field, meta, agent)
  rows.of(meta, agent) -- It fails if the agent is gone.
  if not rows.is_apart(meta, agent) then
    local whose = field.kind.role == "globals" and "a global" or "another agent (" .. field.label .. ")"
    refuse("this mind assigns to " .. whose .. "\nMinds act all at once here, so the result would depend on who went"
      .. " last.\nUse sk.add(target, \"" .. field.name .. "\", amount) or an order, or take away at_once.")
  end
  if not compiling() then C.detach(worker, field.resource) end
  touch(field, WRITE_OWN)
end

local function must_be_writable(field, meta, agent)
  M.must_not_be_pure()
  if meta.newborn then return end
  if current().is_apart then return must_be_own(field, meta, agent) end
  if current().deferred and not meta.own then
    local whose = field.kind.role == "globals" and "a global" or "another agent (" .. field.label .. ")"
    refuse("this module assigns to " .. whose .. "\nAgents act all at once here, so the result would depend on who went"
      .. " last.\nUse sk.add(target, \"" .. field.name .. "\", amount), or give the module turns = \"random\".")
  end
  -- The engine gives a kernel its second buffers before it starts. LuaJIT asks for each at its first write.
  if meta.own and not compiling() and not intrinsics.touched(field, WRITE_OWN) then C.detach(worker, field.resource) end
  touch(field, meta.mine and WRITE_OWN or WRITE)
end

---@param field Field
---@param meta table
---@param agent Agent
---@param element integer  from 0
---@param value any
local function set_element(field, meta, agent, element, value)
  must_be_writable(field, meta, agent)
  local at = place_of(field, meta, agent, element)
  local x, y, z = fitting.encode(field, value)
  local is_at_once = current().deferred
  if field.before_mind_writes and current().mind and not is_at_once then field.before_mind_writes(field, at, x) end

  local columns = field.columns
  write(field, columns[1], meta, at, x)
  if field.components > 1 then write(field, columns[2], meta, at, y) end
  if field.components > 2 then write(field, columns[3], meta, at, z) end

  if field.versioned and not is_at_once then C.note_write(worker, field.resource, at) end
  if field.indexed and not is_at_once and load(field.kind.state, FOLLOWED) ~= 0 then
    C.changed(worker, field.resource, at)
  end
end
M.set_element = set_element

---Makes an item of an array what it was at birth.
---@param field Field
---@param meta table
---@param agent Agent
---@param element integer  from 0
function M.reset_element(field, meta, agent, element)
  must_be_writable(field, meta, agent)
  local at = place_of(field, meta, agent, element)
  for i = 1, field.components do write(field, field.columns[i], meta, at, field.columns[i].first) end
end

---@param field Field
---@param meta table
---@param agent Agent
---@return any
function M.get(field, meta, agent)
  if not field.length then return get_element(field, meta, agent, 0) end
  place_of(field, meta, agent, 0) -- It fails if the agent is gone.
  return rows.array_of(field.array_metas[meta], agent)
end

local function set_array(field, meta, agent, list, level, first)
  local wanted = field.sides[level]
  local from = meta_of(list)
  local is_plain_list = not from and type(list) == "table"
  local length = is_plain_list and intrinsics.extent(list) or from and from.length and tables.length(list)
  local holds_arrays = field.sides[level + 1] ~= nil
  -- A list of refs may have holes, and so look shorter.
  local may_be_short = field.element == "ref" and not holds_arrays
  if not length or length > wanted or (length < wanted and not may_be_short) then
    local given = length and "of " .. length or messages.describe(list)
    fail(field.label .. (level == 1 and " holds a list of " or " holds lists of ") .. wanted .. ", not " .. given)
  end

  for i = 1, wanted do
    local item
    if from then item = from.__index(list, i) else item = intrinsics.captured(list, i) end
    if holds_arrays then
      set_array(field, meta, agent, item, level + 1, first + (i - 1) * field.spans[level])
    else
      set_element(field, meta, agent, first + i - 1, item)
    end
  end
end

---@param field Field
---@param meta table
---@param agent Agent
---@param value any
function M.set(field, meta, agent, value)
  if field.assign then return field.assign(field, meta, agent, value) end
  if field.length then return set_array(field, meta, agent, value, 1, 0) end
  set_element(field, meta, agent, 0, value)
end

---How many elements of an array come before one of its items.
---@param field Field
---@param level integer  1 for the field itself, 2 for an array in it, and so on
---@param index any
---@return integer
local function elements_before(field, level, index)
  local length = field.sides[level]
  if type(index) ~= "number" or not (index >= 1 and index <= length and index == math.floor(index)) then
    local whose = level == 1 and ", an array of " or ", whose arrays there are of "
    fail("index " .. messages.describe(index) .. " is outside " .. field.label .. whose .. length)
  end
  return (int(index) - 1) * field.spans[level]
end
M.elements_before = elements_before

---The metatable of an array that belongs to an agent of one role.
---@param field Field
---@param owner table
---@param level integer
---@return table
function M.array_meta(field, owner, level)
  local inner = field.sides[level + 1] and M.array_meta(field, owner, level + 1)
  local meta = {
    __parts = level > 1 and owner.held and FIRST_ELEMENT or owner.__parts, held = owner.held, unborn = owner.unborn,
    length = field.sides[level], field = field, description = "an array", holds_arrays = inner ~= nil,
    level = level, inner = inner,
  }
  local owner_of = rows.owner_of
  local function element(agent, index)
    local before = elements_before(field, level, index)
    return level == 1 and before or int(agent[FIRST_ELEMENT]) + before
  end

  function meta.__index(array, index)
    local agent = owner_of(array)
    if inner then return rows.inner_array_of(inner, agent, element(agent, index)) end
    return get_element(field, owner, agent, element(agent, index))
  end

  function meta.__newindex(array, index, value)
    local agent = owner_of(array)
    if inner then return set_array(field, owner, agent, value, level + 1, element(agent, index)) end
    set_element(field, owner, agent, element(agent, index), value)
  end
  meta.put = meta.__newindex -- A list's own may change its length.
  return meta
end

---Calls `visit(field)` for each of a kind's, in order.
---@param kind Kind
---@param visit fun(field: Field)
function M.each(kind, visit)
  intrinsics.each(kind.field_groups, function(_, group)
    intrinsics.each(group, function(_, field) visit(field) end)
  end)
end

---For compiled code: stores what `me` has written.
---A second buffer needs every row, so what it did not write is copied.
---@param kind Kind
---@param row integer
function M.write_back(kind, row)
  local own = current().own
  M.each(kind, function(field)
    if field.length or not intrinsics.touched(field, WRITE_OWN) then return end
    for i = 1, field.components do
      local column = field.columns[i]
      store(column.next, row, own[column] or load(column.now, row))
    end
  end)
end

return M
