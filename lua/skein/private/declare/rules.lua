-- Declares modules, setup steps and metrics.
local abi = require "skein.private.core.abi"
local declared_fields = require "skein.private.declare.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local types = require "skein.private.world.types"
local view = require "skein.private.declare.view"

local M = {}
local fail = intrinsics.fail
local describe = messages.describe

---@class Rule  Read by src/script/declarations.cpp.
---@field name string
---@field role "module"|"setup"|"metric"
---@field run function
---@field kind Kind?
---@field turns "id"|"random"|"by field"?
---@field turn_field Field?  known once the model has loaded
---@field shares_draws boolean?

local OPTIONS = {
  each = "table", run = "function", when = "string", every = "number", stagger = "boolean", passes = "number|string",
  turns = "string|table", compiled = "boolean", reads = "table", writes = "table", modifies = "table",
  creates = "table",
}
local METRIC_OPTIONS = { every = "number", compiled = "boolean", color = "string|table" }
-- Of an entry in an access list.
local ENTRY = { "string", type = "any", meaning = "string", per_element = "boolean" }
local LARGEST_COUNT = 2 ^ 31 - 1
local UNTIL_STABLE = abi.passes.UNTIL_STABLE

local names = { module = {}, metric = {}, setup = {} }

local function add(rule)
  if type(rule.name) ~= "string" or rule.name == "" then
    fail(("a %s needs a name, not %s"):format(rule.role, describe(rule.name)))
  end
  if names[rule.role][rule.name] then fail(("there is already a %s named '%s'"):format(rule.role, rule.name)) end
  if type(rule.run) ~= "function" then fail(("%s '%s' needs a function to run"):format(rule.role, rule.name)) end
  names[rule.role][rule.name] = true
  rule.place = native.place()
  table.insert(model.rules, rule)
end

local function is_count(value) return intrinsics.is_whole(value) and value >= 1 and value <= LARGEST_COUNT end

local function split(key, blame)
  local kind_name, field_name = tostring(key):match("^([^./]+)[./](.+)$")
  if not kind_name then blame(describe(key) .. " should be a kind and a field, as in \"bird.pos\"") end
  local kind = model.kind_named[kind_name]
  if not kind then
    blame("needs " .. key .. ", but " .. messages.unknown("the model", "kind", kind_name, model.kind_named))
  end
  return kind, field_name
end

local function check_entry(entry, list, rule, blame)
  local kind, name = split(entry.key, blame)
  if name == "id" or (name == "pos" and kind.role == "cells") then return end
  local field = kind.fields[name]
  if not field then
    blame("needs " .. entry.key .. ", but " .. messages.unknown(kind.name, "field", name, kind.keys))
  end

  if entry.type then
    -- A bare "vec3" is any vec3, however it is stored.
    local wanted, found = types.text(entry.type), types.text(field)
    if wanted ~= found and not (entry.bare and found:find(wanted .. " of ", 1, true) == 1) then
      blame(("needs %s to be %s, but it is %s"):format(entry.key, wanted, found))
    end
  end
  if entry.meaning and entry.meaning ~= field.meaning then
    local found = field.meaning and "means \"" .. field.meaning .. "\"" or "has no meaning"
    blame(("needs %s to mean \"%s\", but it %s"):format(entry.key, entry.meaning, found))
  end
  table.insert(rule[list], { resource = field.resource, per_element = entry.per_element })
end

local function parse_entry(given, list)
  local owner = "an entry of '" .. list .. "'"
  if type(given) ~= "table" then given = { given } end
  messages.check_options(owner, given, ENTRY)
  return {
    key = given[1],
    type = given.type ~= nil and types.parse(given.type, owner),
    bare = type(given.type) == "string",
    meaning = given.meaning,
    per_element = given.per_element,
  }
end

-- Fields are created at once. The lists are checked once the model has loaded, since they may name later fields.
local function declare_access(rule, options)
  local here = model.blame_here()
  local function blame(message) here(("module '%s' %s"):format(rule.name, message)) end

  rule.creates = {}
  for _, key in ipairs(messages.sorted_keys(options.creates or {})) do
    local kind, name = split(key, blame)
    if kind.keys[name] then blame(("creates %s, which already exists"):format(key)) end
    local field = declared_fields.add(kind, name, types.parse(options.creates[key], key))
    table.insert(rule.creates, field.resource)
  end

  for _, list in ipairs { "reads", "writes", "modifies" } do
    rule[list] = options[list] and {}
    messages.check_list(("'%s' of module '%s'"):format(list, rule.name), options[list])
    for _, given in ipairs(options[list] or {}) do
      local entry = parse_entry(given, list)
      model.when_loaded(function() check_entry(entry, list, rule, blame) end)
    end
  end
