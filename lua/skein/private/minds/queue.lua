-- A mind's orders: its queue, the one that is running, and their tickets. Nothing here runs a model's code; what a
-- change means for the coroutine is settled at the mind's next turn.
--
-- The queue is a list of tickets linked both ways, the highest priority first. A new ticket goes behind all that are
-- at least as high, and an interrupted one ahead of its equals, so equals always run in the order that they were given.
-- A place is found by walking from the back. Once that has been a long walk, the queue has an index until it empties.
local calls = require "skein.private.core.calls"
local changes = require "skein.private.core.changes"
local fields = require "skein.private.world.fields"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local levels = require "skein.private.minds.levels"
local messages = require "skein.private.core.messages"
local names = require "skein.private.core.names"
local records = require "skein.private.core.records"
local roll = require "skein.private.minds.roll"
local rows = require "skein.private.world.rows"

local M = {}
local C, worker, load, store, fail = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.store, intrinsics.fail
local getmetatable, setmetatable = getmetatable, setmetatable
local SLOT, ID = records.SLOT, records.ID
local now = intrinsics.current()

-- The raw value of the field `doing` while no order runs.
local NO_ORDER = 0
M.NO_ORDER = NO_ORDER

---@class Mind  Most have eight members, so that their tables stay small.
---@field agent Agent
---@field thread thread|false    of the running order, or of idle
---@field running Ticket|false   stays after a cancel, until the next turn
---@field first Ticket|false     of the queue, which goes by priority and then by age
---@field last Ticket|false
---@field deferred function[]|false
---@field wake_at number
---@field wait Wait|false
---@field levels Levels?

---@class Ticket
---@field _state "queued"|"running"|"done"|"failed"|"cancelled"
---@field _mind Mind|false  false once it has ended
---@field _name string
---@field _argument any
---@field _priority number
---@field _before Ticket|false
---@field _after Ticket|false
---@field _waiters Mind[]|false

local Mind = {}
local Ticket = names.give("ticket meta", {})
M.Mind, M.Ticket = Mind, Ticket

local LONGEST_WALK = 64

---@class Origin  A command from outside that gave an order.
---@field name string  of that order
---@field has_warned boolean

-- For the tickets of such orders, and of those that their handlers give. A ninth member would double a ticket's size.
---@type table<Ticket, Origin>
local origins = setmetatable({}, { __mode = "k" })
local any_origins = false

---@param ticket Ticket
---@param origin Origin
function M.set_origin(ticket, origin)
  origins[ticket] = origin
  any_origins = true
end

---@param ticket Ticket|false?
---@return Origin?  nil for an order that is the model's own
function M.origin_of(ticket) return ticket and origins[ticket] or nil end

---The mind in a slot, if it has been made.
---@param kind Kind
---@param slot integer
---@return Mind|false?
function M.existing_mind(kind, slot) return kind.brain and kind.brain.minds[slot + 1] end

---Frees the slot of a mind whose agent has died.
---@param kind Kind
---@param slot integer
function M.forget_mind(kind, slot)
  local brain = kind.brain
  if brain.roll then roll.set(brain.roll, brain.minds[slot + 1].agent[ID], nil) end
  brain.minds[slot + 1] = false
end

---@param agent Agent
---@return Mind
function M.new_mind(agent)
  local mind = {
    agent = agent,
    thread = false, running = false, first = false, last = false, deferred = false, wake_at = 0, wait = false,
  }
  setmetatable(mind, Mind)
  return mind
end

---@param state string
---@param mind Mind|false
---@param name string
---@param argument any
---@param priority number
---@return Ticket
function M.new_ticket(state, mind, name, argument, priority)
  local ticket = {
    _state = state, _mind = mind, _name = name, _argument = argument, _priority = priority,
    _before = false, _after = false, _waiters = false,
  }
  setmetatable(ticket, Ticket)
  return ticket
end

---The mind in a slot, made if need be.
---@param kind Kind
---@param slot integer
---@return Mind
function M.mind_at(kind, slot)
  local minds = kind.brain.minds
  local mind = minds[slot + 1]
  if mind then return mind end
  mind = M.new_mind(rows.agent(kind, load(kind.row_of_slot, slot)))
  minds[slot + 1] = mind
  if kind.brain.roll then roll.set(kind.brain.roll, mind.agent[ID], mind) end
  return mind
