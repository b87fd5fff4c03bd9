-- Minds as commands and the viewer reach them.
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local plain = require "skein.private.host.plain"
local post = require "skein.private.minds.post"
local report = require "skein.private.minds.report"

local M = {}

---Checks an "order" command, and returns the change to make.
---@param command table
---@param missing string[]
---@return fun()
function M.prepare_order(command, missing)
  local agent, kind = plain.to_agent(command.to, missing)
  post.code_of(kind, command.order)
  local options = { priority = post.priority_of(command.priority or "player"), replace = command.replace }
  local argument = plain.to_lua(command.arg, missing)
  return function() post.order(agent, command.order, argument, options) end
end

---@param key string  such as "soldier/17"
---@return table|userdata  null for whatever has no mind
function M.describe(key)
  local rest, agent = keys.split(key)
  local kind = agent and #rest == 0 and intrinsics.meta_of(agent).kind
  if not (kind and kind.brain) then return keys.null end
  local mind, queue = kind.brain.minds[agent[1] + 1] or {}, {}
  local ticket = mind.first
  while ticket do
    queue[#queue + 1], ticket = { name = ticket._name, priority = ticket._priority }, ticket._after
  end
  return {
    leader = kind.leader and plain.from_lua(agent[kind.leader.name]) or keys.null,
    doing = agent.doing or keys.null,
    queue = queue,
    waiting_at = mind.thread and report.place(mind.thread) or keys.null,
  }
end

return M
