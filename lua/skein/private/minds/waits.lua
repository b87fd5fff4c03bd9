-- How a mind pauses. src/minds/waits.cpp says when its pause is over.
local abi = require "skein.private.core.abi"
local context = require "skein.private.minds.context"
local fields = require "skein.private.world.fields"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local tables = require "skein.private.values.tables"
local tickets = require "skein.private.minds.tickets"
local tracebacks = require "skein.private.minds.tracebacks"

local M = {}
local C, worker, current, compiling = intrinsics.C, intrinsics.worker, intrinsics.current, intrinsics.compiling
local fail, interpret = intrinsics.fail, intrinsics.interpret
local meta_of, captured = intrinsics.meta_of, intrinsics.captured
local ceil, HUGE = math.ceil, math.huge
local yield, type = coroutine.yield, type
local describe = messages.describe
local ONLY_DEATH, NOT_YET = abi.minds.ONLY_DEATH, abi.minds.NOT_YET
local ANSWER, WAKE_AT, IS_APART = abi.turn.ANSWER, abi.turn.WAKE_AT, abi.turn.IS_APART
local ALL, ANY = 0, 1

---What a coroutine yields to pause its mind.
local PAUSED = {}
M.PAUSED = PAUSED

local function refuse_pause(call)
  local now = current()
  if not now.mind then
    interpret("it waits")
    tracebacks.fail(call .. " can be called only in a mind\nOnly the functions given to Kind:mind can pause.")
  end
  if now.depth > 0 then fail(call .. " cannot be called in a test or a reduced function") end
  fail(call .. " cannot be called in " .. (now.pausing and "an initialiser" or "a deferred function"))
end

-- An initialiser draws as the newborn, so `who` tells it from the mind itself. The compiler sees that for itself.
local function must_be_able_to_pause(call)
  local now = current()
  if not now.mind or now.depth > 0 or not now.pausing then refuse_pause(call) end
  if not compiling() and now.pausing ~= now.who then refuse_pause(call) end
end

local function tick_after(ticks, what)
  if type(ticks) ~= "number" or ticks < 0 or ticks ~= ticks then
    fail(what .. " must be a number of ticks, from 0, not " .. describe(ticks))
  end
  return model.tick() + ceil(ticks)
end

local function deadline(timeout)
  if timeout == nil then return HUGE end
  return tick_after(timeout, "a timeout")
end

---@param sort string  see state/stacks.lua
local function pause_compiled(sort)
  intrinsics.pause(sort)
  context.begin_compiled_step(current().kind, current().me)
end

---@param answer integer  of the call that began the wait
---@param is_choice boolean
---@return boolean|integer
local function pause_for(answer, is_choice)
  if answer == NOT_YET then
    if not compiling() then return (yield(PAUSED)) end
    pause_compiled("answer")
    answer = intrinsics.recall(ANSWER)
  end
  if is_choice then return answer ~= 0 and intrinsics.real(answer) end
  return answer ~= 0
end
M.pause_for = pause_for

---@param name string?  of a field; nil for the agent's death
---@return integer kind, integer slot, number id, integer resource
local function watched(agent, name, is_on_field, call)
  local meta = rows.meta_of_agent(agent, call)
  local resource = ONLY_DEATH
  if is_on_field then
    local field = fields.named(meta.kind, name)
    if not field.may_be_awaited then fail(call .. " needs a bool field or a ref, not " .. field.label) end
    resource = field.resource
  end
  if meta.unborn then rows.find(meta, agent) end -- It fails.
  local slot, id = rows.slot_and_id(meta, agent)
  return meta.kind.index, slot, id, resource
end

---@param ticks number
function M.wait(ticks)
  must_be_able_to_pause("sk.wait")
  intrinsics.note(WAKE_AT, tick_after(ticks, "a wait"))
  if ticks <= 0 then return end
  if compiling() then pause_compiled("wait") else yield(PAUSED) end
end

---@param agent Agent
---@param name string
---@param timeout number?
---@return boolean
function M.wait_until(agent, name, timeout)
  must_be_able_to_pause("sk.wait_until")
  local kind, slot, id, resource = watched(agent, name, true, "sk.wait_until")
  return pause_for(C.wait_for_agent(worker, kind, slot, id, resource, deadline(timeout)), false)