end

local function wake(mind)
  if mind ~= now.mind then C.wake(worker, getmetatable(mind.agent).kind.index, mind.agent[SLOT]) end
end

-- Every change to a mind's orders comes here. These columns are not a rule's own writes, so its access lists need not
-- have them.
local function show(field, mind, raw)
  changes.note(mind)
  store(field.columns[1].now, load(field.kind.row_of_slot, mind.agent[SLOT]), raw)
  C.raise_version(worker, field.resource)
end

local function brain_of(mind) return getmetatable(mind.agent).kind.brain end

---@return integer  the queue's new length
local function count(mind, change)
  local queued = brain_of(mind).queued
  local row = load(queued.kind.row_of_slot, mind.agent[SLOT])
  local length = load(queued.columns[1].now, row) + change
  show(queued, mind, length)
  return length
end

local function ends_level(ticket) return not ticket._after or ticket._after._priority ~= ticket._priority end

local function index(mind)
  mind.levels = levels.new()
  local ticket = mind.first
  local passed = 0
  while ticket do
    if ends_level(ticket) then levels.set_last(mind.levels, ticket) end
    ticket = ticket._after
    passed = passed + 1
    halting.poll_now_and_then(passed)
  end
end

-- For a ticket that is about to leave the queue.
local function unindex(mind, ticket)
  local before = ticket._before
  if not (before or ticket._after) then
    mind.levels = nil
  elseif ends_level(ticket) and before and before._priority == ticket._priority then
    levels.set_last(mind.levels, before)
  elseif ends_level(ticket) then
    levels.remove(mind.levels, ticket._priority)
  end
end

---@return Ticket|false  the last that is at least as high
local function last_from(mind, priority)
  if not mind.levels then
    local ticket = mind.last
    for _ = 1, LONGEST_WALK do
      if not ticket or ticket._priority >= priority then return ticket end
      ticket = ticket._before
    end
    index(mind)
  end
  return levels.last_from(mind.levels, priority)
end

---Puts a ticket behind `before`, or first if that is false.
---@return integer  the queue's new length
local function link(mind, ticket, before)
  local after = mind.first
  if before then after = before._after end
  ticket._before, ticket._after = before, after
  if before then before._after = ticket else mind.first = ticket end
  if after then after._before = ticket else mind.last = ticket end
  if mind.levels and ends_level(ticket) then levels.set_last(mind.levels, ticket) end
  return count(mind, 1)
end

local function unlink(mind, ticket)
  if mind.levels then unindex(mind, ticket) end
  local before, after = ticket._before, ticket._after
  if before then before._after = after else mind.first = after end
  if after then after._before = before else mind.last = before end
  ticket._before, ticket._after = false, false
  count(mind, -1)
end

---Does nothing to a ticket that has ended.
---@param ticket Ticket
---@param state "done"|"failed"|"cancelled"
function M.finish(ticket, state)
  local mind, waiters = ticket._mind, ticket._waiters
  if not mind then return end
  if ticket._state == "queued" then unlink(mind, ticket) else show(brain_of(mind).doing, mind, NO_ORDER) end
  changes.note(ticket)
  ticket._state = state
  ticket._mind = false
  ticket._argument = false
  ticket._waiters = false

  if not waiters then return end
  for i = 1, #waiters do
    local wait = waiters[i].wait
    changes.note(waiters[i])
    wait.pending = wait.pending - 1
    if wait.pending == 0 then wake(waiters[i]) end
  end
end

---@param mind Mind
---@return Ticket
function M.start_first(mind)
  local ticket = mind.first
  local brain = brain_of(mind)
  unlink(mind, ticket)
  changes.note(ticket)
  ticket._state = "running"
  mind.running = ticket
  show(brain.doing, mind, brain.doing.codes[ticket._name])
  return ticket
end

---Puts the running order back, ahead of its equals. The walk passes only orders that came since it started.
---@param mind Mind
function M.interrupt(mind)
  local ticket = mind.running
  local before, after = false, mind.first
  while after and after._priority > ticket._priority do before, after = after, after._after end
  changes.note(ticket)
  ticket._state = "queued"
  link(mind, ticket, before)
  show(brain_of(mind).doing, mind, NO_ORDER)
