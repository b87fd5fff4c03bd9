-- What skein.group needs to know of any agent's place in the chain of command, and a model has no need to ask.
local intrinsics = require "skein.private.core.intrinsics"
local names = require "skein.private.core.names"
local post = require "skein.private.minds.post"
local queue = require "skein.private.minds.queue"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"

local M = { PRIORITIES = post.PRIORITIES }
local SLOT = records.SLOT

---The name of an agent's leader field.
---@param agent Agent
---@return string
function M.leader_key(agent)
  local kind = rows.meta_of_agent(agent, "a group").kind
  if not kind.leader then intrinsics.fail(kind.name .. " has no sk.leader field, so it cannot join") end
  return kind.leader.name
end

---The priority of the most urgent order that an agent has, running or waiting.
---@param agent Agent
---@return number  -math.huge for none
function M.urgency(agent)
  intrinsics.interpret("it looks at a queue of orders")
  local kind = rows.meta_of_agent(agent, "a group").kind
  local mind = queue.existing_mind(kind, agent[SLOT])
  if not mind then return -math.huge end
  local running, first = mind.running, mind.first
  local urgency = running and running._mind and running._priority or -math.huge
  return math.max(urgency, first and first._priority or -math.huge)
end

names.give_all("standing", M)
return M
