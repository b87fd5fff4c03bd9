-- How a mind pauses, and when its pause is over.
local effects = require "skein.private.world.effects"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local queue = require "skein.private.minds.queue"
local report = require "skein.private.minds.report"

local M = {}
local C, worker, load, fail = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.fail
local now, interpret, describe = intrinsics.current(), intrinsics.interpret, messages.describe
local yield, ceil, type, HUGE = coroutine.yield, math.ceil, type, math.huge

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

local ONLY_DEATH = -1

local function refuse_pause(call)
  if not now.mind then
    report.fail(call .. " can be called only in a mind\nOnly the functions given to Kind:mind can pause.")
  end
  local where = now.depth > 0 and "a test or a reduced function" or now.pausing and "an initialiser"
  fail(("%s cannot be called in %s"):format(call, where or "a deferred function"))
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
  if load(kind.ids, row) ~= wait.id or load(kind.dead, row) ~= 0 then return not field end
  return field and load(field.columns[1].now, row) ~= 0 or nil
end

---Forgets what a mind was waiting for.
---@param mind Mind
function M.stop(mind)
  local tickets = mind.wait and mind.wait.tickets
  mind.wait = false
  for i = 1, tickets and #tickets or 0 do
    local waiters = tickets[i]._waiters
    for at = waiters and #waiters or 0, 1, -1 do
      if waiters[at] == mind then
        waiters[at] = waiters[#waiters]
        waiters[#waiters] = nil
        break
      end
    end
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
  local wait, slot = mind.wait, mind.agent[1]
  C.set_alarm(worker, kind.index, slot, mind.wake_at)
  if wait and wait.kind then
    C.watch(worker, kind.index, slot, wait.kind.index, wait.slot, wait.field and wait.field.resource or ONLY_DEATH)
  end
end

local function deadline(timeout) return timeout == nil and HUGE or tick_after(timeout, "a timeout") end

local function pause_for(mind, wait, wake_at)
  mind.wait, mind.wake_at = wait, wake_at
  local answer = M.outcome(mind)
  if answer == nil then answer = yield(PAUSED) end
  return answer
end

M.calls = {}

---@param ticks number
function M.calls.wait(ticks)
  interpret("it waits")
  local mind = pausing_mind("sk.wait")
  mind.wake_at = tick_after(ticks, "a wait")
  if ticks > 0 then yield(PAUSED) end
end

---@param agent Agent
---@param name string
---@param timeout number?
---@return boolean
function M.calls.wait_until(agent, name, timeout)
  interpret("it waits")
  local mind, kind = pausing_mind("sk.wait_until"), effects.meta_of_agent(agent, "sk.wait_until").kind
  local field = fields.named(kind, name)
  if field.element ~= "bool" or field.length then fail("sk.wait_until needs a bool field, not " .. field.label) end
  return pause_for(mind, { kind = kind, slot = agent[1], id = agent[2], field = field }, deadline(timeout))
end

---@param agent Agent
---@param timeout number?
---@return boolean
function M.calls.wait_while_alive(agent, timeout)
  interpret("it waits")
  local mind, kind = pausing_mind("sk.wait_while_alive"), effects.meta_of_agent(agent, "sk.wait_while_alive").kind
  return pause_for(mind, { kind = kind, slot = agent[1], id = agent[2] }, deadline(timeout))
end

---@param given Ticket|Ticket[]
---@param timeout number?
---@return boolean
function M.calls.await(given, timeout)
  interpret("it waits")
  local mind, wake_at, open = pausing_mind("sk.await"), deadline(timeout), {}
  if type(given) ~= "table" or intrinsics.meta_of(given) or queue.is_ticket(given) then given = { given or false } end
  for _, ticket in pairs(given) do
    if not queue.is_ticket(ticket) then fail("sk.await needs a ticket, or a list of nothing but tickets") end
    if ticket._mind then open[#open + 1] = ticket end
  end
  for i = 1, #open do
    local waiters = open[i]._waiters or {}
    open[i]._waiters, waiters[#waiters + 1] = waiters, mind
  end
  return pause_for(mind, { tickets = open, pending = #open }, wake_at)
end

---@param f function
function M.calls.defer(f)
  interpret("it calls sk.defer")
  local mind = now.mind
  if not mind then report.fail("sk.defer can be called only in a mind") end
  if type(f) ~= "function" then fail("sk.defer needs a function, not " .. describe(f)) end
  fields.must_not_be_pure()
  local deferred = mind.deferred or {}
  mind.deferred, deferred[#deferred + 1] = deferred, f
end

---Takes what resuming a model's own coroutine gave. A wait inside it pauses the whole mind.
---@param thread thread
function M.pass_on(thread, ok, first, ...)
  if not rawequal(first, PAUSED) then return ok, first, ... end
  return M.pass_on(thread, coroutine.resume(thread, yield(PAUSED)))
end

return M
