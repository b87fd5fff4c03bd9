-- What a mind is doing, for the viewer and for the key "unit/7/mind".
local intrinsics = require "skein.private.core.intrinsics"
local queue = require "skein.private.minds.queue"
local records = require "skein.private.core.records"
local tracebacks = require "skein.private.minds.tracebacks"
local values = require "skein.private.queries.values"

local M = {}
local SLOT = records.SLOT
local or_null = values.or_null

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

---@param wait Wait|false
---@return string
local function in_words(wait)
  if not wait then return "ticks" end
  if wait.ticket then return ("order '%s'"):format(wait.ticket._name) end
  if wait.any then
    local conditions = {}
    for i, condition in ipairs(wait.any) do conditions[i] = in_words(condition) end
    return table.concat(conditions, " or ")
  end
  if wait.tickets then return ("%d order%s"):format(wait.pending, wait.pending == 1 and "" or "s") end
  local agent = tostring(intrinsics.record(wait.kind.metas.held, wait.slot, wait.id))
  return wait.field and agent .. "/" .. wait.field.name or "the death of " .. agent
end

---@param agent Agent  of a kind that has a mind
---@return table  for a model, so it does not depend on the folder that the model is in
---@return { file: string, line: integer }? place  as errors show it
function M.of(agent)
  local mind = queue.existing_mind(intrinsics.meta_of(agent).kind, agent[SLOT])
  local is_paused = mind and mind.thread and coroutine.status(mind.thread) == "suspended"
  local place, file
  if is_paused then place, file = tracebacks.place(mind.thread) end
  local report = {
    doing = or_null(agent.doing),
    queue = waiting_orders(mind),
    file = or_null(file),
    line = or_null(place and place.line),
    waiting_for = or_null(is_paused and in_words(mind.wait) or nil),
    deadline = or_null(is_paused and mind.wake_at < math.huge and mind.wake_at or nil),
  }
  return report, place
end

return M
