-- `agent:order`. Where LuaJIT runs agents one at a time, an order goes straight to its queue. Otherwise it is written
-- down, as numbers, and delivered when the module ends.
local effects = require "skein.private.world.effects"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local queue = require "skein.private.minds.queue"
local report = require "skein.private.minds.report"
local rows = require "skein.private.world.rows"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, current, compiling = intrinsics.C, intrinsics.worker, intrinsics.current, intrinsics.compiling
local fail, captured, at_compile_time = intrinsics.fail, intrinsics.captured, intrinsics.at_compile_time
local describe, meta_of, touched, type = messages.describe, intrinsics.meta_of, intrinsics.touched, type

local PRIORITIES = { group = 10, player = 20, fate = 30 }
local OPTIONS = { priority = true, replace = true }

-- The forms of a world::OrderPart. An order is a head, its agent and its argument. A table is its keys and values in
-- turn, closed by a nil.
local HEAD, HEAD_AFTER_DEATHS = 0, 1
local NIL, BOOLEAN, NUMBER, VEC2, VEC3, AGENT, TABLE, CONSTANT, KEPT = 2, 3, 4, 5, 6, 7, 8, 9, 10
local PART = 5

local constants, number_of_constant = {}, {}
local kept = {} -- The arguments that LuaJIT has given in this module.

---@param kind Kind
---@param name any
---@return integer
function M.code_of(kind, name)
  if not kind.brain then fail("kind '" .. kind.name .. "' has no mind, so it takes no orders") end
  if type(name) ~= "string" then fail("an order goes by its name, not " .. describe(name)) end
  local code = kind.brain.doing.codes[name]
  if not code then report.fail(at_compile_time(messages.unknown, kind.name, "order", name, kind.brain.handlers)) end
  return code
end

---@param given any
---@return number
function M.priority_of(given)
  if type(given) == "string" then
    return PRIORITIES[given]
      or fail("a priority is a number, \"group\", \"player\" or \"fate\", not " .. describe(given))
  end
  if type(given) ~= "number" or given ~= given then
    fail("a priority is a number or a name, not " .. describe(given))
  end
  return given
end

local function check_option(name)
  if not OPTIONS[name] then fail(at_compile_time(messages.unknown, "an order", "option", name, OPTIONS)) end
end

-- With no loop, which would keep LuaJIT from tracing an order.
local function has_only_options(options)
  local first = next(options)
  local second = OPTIONS[first] and next(options, first)
  return OPTIONS[first] and (second == nil or OPTIONS[second] and next(options, second) == nil)
end

local function read_options(options)
  if options == nil then return PRIORITIES.group, false end
  if type(options) ~= "table" or meta_of(options) then
    fail("an order takes one argument and then a table of options, not " .. describe(options))
  end
  if compiling() or not has_only_options(options) then intrinsics.each(options, check_option) end
  local priority, replace = captured(options, "priority"), captured(options, "replace")
  if replace ~= nil and type(replace) ~= "boolean" then
    fail("'replace' is true or false, not " .. describe(replace))
  end
  if priority == nil then return PRIORITIES.group, replace == true end
  return M.priority_of(priority), replace == true
end

local function put(form, a, b, c)
  local now = current()
  if C.put_order(worker, now.deferred and now.id or 0, form, a or 0, b or 0, c or 0) == 0 then
    fail("too many orders in one module\nIs this in a loop that never ends?")
  end
end

local function put_agent(meta, agent)
  local kind = meta.kind
  if meta.held or not compiling() then return put(AGENT, kind.index, agent[1], rows.id_of(meta, agent)) end
  local row = rows.find(meta, agent)
  put(AGENT, kind.index, rows.slot(kind, row), rows.id(kind, row))
end

