-- Saves and restores minds and tickets.
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"
local queue = require "skein.private.minds.queue"
local records = require "skein.private.core.records"
local roll = require "skein.private.minds.roll"
local stacks = require "skein.private.state.stacks"
local things = require "skein.private.state.things"
local turns = require "skein.private.minds.turns"

local M = {}
local parts, list = things.parts, things.list
local SLOT, ID = records.SLOT, records.ID

things.define({
  name = "ticket",
  make = function() return queue.new_ticket("failed", false, "", false, 0) end,

  save = function(ticket)
    local origin = queue.origin_of(ticket)
    return {
      name = ticket._name, argument = rawget(ticket, "_argument"), priority = ticket._priority, status = ticket._state,
      mind = ticket._mind or nil, waiters = list(ticket._waiters), command = origin and origin.name,
    }
  end,

  -- One that is queued gets its links from its mind.
  fill = function(ticket, saved)
    ticket._name = saved.name
    ticket._argument = saved.argument
    ticket._priority = saved.priority
    ticket._state = saved.status
    ticket._mind = saved.mind or false
    ticket._waiters = saved.waiters or false
    if saved.status ~= "queued" then ticket._before, ticket._after = false, false end
    if saved.command and not queue.origin_of(ticket) then
      queue.set_origin(ticket, { name = saved.command, has_warned = false })
    end
  end,
}, queue.Ticket)

---@param wait Wait
local function save_wait(wait)
  local saved = parts { tickets = list(wait.tickets), pending = wait.pending, ticket = wait.ticket }
  if wait.kind then
    saved.agent = intrinsics.record(wait.kind.metas.held, wait.slot, wait.id)
    saved.field = wait.field and wait.field.name
  end
  if wait.any then
    saved.any = parts {}
    for i, condition in ipairs(wait.any) do saved.any[i] = save_wait(condition) end
  end
  return saved
end

---@return Wait
local function restored_wait(saved)
  local wait = { tickets = saved.tickets or saved.pending and {}, pending = saved.pending, ticket = saved.ticket }
  if saved.agent then
    wait.kind = getmetatable(saved.agent).kind
    wait.slot, wait.id = saved.agent[SLOT], saved.agent[ID]
    wait.field = saved.field and assert(wait.kind.fields[saved.field])
  end
  if saved.any then
    wait.any = {}
    for i, condition in ipairs(saved.any) do wait.any[i] = restored_wait(condition) end
  end
  return wait
end

---@param mind Mind
local function queued_by(mind)
  if not mind.first then return nil end
  local tickets = parts {}
  local ticket = mind.first
  while ticket do
    tickets[#tickets + 1] = ticket
    ticket = ticket._after
  end
  return tickets
end

---@param mind Mind
---@param tickets Ticket[]
local function link_queue(mind, tickets)
  mind.levels = nil
  mind.first, mind.last = tickets[1] or false, tickets[#tickets] or false
  for i = 1, #tickets do tickets[i]._before, tickets[i]._after = tickets[i - 1] or false, tickets[i + 1] or false end
end

local NO_TICKETS = {}

things.define({
  name = "mind",
  make = function() return queue.new_mind(false) end,

  save = function(mind)
    return {
      agent = mind.agent, running = mind.running or nil, queue = queued_by(mind), deferred = list(mind.deferred),
      stack = mind.thread or nil, deadline = mind.thread and mind.wake_at or nil,
      wait = mind.wait and save_wait(mind.wait) or nil,
    }
  end,

  fill = function(mind, saved)
    mind.agent = assert(saved.agent)
    mind.running = saved.running or false
    mind.deferred = saved.deferred or false
    mind.wake_at = saved.deadline or 0
    mind.wait = saved.wait and restored_wait(saved.wait) or false
    mind.thread = saved.stack and turns.free_thread() or false
    link_queue(mind, saved.queue or NO_TICKETS)
    if saved.stack then stacks.enter(mind.thread, saved.stack) end
  end,
}, queue.Mind)

---Call it once, when the model has loaded.
function M.start_rolls()
  for _, kind in ipairs(model.minded_kinds) do roll.start(kind.brain) end
end

---Call it when all has been restored.
function M.follow_rolls()
  for _, kind in ipairs(model.minded_kinds) do roll.follow(kind.brain) end
end

return M
