-- What the viewer asks besides keys. None of it is part of a run's state.
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local mind_reports = require "skein.private.host.mind_reports"
local model = require "skein.private.core.model"
local plain = require "skein.private.host.plain"
local tickets = require "skein.private.minds.tickets"
local values = require "skein.private.queries.values"

local M = {}

local MOST_REMEMBERED = 1024

-- The latest orders from outside, in a ring.
---@type { ticket: Ticket, to: string, tick: integer }[]
local remembered = {}
local orders_given = 0

---@param ticket Ticket
---@param to string  the key of the agent
function M.remember(ticket, to)
  remembered[orders_given % MOST_REMEMBERED + 1] = { ticket = ticket, to = to, tick = model.tick() }
  orders_given = orders_given + 1
end

---@return { open: integer, failed: { to: string, order: string, tick: integer }[] }
function M.recent_orders()
  local report = { open = 0, failed = {} }
  for _, each in ipairs(remembered) do
    -- The run may have gone back to before it was given.
    local state = each.tick <= model.tick() and tickets.is_current(each.ticket) and tickets.status_of(each.ticket)
    if state == "queued" or state == "running" then report.open = report.open + 1 end
    if state == "failed" then
      table.insert(report.failed, { to = each.to, order = each.ticket._name, tick = each.tick })
    end
  end
  return report
end

---An order's argument, if it is something that can be shown in a few words or on the map.
---@param order OpenOrder
---@return any
local function goal_of(order)
  local argument = tickets.argument_of(order)
  local sort = type(argument)
  if sort == "number" or sort == "string" then return argument end
  local meta = sort == "table" and intrinsics.meta_of(argument)
  return meta and (rawget(meta, "kind") or rawget(meta, "components")) and plain.from_lua(argument) or values.null
end

---@param key string  such as "soldier/17"
---@return table|userdata  null for whatever has no mind
function M.mind(key)
  local rest, agent = keys.split(key)
  local kind = agent and #rest == 0 and intrinsics.meta_of(agent).kind
  if not (kind and kind.brain) then return values.null end
  local report, place, orders = mind_reports.of(agent)
  report.leader = values.or_null(kind.leader and plain.from_lua(agent[kind.leader.name]))
  report.waiting_at = values.or_null(place)

  if agent.doing and orders.running then report.goal = goal_of(orders.running) end
  for i, order in ipairs(report.queue) do order.goal = goal_of(orders[i]) end
  return report
end

---@return table<string, any>  as the model's files have them
function M.param_defaults()
  local defaults = {}
  for name, param in pairs(model.params) do defaults[name] = param.default end
  return defaults
end

return M
