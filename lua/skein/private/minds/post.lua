-- `agent:order`. That of a mind goes straight to the engine, and so does one that LuaJIT gives where agents take turns.
-- Any other is written down, as numbers, and delivered when the module ends.
--
-- The engine sorts what was written by the giver's id, and keeps each giver's parts in their order. So orders arrive
-- in the same order however the givers were spread over threads and lanes.
local abi = require "skein.private.core.abi"
local constants = require "skein.private.minds.constants"
local fields = require "skein.private.world.fields"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local tickets = require "skein.private.minds.tickets"
local tracebacks = require "skein.private.minds.tracebacks"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, current, compiling = intrinsics.C, intrinsics.worker, intrinsics.current, intrinsics.compiling
local fail, captured, at_compile_time = intrinsics.fail, intrinsics.captured, intrinsics.at_compile_time
local meta_of, touched = intrinsics.meta_of, intrinsics.touched
local describe = messages.describe
local type = type
local READ_OWN, READ, ORDER = abi.touch.READ_OWN, abi.touch.READ, abi.touch.ORDER
local ALIVE = abi.life.ALIVE
local NO_SLOT = abi.field.NO_SLOT

local PRIORITIES = { group = 10, player = 20, fate = 30 }
M.PRIORITIES = PRIORITIES
local OPTIONS = { priority = true, replace = true }

-- An order is written as parts: a head, its agent and its argument. A part is a form and up to three numbers.
local PART = abi.order_part.SIZE
local FORM, FIRST, SECOND, THIRD = abi.order_part.FORM, abi.order_part.A, abi.order_part.B, abi.order_part.C

-- The forms, and what their numbers are.
local HEAD = 0 -- The order's code, its priority, and 1 to replace.
local HEAD_AFTER_DEATHS = 1 -- The same, but it is dropped if its agent died in the module.
local NIL = 2
local BOOLEAN = 3 -- 1 or 0.
local NUMBER = 4
local VEC2 = 5
local VEC3 = 6
local AGENT = 7 -- The kind's index, the slot and the id.
local TABLE = 8 -- None. Its keys and values follow in turn, closed by a NIL.
local CONSTANT = 9 -- Its number in constants.lua.
local KEPT = 10 -- Its place in `kept`.

-- The source of a part where agents take turns, in place of the giver's id.
local IN_TURN = 0

-- The arguments that LuaJIT has given in this module. Any may be nil, so they are counted apart.
local kept, kept_count = {}, 0

---@param kind Kind
---@param name any
---@return integer
function M.code_of(kind, name)
  if not kind.brain then fail("kind '" .. kind.name .. "' has no mind, so it takes no orders") end
  if type(name) ~= "string" then fail("an order goes by its name, not " .. describe(name)) end
  local code = kind.brain.doing.codes[name]
  if not code then tracebacks.fail(at_compile_time(messages.unknown, kind.name, "order", name, kind.brain.handlers)) end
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
  if not OPTIONS[first] then return false end
  local second = next(options, first)
  if second == nil then return true end
  return OPTIONS[second] and next(options, second) == nil
end

---@return number priority
---@return boolean replace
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
  local source = now.deferred and now.id or IN_TURN
  local written = C.put_order(worker, source, form, a or 0, b or 0, c or 0)
  if written == 0 then fail("too many orders in one module\nIs this in a loop that never ends?") end
end

local function put_agent(meta, agent)
  local slot, id = rows.slot_and_id(meta, agent)
  put(AGENT, meta.kind.index, slot, id)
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
    put(CONSTANT, constants.input(value))
  end
end

local function put_kept(value)
  kept_count = kept_count + 1
  kept[kept_count] = value
  put(KEPT, kept_count)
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
---@return Ticket?  nil in a module whose agents act all at once
function M.order(agent, name, argument, options)
  local meta = rows.meta_of_agent(agent, "order")
  local kind = meta.kind
  fields.must_not_be_pure()
  local code = M.code_of(kind, name)
  local priority, replace = read_options(options)
  local row = rows.find(meta, agent)
  local alive = (not meta.held or row >= 0) and rows.is_alive(kind, row)

  local deferred = current().deferred
  if compiling() or (deferred and not current().mind) then intrinsics.touch(kind, ORDER) end
  if current().mind or not (deferred or compiling()) then
    local slot = alive and intrinsics.load(kind.slots, row) or NO_SLOT
    local ticket = tickets.give(kind, slot, name, code, argument, priority, replace)
    return ticket -- As a tail call it would end a trace.
  end

  if alive then
    put(deferred and HEAD_AFTER_DEATHS or HEAD, code, priority, replace and 1 or 0)
    put_agent(meta, agent)
    if compiling() then put_compiled(argument) else put_kept(argument) end
  end
  if deferred then return nil end
  return intrinsics.record(NoTicket)
end

---Agents that take turns must see their orders at once, and compiled code delivers them only at its end.
function M.check_compiled_turns()
  intrinsics.each(model.minded_kinds, function(_, kind)
    if not touched(kind, ORDER) then return end
    intrinsics.each({ kind.brain.doing, kind.brain.queued }, function(_, field)
      if touched(field, READ) or touched(field, READ_OWN) then
        intrinsics.interpret("it gives orders one at a time, and also reads '" .. field.name .. "'")
      end
    end)
  end)
end

local function read_part(parts, at)
  return parts[at + FORM], parts[at + FIRST], parts[at + SECOND], parts[at + THIRD]
end

---@return any value
---@return integer at  where the part after it starts
local function read_value(parts, at)
  local form, a, b, c = read_part(parts, at)
  at = at + PART
  if form == NIL then return nil, at end
  if form == BOOLEAN then return a == 1, at end
  if form == NUMBER then return a, at end
  if form == VEC2 or form == VEC3 then return vector.make(form == VEC2 and 2 or 3, a, b, c), at end
  if form == AGENT then return intrinsics.record(model.kinds[a + 1].metas.held, b, c), at end
  if form == CONSTANT then return constants.list[a], at end
  if form == KEPT then return kept[a], at end

  local table = {}
  while parts[at + FORM] ~= NIL do
    local key
    key, at = read_value(parts, at)
    table[key], at = read_value(parts, at)
  end
  return table, at + PART
end

---Forgets what a module that failed has written down.
function M.drop() kept, kept_count = {}, 0 end

---Moves the orders that were written down to their queues.
function M.deliver()
  local size = C.count_order_parts(worker) * PART
  if size == 0 then return end

  local parts = C.take_order_parts(worker)
  local at = 0
  local delivered = 0
  while at < size do
    local head, code, priority, replace = read_part(parts, at)
    local _, kind_index, slot = read_part(parts, at + PART)
    local argument, next_at = read_value(parts, at + 2 * PART)
    local kind = model.kinds[kind_index + 1]
    local row = intrinsics.load(kind.row_of_slot, slot)
    if head == HEAD or intrinsics.load(kind.dead, row) == ALIVE then
      tickets.give(kind, slot, kind.brain.doing.names[code + 1], code, argument, priority, replace == 1)
    end
    at = next_at
    delivered = delivered + 1
    halting.poll_now_and_then(delivered)
  end
  kept, kept_count = {}, 0
end

return M
