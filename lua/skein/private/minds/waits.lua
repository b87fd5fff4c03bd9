-- How a mind pauses, and when its pause is over.
--
-- A paused mind has a tick to wake at, and perhaps a Wait. The agenda gives it a turn whenever either may be over, and
-- `outcome` then looks at the world to see whether it is. So a needless waking changes nothing.
local abi = require "skein.private.core.abi"
local fields = require "skein.private.world.fields"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local queue = require "skein.private.minds.queue"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"
local tracebacks = require "skein.private.minds.tracebacks"

local M = {}
local C, worker, load = intrinsics.C, intrinsics.worker, intrinsics.load
local fail, interpret = intrinsics.fail, intrinsics.interpret
local ceil, HUGE = math.ceil, math.huge
local yield, type = coroutine.yield, type
local describe = messages.describe
local SLOT, ID = records.SLOT, records.ID
local ALIVE = abi.life.ALIVE
local ONLY_DEATH = abi.minds.ONLY_DEATH
local now = intrinsics.current()

---@class Wait  For an agent, perhaps with a field; or for tickets.
---@field kind Kind?
---@field slot integer?
---@field id number?
---@field field Field?
---@field tickets Ticket[]?
---@field pending integer?

---What a coroutine yields to pause its mind.
local PAUSED = {}
M.PAUSED = PAUSED

local function refuse_pause(call)
  if not now.mind then
    tracebacks.fail(call .. " can be called only in a mind\nOnly the functions given to Kind:mind can pause.")
  end
  local where = "a deferred function"
  if now.depth > 0 then
    where = "a test or a reduced function"
  elseif now.pausing then
    where = "an initialiser"
  end
  fail(("%s cannot be called in %s"):format(call, where))
end

-- An initialiser draws as the newborn, so `who` tells it from the mind itself.
local function pausing_mind(call)
  local mind = now.mind
  if not mind or now.pausing ~= now.who or now.depth > 0 then refuse_pause(call) end
  return mind
end

local function tick_after(ticks, what)
  if type(ticks) ~= "number" or ticks < 0 or ticks ~= ticks then
    fail(("%s must be a number of ticks, from 0, not %s"):format(what, describe(ticks)))
  end
  return now.tick + ceil(ticks)
end

---True or false as the wait's call will return; nil while it goes on.
local function answer_to(wait)
  if wait.tickets then return wait.pending == 0 or nil end
  local kind, field = wait.kind, wait.field
  local row = load(kind.row_of_slot, wait.slot)
  local is_dead = load(kind.ids, row) ~= wait.id or load(kind.dead, row) ~= ALIVE
  if is_dead then return not field end
  return field and load(field.columns[1].now, row) ~= 0 or nil
end

-- The order of a ticket's waiters does not matter, since the agenda puts those who wake in its own.
local function remove_waiter(waiters, mind)
  halting.poll_if_long(#waiters)
  for at = #waiters, 1, -1 do
    if waiters[at] == mind then
      waiters[at] = waiters[#waiters]
      waiters[#waiters] = nil
      return
    end
  end
end

---Forgets what a mind was waiting for.
---@param mind Mind
function M.stop(mind)
  local tickets = mind.wait and mind.wait.tickets
  mind.wait = false
  if not tickets then return end
  for i = 1, #tickets do
    local waiters = tickets[i]._waiters
    if waiters then remove_waiter(waiters, mind) end
  end
end

---@param mind Mind
---@return boolean?  nil while its wait goes on
function M.outcome(mind)
  local wait = mind.wait
  if not wait then return mind.wake_at <= now.tick or nil end
  local answer = answer_to(wait)
  if answer == nil and mind.wake_at > now.tick then return nil end
  M.stop(mind)
  return answer or false
end

---Has the agenda wake a mind when its wait may be over.
---@param mind Mind
---@param kind Kind
function M.sleep(mind, kind)
  local wait = mind.wait
  local slot = mind.agent[SLOT]
  C.set_alarm(worker, kind.index, slot, mind.wake_at)
  if wait and wait.kind then
    local resource = wait.field and wait.field.resource or ONLY_DEATH
    C.watch(worker, kind.index, slot, wait.kind.index, wait.slot, resource)
  end
end

local function deadline(timeout) return timeout == nil and HUGE or tick_after(timeout, "a timeout") end

local function pause_for(mind, wait, wake_at)
  mind.wait, mind.wake_at = wait, wake_at
  local answer = M.outcome(mind)
  if answer == nil then answer = yield(PAUSED) end
  return answer
end

---@param ticks number
function M.wait(ticks)
  interpret("it waits")
  local mind = pausing_mind("sk.wait")
  mind.wake_at = tick_after(ticks, "a wait")
  if ticks > 0 then yield(PAUSED) end
end

---@param agent Agent
---@param name string
---@param timeout number?
---@return boolean
function M.wait_until(agent, name, timeout)
  interpret("it waits")
  local mind = pausing_mind("sk.wait_until")
  local kind = rows.meta_of_agent(agent, "sk.wait_until").kind
  local field = fields.named(kind, name)
  if field.element ~= "bool" or field.length then fail("sk.wait_until needs a bool field, not " .. field.label) end
  return pause_for(mind, { kind = kind, slot = agent[SLOT], id = agent[ID], field = field }, deadline(timeout))
end

---@param agent Agent
---@param timeout number?
---@return boolean
function M.wait_while_alive(agent, timeout)
  interpret("it waits")
  local mind = pausing_mind("sk.wait_while_alive")
  local kind = rows.meta_of_agent(agent, "sk.wait_while_alive").kind
  return pause_for(mind, { kind = kind, slot = agent[SLOT], id = agent[ID] }, deadline(timeout))
end

---@param given Ticket|Ticket[]
---@param timeout number?
---@return boolean
function M.await(given, timeout)
  interpret("it waits")
  local mind = pausing_mind("sk.await")
  local wake_at = deadline(timeout)
  local is_list = type(given) == "table" and not intrinsics.meta_of(given) and not queue.is_ticket(given)
  if not is_list then given = { given or false } end

  halting.poll_if_long(#given)
  local open = {}
  for _, ticket in pairs(given) do
    if not queue.is_ticket(ticket) then fail("sk.await needs a ticket, or a list of nothing but tickets") end
    if ticket._mind then open[#open + 1] = ticket end
  end
  for i = 1, #open do
    local waiters = open[i]._waiters or {}
    waiters[#waiters + 1] = mind
    open[i]._waiters = waiters
  end
  return pause_for(mind, { tickets = open, pending = #open }, wake_at)
end

---@param f function
function M.defer(f)
  interpret("it calls sk.defer")
  local mind = now.mind
  if not mind then tracebacks.fail("sk.defer can be called only in a mind") end
  if type(f) ~= "function" then fail("sk.defer needs a function, not " .. describe(f)) end
  fields.must_not_be_pure()
  local deferred = mind.deferred or {}
  deferred[#deferred + 1] = f
  mind.deferred = deferred
end

---Takes what resuming a model's own coroutine gave. A wait inside it pauses the whole mind.
---@param thread thread
---@param ok boolean
---@param first any
function M.pass_on(thread, ok, first, ...)
  if not rawequal(first, PAUSED) then return ok, first, ... end
  return M.pass_on(thread, coroutine.resume(thread, yield(PAUSED)))
end

return M
