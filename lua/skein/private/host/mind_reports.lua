-- What a mind is doing, for the viewer.
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local plain = require "skein.private.host.plain"
local queue = require "skein.private.minds.queue"
local records = require "skein.private.core.records"
local tracebacks = require "skein.private.minds.tracebacks"
local values = require "skein.private.queries.values"

local M = {}
local SLOT = records.SLOT
local null = values.null

---@param mind Mind|false?
---@return { name: string, priority: number }[]
local function waiting_orders(mind)
  local orders = {}
  local ticket = mind and mind.first
  while ticket do
    table.insert(orders, { name = ticket._name, priority = ticket._priority })
    ticket = ticket._after
  end
  return orders
end

---@param key string  such as "soldier/17"
---@return table|userdata  null for whatever has no mind
function M.describe(key)
  local rest, agent = keys.split(key)
  if not agent or #rest > 0 then return null end
  local kind = intrinsics.meta_of(agent).kind
  if not kind.brain then return null end

  local mind = queue.existing_mind(kind, agent[SLOT])
  return {
    leader = kind.leader and plain.from_lua(agent[kind.leader.name]) or null,
    doing = agent.doing or null,
    queue = waiting_orders(mind),
    waiting_at = mind and mind.thread and tracebacks.place(mind.thread) or null,
  }
end

return M
