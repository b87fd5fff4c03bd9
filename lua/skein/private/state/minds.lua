-- Saves and restores what LuaJIT has of minds and tickets. src/script/flatten.cpp joins that to the engine's part.
local abi = require "skein.private.core.abi"
local records = require "skein.private.core.records"
local roll = require "skein.private.minds.roll"
local stacks = require "skein.private.state.stacks"
local steps = require "skein.private.minds.steps"
local things = require "skein.private.state.things"
local tickets = require "skein.private.minds.tickets"

local M = {}
local NOTHING = abi.minds.NOTHING
local ENDED = { done = true, failed = true, cancelled = true }

things.define({
  name = "ticket",
  make = function() return tickets.new(NOTHING, "", 0) end,

  save = function(ticket)
    return {
      number = ticket._number ~= NOTHING and ticket._number or nil, status = ticket._status or nil,
      name = ticket._name, priority = ticket._priority, argument = rawget(ticket, "_argument"),
    }
  end,

  -- One that was open, and is now in nobody's queue, has failed.
  fill = function(ticket, saved)
    ticket._number = saved.number or NOTHING
    ticket._status = not saved.number and (ENDED[saved.status] and saved.status or "failed")
    ticket._name = assert(saved.name)
    ticket._priority = assert(saved.priority)
    rawset(ticket, "_argument", nil)
    if saved.number then rawset(ticket, "_argument", saved.argument) end
  end,
}, tickets.Ticket)

things.define({
  name = "mind",
  make = function() return steps.new_mind(false) end,

  save = function(mind)
    return { agent = mind.agent, deferred = things.list(mind.deferred), stack = mind.thread or nil }
  end,

  fill = function(mind, saved)
    mind.agent = assert(saved.agent)
    mind.deferred = saved.deferred or false
    mind.thread = saved.stack and steps.free_thread() or false
    if saved.stack then stacks.enter(mind.thread, saved.stack) end
  end,
}, steps.Mind)

---Enters minds and tickets that have been restored from outside their rolls. Call it when all has been filled.
---@param objects (Mind|Ticket)[]
function M.enrol(objects)
  for _, object in ipairs(objects) do
    if getmetatable(object) == tickets.Ticket then
      roll.set(tickets.held, object._number, object)
    else
      roll.set(getmetatable(object.agent).kind.brain.minds, object.agent[records.SLOT], object)
    end
  end
end

return M