end

---@param agent Agent
---@param timeout number?
---@return boolean
function M.wait_while_alive(agent, timeout)
  must_be_able_to_pause("sk.wait_while_alive")
  local kind, slot, id, resource = watched(agent, nil, false, "sk.wait_while_alive")
  return pause_for(C.wait_for_agent(worker, kind, slot, id, resource, deadline(timeout)), false)
end

-- In no order that shows.
local function entries_of(list)
  if compiling() then return tables.pairs(list) end
  halting.poll_if_long(#list)
  return pairs(list)
end

local function add_awaited(ticket)
  local number = tickets.number_of(ticket) or fail("sk.await needs a ticket, or a list of nothing but tickets")
  C.add_ticket_condition(worker, number)
end

---@param given Ticket|Ticket[]
---@param timeout number?
---@return boolean
function M.await(given, timeout)
  must_be_able_to_pause("sk.await")
  local wake_at = deadline(timeout)
  C.gather_conditions(worker, ALL)
  if type(given) == "table" and not meta_of(given) and not tickets.number_of(given) then
    for _, ticket in entries_of(given) do add_awaited(ticket) end
  else
    add_awaited(given)
  end
  return pause_for(C.wait_for_conditions(worker, wake_at), false)
end

local ANY_FORM = "\nWrite sk.wait_any({ { me, \"arrived\" }, foe, ticket }, timeout)."

local function refuse_condition(given, place)
  fail("condition " .. place .. " of sk.wait_any must be an agent and a field, an agent or a ticket, not "
    .. describe(given) .. ANY_FORM)
end

local function add_condition(given, place)
  local number, meta = tickets.number_of(given), meta_of(given)
  if number then
    C.add_ticket_condition(worker, number)
  elseif meta and meta.kind then
    C.add_agent_condition(worker, watched(given, nil, false, "sk.wait_any"))
  elseif type(given) == "table" and not meta and captured(given, 2) then
    C.add_agent_condition(worker, watched(captured(given, 1), captured(given, 2), true, "sk.wait_any"))
  else
    refuse_condition(given, place)
  end
end

---@return number  its greatest key that is a number, and at least 1; 0 for a table that is empty
local function last_place(list)
  local last = 0
  for key in entries_of(list) do
    if last < 1 then last = 1 end
    if type(key) == "number" and key > last then last = key end
  end
  return last
end

---@param given any[]
---@param timeout number?
---@return integer|false
function M.wait_any(given, timeout)
  must_be_able_to_pause("sk.wait_any")
  local is_list = type(given) == "table" and not meta_of(given) and not tickets.number_of(given)
  local last = is_list and last_place(given) or 0
  if last == 0 then fail("sk.wait_any needs a list of conditions, not " .. describe(given) .. ANY_FORM) end
  local wake_at = deadline(timeout)

  C.gather_conditions(worker, ANY)
  local count = 0
  for place, condition in tables.ipairs(given) do
    add_condition(condition, place)
    count = place
  end
  if count + 1 <= last then refuse_condition(nil, count + 1) end
  return pause_for(C.wait_for_conditions(worker, wake_at), true)
end

local function call_as_deferred(f, is_apart)
  context.set_manner(is_apart)
  context.begin_compiled_step(current().kind, current().me)
  current().pausing = false
  f()
end

-- The dead call theirs one at a time, whatever their kind.
local function call_compiled(f)
  if current().kind.brain.at_once and intrinsics.recall(IS_APART) ~= 0 then
    call_as_deferred(f, true)
  else
    call_as_deferred(f, false)
  end
end

---@param f function
function M.defer(f)
  local mind = current().mind
  if not mind then
    interpret("it calls sk.defer")
    tracebacks.fail("sk.defer can be called only in a mind")
  end
  if type(f) ~= "function" then fail("sk.defer needs a function, not " .. describe(f)) end
  fields.must_not_be_pure()
  if compiling() then return intrinsics.later(f, call_compiled) end
  local deferred = mind.deferred or {}
  deferred[#deferred + 1] = f
  mind.deferred = deferred
end

return M
