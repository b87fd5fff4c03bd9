-- The root of Lua's state: all that the engine holds of a model's own.
local constants = require "skein.private.minds.constants"
local ledger = require "skein.private.minds.ledger"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local things = require "skein.private.state.things"
local tickets = require "skein.private.minds.tickets"

local M = {
  ---Whether a restore has given a rule another function. Whoever reads it sets it back.
  rules_replaced = false,
  ---The same: whether it must be read again after the restore, and the minds and tickets that are in no roll yet.
  is_out_of_date = false,
  thawed = nil, ---@type (Mind|Ticket)[]?
}
local parts = things.parts

local Root = {}
M.object = setmetatable(model.required, Root)

---@param rule Rule
local function title_of(rule) return rule.role .. " " .. rule.name end

local function copy(from, into)
  for key, value in pairs(from) do into[key] = value end
  return into
end

local function save(required)
  local saved = { required = copy(required, parts {}), tables = parts {}, rules = parts {}, brains = parts {} }
  for table in pairs(names.open) do saved.tables[names.of[table]] = table end
  for _, rule in ipairs(model.rules) do saved.rules[title_of(rule)] = rule.run end
  for _, kind in ipairs(model.minded_kinds) do
    local brain = kind.brain
    saved.brains[kind.name] = parts { idle = brain.idle, orders = copy(brain.handlers, parts {}), minds = brain.minds }
  end
  saved.tickets = ledger.state
  if model.minded_kinds[1] then saved.held, saved.constants = tickets.held, copy(constants.list, parts {}) end
  return saved
end

local function fill(required, saved)
  for name in pairs(required) do required[name] = nil end
  copy(saved.required, required)
  ledger.restore(saved.tickets)
  tickets.held = saved.held or tickets.held
  constants.restore(saved.constants or {})
  M.thawed = saved.thawed
  M.is_out_of_date = saved.thawed ~= nil or #constants.list > #(saved.constants or {})

  for _, rule in ipairs(model.rules) do
    local run = saved.rules[title_of(rule)]
    assert(type(run) == "function", "a rule is missing")
    if run ~= rule.run then M.rules_replaced = true end
    rule.run = run
  end
  for _, kind in ipairs(model.minded_kinds) do
    local brain = saved.brains[kind.name]
    kind.brain.idle = brain.idle
    kind.brain.minds = brain.minds
    for name in pairs(kind.brain.handlers) do kind.brain.handlers[name] = assert(brain.orders[name]) end
  end
end

things.define({
  name = "model",
  make = function() return M.object end,
  save = save,
  fill = fill,
}, Root)

return M
