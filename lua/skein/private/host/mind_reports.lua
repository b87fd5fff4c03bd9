-- What a mind is doing, for the viewer and for the key "unit/7/mind".
local intrinsics = require "skein.private.core.intrinsics"
local native = require "skein.native"
local records = require "skein.private.core.records"
local roll = require "skein.private.minds.roll"
local tracebacks = require "skein.private.minds.tracebacks"
local values = require "skein.private.queries.values"

local M = {}
local SLOT, ID = records.SLOT, records.ID
local or_null = values.or_null

---@param agent Agent  of a kind that has a mind
---@return table  for a model, so it does not depend on the folder that the model is in
---@return { file: string, line: integer }? place  as errors show it
---@return { running: OpenOrder?, [integer]: OpenOrder } orders  the list is its queue
function M.of(agent)
  local kind = intrinsics.meta_of(agent).kind
  local doing = agent.doing -- It fails if the agent is dead.
  local found = native.mind_report(kind.index, agent[SLOT], agent[ID])
  local place, file = found.place, found.source
  local is_paused = place ~= nil
  if found.is_on_luajit then
    local thread = roll.get(kind.brain.minds, agent[SLOT]).thread
    is_paused = thread and coroutine.status(thread) == "suspended"
    if is_paused then place, file = tracebacks.place(thread) end
  end
  local queue = {}
  for rank, order in ipairs(found.orders) do queue[rank] = { name = order.name, priority = order.priority } end
  local report = {
    doing = or_null(doing),
    queue = queue,
    file = or_null(file),
    line = or_null(place and place.line),
    waiting_for = or_null(is_paused and found.waiting_for or nil),
    deadline = or_null(is_paused and found.deadline < math.huge and found.deadline or nil),
  }
  return report, place, found.orders
end

return M
