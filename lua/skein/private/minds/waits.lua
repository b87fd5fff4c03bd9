-- How a mind pauses, and when its pause is over.
--
-- A paused mind has a tick to wake at, and perhaps a Wait. The agenda gives it a turn whenever either may be over, and
-- `outcome` then looks at the world to see whether it is. So a needless waking changes nothing.
local abi = require "skein.private.core.abi"
local changes = require "skein.private.core.changes"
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

---@class Wait  For an agent, perhaps with a field; or for tickets; or for any of several conditions.
---@field kind Kind?
---@field slot integer?
---@field id number?
---@field field Field?
---@field tickets Ticket[]?
---@field pending integer?  how many more of those must end before the mind is woken
---@field any Wait[]?  the conditions, each of an agent or of one ticket
---@field ticket Ticket?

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

---@param wait Wait
---@return boolean?
local function answer_of_agent(wait)
  local kind, field = wait.kind, wait.field
  local row = load(kind.row_of_slot, wait.slot)
  local is_dead = load(kind.ids, row) ~= wait.id or load(kind.dead, row) ~= ALIVE
  if is_dead then return not field end
  if not field then return nil end
  local raw = load(field.columns[1].now, row)
  if field.target then return field.decode(field, raw) ~= nil or nil end
  return raw ~= 0 or nil
end

---@param conditions Wait[]
---@return integer|false?
local function answer_to_any(conditions)
  local answer
  for i = 1, #conditions do
    local condition = conditions[i]
    local is_met
    if condition.ticket then is_met = not condition.ticket._mind or nil else is_met = answer_of_agent(condition) end
    if is_met then return i end
    if is_met == false then answer = false end
  end
  return answer
end

---What the wait's call will return; nil while it goes on.
local function answer_to(wait)
  if wait.kind then return answer_of_agent(wait) end
  if wait.any then return answer_to_any(wait.any) end
  return wait.pending == 0 or nil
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
    if waiters then
      changes.note(tickets[i])
      remove_waiter(waiters, mind)
    end
  end
end

---@param mind Mind
---@return boolean|integer?  nil while its wait goes on
function M.outcome(mind)
  local wait = mind.wait
  if not wait then return mind.wake_at <= now.tick or nil end
  local answer = answer_to(wait)
  if answer == nil and mind.wake_at > now.tick then return nil end
  M.stop(mind)
  return answer or false
end

local function watch(kind, slot, wait)
  local resource = wait.field and wait.field.resource or ONLY_DEATH
  C.watch(worker, kind.index, slot, wait.kind.index, wait.slot, resource)
end

---Has the agenda wake a mind when its wait may be over.
---@param mind Mind
---@param kind Kind
function M.sleep(mind, kind)
  local wait = mind.wait
  local slot = mind.agent[SLOT]
  C.set_alarm(worker, kind.index, slot, mind.wake_at)
  if not wait then return end
  if wait.kind then watch(kind, slot, wait) end
  if not wait.any then return end
  for i = 1, #wait.any do
    if wait.any[i].kind then watch(kind, slot, wait.any[i]) end
  end
end

local function deadline(timeout) return timeout == nil and HUGE or tick_after(timeout, "a timeout") end

local function pause_for(mind, wait, wake_at)
  mind.wait, mind.wake_at = wait, wake_at
  local answer = M.outcome(mind)
  if answer == nil then answer = yield(PAUSED) end
  return answer
end
M.pause_for = pause_for

local function add_waiter(tickets, mind)
  for i = 1, #tickets do
    local waiters = tickets[i]._waiters or {}
    waiters[#waiters + 1] = mind
    tickets[i]._waiters = waiters
    changes.note(tickets[i])
  end
end

---@return Wait
local function on_field(agent, name, call)
  local kind = rows.meta_of_agent(agent, call).kind
  local field = fields.named(kind, name)
  if not field.may_be_awaited then fail(call .. " needs a bool field or a ref, not " .. field.label) end
  return { kind = kind, slot = agent[SLOT], id = agent[ID], field = field }
end

---@return Wait
local function on_death(agent, call)
  return { kind = rows.meta_of_agent(agent, call).kind, slot = agent[SLOT], id = agent[ID] }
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
  return pause_for(mind, on_field(agent, name, "sk.wait_until"), deadline(timeout))
end

---@param agent Agent
---@param timeout number?
---@return boolean
function M.wait_while_alive(agent, timeout)
  interpret("it waits")
  local mind = pausing_mind("sk.wait_while_alive")
  return pause_for(mind, on_death(agent, "sk.wait_while_alive"), deadline(timeout))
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
  add_waiter(open, mind)
  return pause_for(mind, { tickets = open, pending = #open }, wake_at)
end

local ANY_FORM = "\nWrite sk.wait_any({ { me, \"arrived\" }, foe, ticket }, timeout)."

---@return Wait
local function condition_of(given, place)
  if queue.is_ticket(given) then return { ticket = given } end
  local meta = intrinsics.meta_of(given)
  if meta and meta.kind then return on_death(given, "sk.wait_any") end
  if type(given) == "table" and not meta and given[2] then return on_field(given[1], given[2], "sk.wait_any") end
  local form = "condition %d of sk.wait_any must be an agent and a field, an agent or a ticket, not %s"
  fail(form:format(place, describe(given)) .. ANY_FORM)
end

---@param given any[]
---@param timeout number?
---@return integer|false
function M.wait_any(given, timeout)
  interpret("it waits")
  local mind = pausing_mind("sk.wait_any")
  if type(given) ~= "table" or intrinsics.meta_of(given) or queue.is_ticket(given) or next(given) == nil then
    fail("sk.wait_any needs a list of conditions, not " .. describe(given) .. ANY_FORM)
  end
  local wake_at = deadline(timeout)

  local conditions, open = {}, {}
  halting.poll_if_long(#given)
  for i = 1, math.max(table.maxn(given), 1) do
    conditions[i] = condition_of(given[i], i)
    local ticket = conditions[i].ticket
    if ticket and ticket._mind then open[#open + 1] = ticket end
  end
  add_waiter(open, mind)
  return pause_for(mind, { any = conditions, tickets = open, pending = 1 }, wake_at)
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

return M
