-- What skein.group needs to know of any agent's place in the chain of command, and a model has no need to ask.
local effects = require "skein.private.world.effects"
local intrinsics = require "skein.private.core.intrinsics"

local M = {}

---The name of an agent's leader field.
---@param agent Agent
---@return string
function M.leader_key(agent)
  local kind = effects.meta_of_agent(agent, "a group").kind
  return kind.leader and kind.leader.name or intrinsics.fail(kind.name .. " has no sk.leader field, so it cannot join")
end

---The priority of the most urgent order that an agent has, running or waiting.
---@param agent Agent
---@return number  -math.huge for none
function M.urgency(agent)
  intrinsics.interpret("it looks at a queue of orders")
  local brain = effects.meta_of_agent(agent, "a group").kind.brain
  local mind = brain and brain.minds[agent[1] + 1]
  if not mind then return -math.huge end
  local running, first = mind.running, mind.first
  local urgency = running and running._mind and running._priority or -math.huge
  return math.max(urgency, first and first._priority or -math.huge)
end

return M
