-- What `Simulation::call` can call. Arguments come from JSON and results go to it; `sk.null` is JSON's null.
local births = require "skein.private.world.births"
local fields = require "skein.private.world.fields"
local inspection = require "skein.private.host.inspection"
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local messages = require "skein.private.core.messages"
local mind_tickets = require "skein.private.minds.tickets"
local model = require "skein.private.core.model"
local params = require "skein.private.declare.params"
local plain = require "skein.private.host.plain"
local post = require "skein.private.minds.post"
local rows = require "skein.private.world.rows"
local tickets = require "skein.private.host.tickets"

local M = {}
local fail = intrinsics.fail

-- For each verb, a function that checks a command in full and returns the change to make, so that a command does
-- everything or nothing. Agents that it names and that are not alive go in `missing`.
---@type table<string, fun(command: table, missing: string[]): fun()>
local prepare = {}

local function prepare_param(name, value)
  local param = model.params[name] or fail(messages.unknown("the model", "param", name, model.params))
  local objection = params.objection(param, plain.to_lua(value, {}))
  if objection then fail(objection) end
  if param.read_at then
    local message = "param '%s' cannot change during a run, because %s:%d read it while the model loaded\n"
      .. "Give it its value at the start, as with --set."
    fail(message:format(name, param.read_at.file, param.read_at.line))
  end
  return function() model.param_values[name] = value end
end

local AXES = { x = 1, y = 2, z = 3 }

---Follows a field's name, and the indexes after it, as far as the last.
---@return table holder
---@return string|integer key
local function place_at(agent, field, indexes)
  local holder, key = agent, field.name
  for _, index in ipairs(indexes) do holder, key = holder[key], index end
  return holder, key
end

---The parts of a vector field as they stand. An agent that is missing has only zeros, and its command will fail.
local function parts_of(agent, field, indexes)
  if not agent then return { unpack({ 0, 0, 0 }, 1, field.components) } end
  local holder, key = place_at(agent, field, indexes)
  return { unpack(holder[key], 1, field.components) }
end

---`rest` is what follows the field in the key: perhaps an array's indexes, then perhaps an axis.
local function prepare_field(agent, field, rest, value, missing)
  local depth = #(field.sides or {})
  local indexes = {}
  while #indexes < depth and tonumber(rest[1] or "") do
    table.insert(indexes, tonumber(table.remove(rest, 1)))
    fields.elements_before(field, #indexes, indexes[#indexes]) -- It fails outside the array.
  end
  local axis = field.components > 1 and #indexes == depth and AXES[rest[1]]
  if axis and axis <= field.components then table.remove(rest, 1) end
  if #rest > 0 then fail(("%s has no part '%s' that can be set"):format(field.label, rest[1])) end

  if axis then
    local parts = parts_of(agent, field, indexes)
    parts[axis] = messages.number(plain.to_lua(value, missing), "a part of " .. field.label)
    value = parts
  end
  value = plain.to_field(field, value, missing, #indexes)
  return function()
    local holder, key = place_at(agent, field, indexes)
    holder[key] = value
  end
end

function prepare.set(command, missing)
  local group, rest = command.set:match("^([^/]*)/?(.*)$")
  if group == "params" then return prepare_param(rest, command.value) end
  if group == "metrics" then fail("a metric is measured, and cannot be set") end

  local kind = model.kind_named.globals
  local agent
  if group == "globals" and kind then
    agent = rows.agent(kind, 0)
  else
    local id
    id, rest = rest:match("^([^/]*)/?(.*)$")
    agent, kind = plain.to_agent(group .. "/" .. id, missing)
  end

  local parts = {}
  for part in rest:gmatch("[^/]+") do parts[#parts + 1] = part end
  local name = table.remove(parts, 1) or fail(("the key '%s' needs a field at its end"):format(command.set))
  if kind.keys[name] and not kind.fields[name] then fail(("the %s of a %s cannot be set"):format(name, kind.name)) end
  return prepare_field(agent, fields.named(kind, name), parts, command.value, missing)
end

function prepare.spawn(command, missing)
  local kind = plain.to_kind(command.spawn)
  if kind.fixed_count then fail(("the members of '%s' are fixed, so none can be born"):format(kind.name)) end
  local given = command.fields or {}
  local first_values = {}
  for _, name in ipairs(messages.sorted_keys(given)) do
    first_values[name] = plain.to_field(fields.named(kind, name), given[name], missing)
  end
  if kind.position and not first_values[kind.position.name] then
    fail(("a new %s needs its position, '%s'"):format(kind.name, kind.position.name))
  end
  return function() births.spawn(kind, first_values) end
end

function prepare.order(command, missing)
  local agent, kind = plain.to_agent(command.to, missing)
  post.code_of(kind, command.order) -- It fails if the kind has no such order.
  local options = { priority = post.priority_of(command.priority or "player"), replace = command.replace }
  local argument = plain.to_lua(command.arg, missing)
  return function()
    local ticket = post.order(agent, command.order, argument, options)
    mind_tickets.mark_command(ticket, true)
    inspection.remember(ticket, command.to)
  end
end

local function prepared(command, missing)
  if command.set then return prepare.set(command, missing) end
  if command.spawn then return prepare.spawn(command, missing) end
  if command.orders then return tickets.prepare_orders(command, missing) end
  if command.cancel then return tickets.prepare_cancel(command) end
  return prepare.order(command, missing)
end

---Fails if the command is wrong for the model.
---@param command table
function M.check(command) prepared(command, {}) end

---@param command table
---@return string?  why it failed alone
function M.apply(command)
  local missing = {}
  local change = prepared(command, missing)
  if missing[1] then return missing[1] .. " is not alive" end
  change()
end

---@param key string
---@return any
function M.get(key) return plain.from_lua(keys.get(key)) end

M.mind = inspection.mind
M.recent_orders = inspection.recent_orders
M.param_defaults = inspection.param_defaults
M.count_tickets = tickets.count
M.ticket_states = tickets.states

---@return table<string, string>  the files for editors, by their paths
function M.annotations() return require("skein.private.host.annotations").files() end

---For benchmarks and tests of leaks.
---@return number  bytes that are in use
function M.lua_heap()
  collectgarbage()
  return collectgarbage("count") * 1024
end

return M