local function constant_number(value)
  if not number_of_constant[value] then
    constants[#constants + 1] = value
    number_of_constant[value] = #constants
  end
  return number_of_constant[value]
end

local function put_compiled(value)
  local meta = meta_of(value)
  if value == nil then
    put(NIL)
  elseif type(value) == "boolean" then
    put(BOOLEAN, value and 1 or 0)
  elseif type(value) == "number" then
    put(NUMBER, value)
  elseif vector.dimensions_of(value) == 2 then
    put(VEC2, value[1], value[2])
  elseif vector.dimensions_of(value) == 3 then
    put(VEC3, value[1], value[2], value[3])
  elseif meta and meta.kind and not meta.unborn then
    put_agent(meta, value)
  elseif meta then
    intrinsics.interpret("it gives " .. meta.description .. " as an order's argument")
  elseif intrinsics.give_away(value) then
    put(TABLE)
    intrinsics.each(value, function(key, item)
      put_compiled(key)
      put_compiled(item)
    end)
    put(NIL)
  else
    put(CONSTANT, at_compile_time(constant_number, value))
  end
end

local function uses_ticket() intrinsics.interpret("it uses a ticket") end

-- What compiled code gets for a ticket, and may only drop.
local NoTicket = {
  __parts = 0, description = "a ticket", __index = uses_ticket, __newindex = uses_ticket, __eq = uses_ticket,
}

---@param agent Agent
---@param name string
---@param argument any
---@param options { priority: (number|string)?, replace: boolean? }?
---@return Ticket?  nil where agents act all at once
function M.order(agent, name, argument, options)
  local meta, deferred = effects.meta_of_agent(agent, "order"), current().deferred
  local kind = meta.kind
  fields.must_not_be_pure()
  local code = M.code_of(kind, name)
  local priority, replace = read_options(options)
  local row = rows.find(meta, agent)
  local alive = (not meta.held or row >= 0) and rows.is_alive(kind, row)
  if not deferred and not compiling() then
    local ticket = queue.give(kind, alive and row or nil, name, argument, priority, replace)
    return ticket
  end
  intrinsics.touch(kind, intrinsics.ORDER)
  if alive then
    put(deferred and HEAD_AFTER_DEATHS or HEAD, code, priority, replace and 1 or 0)
    put_agent(meta, agent)
    if compiling() then
      put_compiled(argument)
    else
      kept[#kept + 1] = { argument }
      put(KEPT, #kept)
    end
  end
  if deferred then return nil end
  return intrinsics.record(NoTicket)
end

---Agents that take turns must see their orders at once, and compiled code delivers them only at its end.
function M.check_compiled_turns()
  intrinsics.each(model.minded_kinds, function(_, kind)
    if not touched(kind, intrinsics.ORDER) then return end
    intrinsics.each({ kind.brain.doing, kind.brain.queued }, function(_, field)
      if touched(field, intrinsics.READ) or touched(field, intrinsics.READ_OWN) then
        intrinsics.interpret("it gives orders one at a time, and also reads '" .. field.name .. "'")
      end
    end)
  end)
end

local function read_value(parts, at)
  local form, a, b, c = parts[at + 1], parts[at + 2], parts[at + 3], parts[at + 4]
  at = at + PART
  if form == NIL then return nil, at end
  if form == BOOLEAN then return a == 1, at end
  if form == NUMBER then return a, at end
  if form == VEC2 or form == VEC3 then return vector.make(form == VEC2 and 2 or 3, a, b, c), at end
  if form == AGENT then return intrinsics.record(model.kinds[a + 1].metas.held, b, c), at end
  if form == CONSTANT then return constants[a], at end
  if form == KEPT then return kept[a][1], at end
  local table = {}
  while parts[at + 1] ~= NIL do
    local key
    key, at = read_value(parts, at)
    table[key], at = read_value(parts, at)
  end
  return table, at + PART
end

---Moves the orders that were written down to their queues.
function M.deliver()
  local size = C.count_order_parts(worker) * PART
  if size == 0 then return end
  local parts, at = C.take_order_parts(worker), 0
  while at < size do
    local kind, slot = model.kinds[parts[at + PART + 2] + 1], parts[at + PART + 3]
    local row, argument, next_at = intrinsics.load(kind.row_of_slot, slot), read_value(parts, at + 2 * PART)
    if parts[at + 1] == HEAD or intrinsics.load(kind.dead, row) == 0 then
      queue.give(kind, row, kind.brain.doing.names[parts[at + 2] + 1], argument, parts[at + 3], parts[at + 4] == 1)
    end
    at = next_at
  end
  kept = {}
end

return M
