-- A model's knobs.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local native = require "skein.native"
local seals = require "skein.private.values.seals"

local M = {}
local fail = intrinsics.fail
local describe = messages.describe
local values = names.give("params", model.param_values)
seals.never_seal(values)

local OPTIONS = { "number|boolean|string", min = "number", max = "number", step = "number", doc = "string",
  choices = "table" }

---@param param table
---@param value any
---@return string?  why the param cannot have that value
function M.objection(param, value)
  local name = "param '" .. param.name .. "'"
  local wanted = type(param.default)
  if type(value) ~= wanted or value ~= value then
    local in_words = wanted == "boolean" and "true or false" or "a " .. wanted
    return ("%s must be %s, not %s"):format(name, in_words, describe(value))
  end
  if param.min and value < param.min then return ("%s must be at least %s, not %s"):format(name, param.min, value) end
  if param.max and value > param.max then return ("%s must be at most %s, not %s"):format(name, param.max, value) end
  if not param.choices then return nil end

  local listed = {}
  for i, choice in ipairs(param.choices) do
    if choice == value then return nil end
    listed[i] = describe(choice)
  end
  return ("%s must be one of %s, not %s"):format(name, table.concat(listed, ", "), describe(value))
end

local function from_text(param, text)
  if type(param.default) == "number" then return tonumber(text) or text end
  if type(param.default) == "boolean" and (text == "true" or text == "false") then return text == "true" end
  return text
end

local function is_same_option(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for i = 1, math.max(#a, #b) do
    if a[i] ~= b[i] then return false end
  end
  return true
end

-- Several files may declare one param. The first of them gives it its options.
local function warn_of_other_options(first, again)
  for _, option in ipairs(messages.sorted_keys(OPTIONS)) do
    local is_given = type(option) == "string" and again[option] ~= nil
    local differs = is_given and not is_same_option(first[option], again[option])
    intrinsics.warn_if(differs, ("param '%s' is declared already, so this '%s' is ignored"):format(first.name, option))
  end
end

local function declare_one(name, given)
  model.check_name("a param", name)
  if type(given) ~= "table" then given = { given } end
  messages.check_options("param '" .. name .. "'", given, OPTIONS)
  messages.check_list("'choices' of param '" .. name .. "'", given.choices)

  local param = { name = name, default = given[1] }
  for option in pairs(OPTIONS) do param[option] = given[option] end
  if param.default == nil then param.default = param.choices and param.choices[1] end
  if param.default == nil then fail(("param '%s' needs a value, as in { 1, min = 0 }"):format(name)) end
  if type(param.default) ~= "number" and (param.min or param.max or param.step) then
    fail(("param '%s' is not a number, so it has no min, max or step"):format(name))
  end
  if model.params[name] then
    if model.params[name].default ~= param.default then fail(("param '%s' is declared twice"):format(name)) end
    warn_of_other_options(model.params[name], param)
    return
  end

  local value = param.default
  if native.settings[name] then value = from_text(param, native.settings[name]) end
  local objection = M.objection(param, param.default) or M.objection(param, value)
  if objection then fail(objection) end
  model.params[name] = param
  values[name] = value
end

-- Every table of params shows them all, so the files of a model can share them.
local meta = names.give("params meta", { __contents = values })

function meta.__index(_, name)
  local param = type(name) == "string" and model.params[name]
  if not param then
    intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, "the model", "param", name, model.params))
  end
  if model.loading and not param.read_at then param.read_at = native.place() end
  return intrinsics.captured(values, name)
end

function meta.__newindex()
  intrinsics.refuse("a model cannot assign to its params\nKeep what changes in sk.globals.")
end

---@param given table<string, any>
---@return table<string, number|boolean|string>
function M.declare(given)
  model.must_be_loading("sk.params")
  if type(given) ~= "table" then fail("sk.params needs a table, not " .. describe(given)) end
  intrinsics.each(given, declare_one)
  return setmetatable({}, meta)
end

---The values that a loaded model's params would get from some settings. Fails if one is unknown or does not fit.
---@param settings table<string, string>
---@param with_defaults boolean  whether the other params go back to theirs
---@return table<string, any>
function M.parse_settings(settings, with_defaults)
  local parsed = {}
  for name, param in pairs(model.params) do
    if with_defaults then parsed[name] = param.default else parsed[name] = values[name] end
  end
  for _, name in ipairs(messages.sorted_keys(settings)) do
    local param = model.params[name] or error(messages.unknown("the model", "param", name, model.params), 0)
    parsed[name] = from_text(param, settings[name])
    local objection = M.objection(param, parsed[name])
    if objection then error(objection, 0) end
  end
  return parsed
end

---Fails if the run was given a setting for a param that the model has not declared.
function M.check_settings()
  for _, name in ipairs(messages.sorted_keys(native.settings)) do
    if not model.params[name] then error(messages.unknown("the model", "param", name, model.params), 0) end
  end
end

return M
