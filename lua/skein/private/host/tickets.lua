-- Orders that a host gives to many agents at once, and their tickets. The functions that prepare a command are as
-- those of outside.lua.
local intrinsics = require "skein.private.core.intrinsics"
local ledger = require "skein.private.minds.ledger"
local loops = require "skein.private.queries.loops"
local plain = require "skein.private.host.plain"
local post = require "skein.private.minds.post"
local tickets = require "skein.private.minds.tickets"

local M = {}
local fail = intrinsics.fail

---@param numbers integer[]
local function check_tickets(numbers)
  for _, number in ipairs(numbers) do
    if number < 1 or number > ledger.count() then
      fail(("there is no ticket %d: this run has had %d"):format(number, ledger.count()))
    end
  end
end

---The order of an agent that has died fails, as it does in a model.
---@param command table
---@param missing string[]
---@return fun()
function M.prepare_orders(command, missing)
  local kind = plain.to_kind(command.kind)
  local name, ids, each = command.orders, command.ids, command.each
  post.code_of(kind, name) -- It fails if the kind has no such order.
  local options = { priority = post.priority_of(command.priority or "player"), replace = command.replace }
  if each and #each ~= #ids then fail(("there are %d arguments for %d agents"):format(#each, #ids)) end
  local arguments = {}
  for i = 1, #ids do
    local given = command.arg
    if each then given = each[i] end
    arguments[i] = plain.to_lua(given, missing)
  end

  return function()
    for i, id in ipairs(ids) do
      local agent = loops.get(kind, id)
      local ticket = agent and post.order(agent, name, arguments[i], options)
        or tickets.give_to_nobody(kind, name, options.priority)
      tickets.mark_command(ticket, i == 1)
      ledger.add(ticket)
    end
  end
end

---@param command table
---@return fun()
function M.prepare_cancel(command)
  check_tickets(command.cancel)
  return function()
    for _, number in ipairs(command.cancel) do
      local _, ticket = ledger.find(number)
      if ticket then tickets.cancel(ticket) end
    end
  end
end

---@param numbers integer[]
---@return string[]
function M.states(numbers)
  check_tickets(numbers)
  local states = {}
  for i, number in ipairs(numbers) do states[i] = ledger.find(number) end
  return states
end

M.count = ledger.count

return M
