-- What skein.group needs to know of any agent's place in the chain of command, and a model has no need to ask.
local intrinsics = require "skein.private.core.intrinsics"
local names = require "skein.private.core.names"
local post = require "skein.private.minds.post"
local rows = require "skein.private.world.rows"

local M = { PRIORITIES = post.PRIORITIES }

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
  if not intrinsics.current().mind then intrinsics.interpret("it looks at a queue of orders") end
  local meta = rows.meta_of_agent(agent, "a group")
  return intrinsics.C.urgency(intrinsics.worker, meta.kind.index, (rows.slot_and_id(meta, agent)))
end

names.give_all("standing", M)
return M