end

---For a mind whose model has been edited. What it was running ends at its next turn, as if interrupted, and orders that
---the model no longer has fail. `doing` and `queued` must be as at birth.
---@param mind Mind
function M.start_again(mind)
  local running = mind.running
  local ticket = mind.first
  while ticket do
    count(mind, 1)
    ticket = ticket._after
  end
  if running and running._mind then M.interrupt(mind) end
  if mind.thread then mind.running = M.new_ticket("cancelled", false, running and running._name or "idle", false, 0) end

  ticket = mind.first
  while ticket do
    local after = ticket._after
    if not brain_of(mind).handlers[ticket._name] then M.finish(ticket, "failed") end
    ticket = after
  end
  changes.note(mind)
  wake(mind)
end

local function cancel_up_to(mind, priority)
  if mind.running and mind.running._priority <= priority then M.finish(mind.running, "cancelled") end
  local cancelled = 0
  while mind.last and mind.last._priority <= priority do
    M.finish(mind.last, "cancelled")
    cancelled = cancelled + 1
    halting.poll_now_and_then(cancelled)
  end
end

local MOST_OWN_ORDERS = 100000

-- The mind that last gave itself an order, the round of turns in which it did, and how many it gave in that.
local orderer
local orderer_run = 0
local own_orders = 0

local function count_own_order(mind)
  if orderer ~= mind or orderer_run ~= now.run then
    orderer = mind
    orderer_run = now.run
    own_orders = 0
  end
  own_orders = own_orders + 1
  if own_orders > MOST_OWN_ORDERS then
    fail(("this mind orders itself without end: %d times in one turn\nPause in between, with sk.wait(1).")
      :format(MOST_OWN_ORDERS))
  end
end

---@param kind Kind
---@param row integer?  nil for the dead
---@param name string
---@param argument any
---@param priority number
---@param replace boolean
---@return Ticket
function M.give(kind, row, name, argument, priority, replace)
  local mind = row and M.mind_at(kind, load(kind.slots, row)) or false
  local ticket = M.new_ticket(mind and "queued" or "failed", mind, name, argument, priority)
  if not mind then return ticket end
  if mind == now.mind then count_own_order(mind) end
  if any_origins and now.mind then origins[ticket] = M.origin_of(now.mind.running) end
  if replace then cancel_up_to(mind, priority) end

  local before = mind.last
  if before and before._priority < priority then before = last_from(mind, priority) end
  local length = link(mind, ticket, before)
  if length > kind.brain.max_orders then M.finish(mind.last, "failed") end

  local running = mind.running
  local is_busy = running and running._mind and running._priority >= priority
  if not is_busy then wake(mind) end
  return ticket
end

---@param value any
---@return boolean
function M.is_ticket(value) return getmetatable(value) == Ticket end

---@param ticket Ticket
function M.cancel(ticket)
  if not M.is_ticket(ticket) then fail("'cancel' is called with a colon, as in ticket:cancel()") end
  fields.must_not_be_pure()
  if now.deferred then
    fail("this module cancels an order\nAgents act all at once here. Give the module turns = \"id\", or give an order"
      .. " with replace = true.")
  end
  local mind = ticket._mind
  M.finish(ticket, "cancelled")
  if mind and mind.running == ticket then wake(mind) end
end

local MEMBERS = { status = true, cancel = true }
local METHODS = calls.of("Ticket")

-- An order that has no argument has nil for `_argument`, so our own uses of that member come here too.
function Ticket.__index(ticket, key)
  intrinsics.interpret("it uses a ticket")
  if key == "status" then return ticket._state end
  if key == "cancel" then return METHODS.cancel end
  if key ~= "_argument" then fail(messages.unknown("a ticket", "member", key, MEMBERS)) end
end

function Ticket.__newindex(ticket, key, value)
  intrinsics.interpret("it uses a ticket")
  if key ~= "_argument" then fail("a ticket cannot be assigned to") end
  rawset(ticket, key, value)
end

function Ticket.__tostring(ticket) return ("order '%s' (%s)"):format(ticket._name, ticket._state) end

return M
