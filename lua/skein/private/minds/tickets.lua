-- Tickets, as a model has them. The orders themselves are in src/minds/store.h.
--
-- Compiled code has a record of a ticket's number. LuaJIT has an object, which keeps the argument as it was given. That
-- asks the engine for its status until it hears that the order has ended, and from then on stands alone.
local abi = require "skein.private.core.abi"
local arguments = require "skein.private.minds.arguments"
local calls = require "skein.private.core.calls"
local changes = require "skein.private.core.changes"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local names = require "skein.private.core.names"
local roll = require "skein.private.minds.roll"

local M = {
  ---The objects that do not stand alone yet, by their numbers. It is part of the root of the state.
  ---@type Roll
  held = {},
}
local C, worker, fail, compiling = intrinsics.C, intrinsics.worker, intrinsics.fail, intrinsics.compiling
local getmetatable, setmetatable, rawget = getmetatable, setmetatable, rawget
local NOTHING, HANDLES = abi.minds.NOTHING, abi.minds.TICKET_HANDLES
local REPLACES, IS_OF_LUA = abi.minds.REPLACES, abi.minds.IS_OF_LUA
local NO_SLOT = abi.field.NO_SLOT

local STATUSES = {}
for name, code in pairs(abi.status) do STATUSES[code + 1] = name end

local ENDLESS = ("this mind orders itself without end: %d times in one turn\nPause in between, with sk.wait(1).")
  :format(abi.minds.MOST_OWN_ORDERS)
local MEMBERS = { status = true, cancel = true }
local METHODS = calls.of("Ticket")

---@class Ticket
---@field _number integer  NOTHING once it stands alone
---@field _status string|false  from then on
---@field _name string
---@field _priority number
---@field _argument any

local Ticket = names.give("ticket meta", {})
M.Ticket = Ticket

local Handle = { __parts = 1, is_ticket = true, description = "a table" }

---@param number integer
---@param name string
---@param priority number
---@param argument any
---@return Ticket
function M.new(number, name, priority, argument)
  local ticket = { _number = number, _status = false, _name = name, _priority = priority, _argument = argument }
  setmetatable(ticket, Ticket)
  return ticket
end

local function let_one_go()
  local number = C.take_ended_ticket(worker)
  if number == NOTHING then return end
  local ticket = roll.get(M.held, number)
  roll.set(M.held, number, false)
  changes.note(ticket)
  ticket._status = STATUSES[C.let_go(worker, number) + 1]
  ticket._number = NOTHING
  rawset(ticket, "_argument", nil)
end

---@param kind Kind
---@param slot integer  NO_SLOT for the dead
---@param name string
---@param code integer
---@param argument any
---@param priority number
---@param replace boolean
---@return Ticket
function M.give(kind, slot, name, code, argument, priority, replace)
  if not compiling() then
    -- Two go for each that comes, so few linger. A loop would keep LuaJIT from tracing an order.
    let_one_go()
    let_one_go()
  end
  local how = (replace and REPLACES or 0) + (compiling() and 0 or IS_OF_LUA)
  local sort, a, b, c = arguments.encode(argument, kind, name)
  local number = C.give_order(worker, kind.index, slot, code, priority, how, sort, a, b, c)
  if number == NOTHING then
    intrinsics.poll()
    fail(ENDLESS)
  end
  if compiling() then return intrinsics.record(Handle, C.hold_ticket(worker, number)) end

  local ticket = M.new(number, name, priority, argument)
  roll.set(M.held, number, ticket)
  return ticket
end

---The ticket of an order to an agent that has died.
---@param kind Kind
---@param name string
---@param priority number
---@return Ticket
function M.give_to_nobody(kind, name, priority)
  return M.give(kind, NO_SLOT, name, kind.brain.doing.codes[name], nil, priority, false)
end

---Says that an order which has just been given came from outside.
---@param ticket Ticket
---@param is_new boolean  false if it came with the same command as the last
function M.mark_command(ticket, is_new) C.mark_command(worker, ticket._number, is_new and 1 or 0) end

---@param value any
---@return integer?  nil for anything but a ticket; NOTHING for one that has ended and stands alone
function M.number_of(value)
  if not compiling() then return getmetatable(value) == Ticket and value._number or nil end
  local meta = intrinsics.meta_of(value)
  if meta then return meta.is_ticket and intrinsics.int(value[1] - HANDLES) or nil end
  if type(value) == "table" then intrinsics.captured(value, "status") end -- One of LuaJIT's says that it needs LuaJIT.
  return nil
end

---@param ticket Ticket
---@return string
function M.status_of(ticket) return ticket._status or STATUSES[C.ticket_status(worker, ticket._number) + 1] end

---False for one that was given in a future which a restore has undone.
---@param ticket Ticket
---@return boolean
function M.is_current(ticket) return ticket._number == NOTHING or rawequal(roll.get(M.held, ticket._number), ticket) end

---@class OpenOrder  As the engine holds it.
---@field number integer
---@field name string
---@field priority number
---@field sort integer  of its argument, whose parts follow
---@field a number
---@field b number
---@field c number

---@param order OpenOrder
---@return any  nil for a table that compiled code gave
function M.argument_of(order)
  local ticket = roll.get(M.held, order.number)
  if ticket then return rawget(ticket, "_argument") end
  return arguments.of_parts(order.sort, order.a, order.b, order.c)
end

---@param ticket Ticket
function M.cancel(ticket)
  local number = M.number_of(ticket) or fail("'cancel' is called with a colon, as in ticket:cancel()")
  fields.must_not_be_pure()
  local now = intrinsics.current()
  if now.deferred and not now.mind then
    fail("this module cancels an order\nAgents act all at once here. Give the module turns = \"id\", or give an order"
      .. " with replace = true.")
  end
  if number ~= NOTHING then C.cancel_order(worker, number) end
end

local function refuse_member(key)
  fail(intrinsics.at_compile_time(messages.unknown, "a ticket", "member", key, MEMBERS))
end

local function refuse_assignment() fail("a ticket cannot be assigned to") end

function Ticket.__index(ticket, key)
  intrinsics.interpret("it uses a ticket")
  if key == "status" then return M.status_of(ticket) end
  if key == "cancel" then return METHODS.cancel end
  refuse_member(key)
end

function Ticket.__newindex()
  intrinsics.interpret("it uses a ticket")
  refuse_assignment()
end

function Ticket.__tostring(ticket) return ("order '%s' (%s)"):format(rawget(ticket, "_name"), M.status_of(ticket)) end

function Handle.__get(ticket, key)
  if key == "status" then return intrinsics.pick(STATUSES, C.ticket_status(worker, M.number_of(ticket))) end
  if key == "cancel" then return METHODS.cancel end
  refuse_member(key)
end

Handle.__set = refuse_assignment

function Handle.__eq(a, b) return a[1] == b[1] end

return M