end

-- The field may be one that a later module creates.
local function declare_turn_field(rule, turns)
  local owner = ("'turns' of module '%s'"):format(rule.name)
  messages.check_options(owner, turns, { by = "string" })
  local name = turns.by
  if not name then fail(owner .. " needs a field, as in { by = \"age\" }") end
  if name == "id" then
    rule.turns = "id"
    return
  end

  local blame = model.blame_here()
  model.when_loaded(function()
    local kind = rule.kind
    local field = kind.fields[name]
    if not field then blame(owner .. ": " .. messages.unknown(kind.name, "field", name, kind.keys)) end
    local has_order = types.NUMBERS[field.element] or field.element == "bool" or field.element == "enum"
    if not has_order or field.length or field.components > 1 then
      local form = "%s must go by a number, a boolean or an enum, but %s is %s"
      blame(form:format(owner, field.label, types.text(field)))
    end
    rule.turn_field = field
  end)
end

local function declare_module(name, options)
  local owner = ("module '%s'"):format(name)
  model.must_be_loading("sk.module")
  messages.check_options(owner, options, OPTIONS)
  local function must(holds, complaint)
    if not holds then fail(owner .. ": " .. complaint) end
  end

  local kind = model.inner[options.each]
  local when = options.when or "tick"
  local passes = options.passes or 1
  local by_field = type(options.turns) == "table"
  must(options.each == nil or (kind and (kind.role == "agents" or kind.role == "cells")), "'each' must be a kind")
  must(when == "tick" or when == "setup", "'when' must be \"tick\" or \"setup\"")
  must(is_count(options.every or 1), "'every' must be a whole number from 1")
  must(when == "tick" or not (options.every or options.stagger), "'every' and 'stagger' are not for setup")
  must(is_count(passes) or passes == "until_stable", "'passes' must be a whole number from 1, or \"until_stable\"")
  must(options.turns == nil or options.turns == "id" or options.turns == "random" or by_field,
    "'turns' must be \"id\" or \"random\", or name a field, as in { by = \"age\" }")
  must(kind or not (options.turns or options.stagger), "'turns' and 'stagger' need 'each'")

  local rule = {
    name = name,
    role = "module",
    run = options.run,
    kind = kind,
    kind_index = kind and kind.index,
    turns = by_field and "by field" or options.turns,
    in_setup = when == "setup",
    every = options.every,
    stagger = options.stagger,
    compiled = options.compiled,
    passes = passes == "until_stable" and UNTIL_STABLE or passes,
  }
  add(rule)
  declare_access(rule, options)
  if by_field then declare_turn_field(rule, options.turns) end
end

---@param name string
---@param options table?
---@return fun(options: table)?  if they are not given here
function M.module(name, options)
  model.must_be_loading("sk.module")
  if type(name) ~= "string" then fail("a module needs a name first, as in sk.module \"move\" { ... }") end
  if options ~= nil then return declare_module(name, options) end
  return function(later) declare_module(name, later) end
end

local setups = 0

---@param run function
function M.setup(run)
  model.must_be_loading("sk.setup")
  setups = setups + 1
  add { name = tostring(setups), role = "setup", run = run, in_setup = true, shares_draws = model.edition >= 2 }
end

---@param name string
---@param run fun(): number?
---@param options { every: integer?, color: any }?  anything but a table is ignored, and host/public.lua warns of it
function M.metric(name, run, options)
  model.must_be_loading("sk.metric")
  local rule = { name = name, role = "metric", run = run }
  add(rule)
  if type(options) ~= "table" then return end

  local owner = ("metric '%s'"):format(name)
  -- The first release ignored this argument, so an unknown key is no error.
  for _, key in ipairs(messages.sorted_keys(options)) do
    if not METRIC_OPTIONS[key] then intrinsics.warn_if(true, messages.unknown(owner, "option", key, METRIC_OPTIONS)) end
  end
  messages.check_options(owner, { every = options.every, compiled = options.compiled }, METRIC_OPTIONS)
  if not is_count(options.every or 1) then fail(owner .. ": 'every' must be a whole number from 1") end
  rule.every = options.every
  rule.compiled = options.compiled
  view.color_metric(name, options.color)
end

M.metric_names = names.metric
return M
