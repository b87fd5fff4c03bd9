-- What the model has declared.
local calls = require "skein.private.core.calls"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local names = require "skein.private.core.names"
local native = require "skein.native"

local M = {
  loading = true,
  edition = 1,
  names_edition = false, ---@type boolean  whether it has called sk.edition
  loaded_by_chance = false, ---@type boolean  whether what it declared may depend on the seed
  seeded = { key = native.key_of("noise") },
  kinds = {}, ---@type Kind[]  with the logs and the globals
  kind_named = {}, ---@type table<string, Kind>
  minded_kinds = {}, ---@type Kind[]
  places = {}, ---@type Space[]  the spaces that have an origin or a projection
  params = {},
  param_values = {},
  rules = {}, ---@type Rule[]
  ---What stands behind each table that a model holds for a space, a kind, a log or a type.
  inner = {},
  ---What `require` has given it, by name.
  required = {},
}

local tick = intrinsics.view(native.tick)

---The tick that is running: 0 while loading and in setup.
---@return integer
function M.tick() return intrinsics.load(tick, 0) end

local finishers = {} ---@type function[]

---Puts off what needs the whole model until its file has run. Such steps run in the order that they were given.
---@param step function
function M.when_loaded(step) table.insert(finishers, step) end

---The same, for a step that the others rely on: it runs before all that have been given so far.
---@param step function
function M.first_when_loaded(step) table.insert(finishers, 1, step) end

function M.finish_loading()
  for _, step in ipairs(finishers) do step() end
  M.loading = false
  if intrinsics.current().draws > 0 then M.loaded_by_chance = true end
end

---The kinds whose members a model or a command can name: not the logs, nor the globals.
---@return table<string, Kind>
function M.kinds_of_agents()
  local kinds = {}
  for _, kind in ipairs(M.kinds) do
    if kind.role == "agents" or kind.role == "cells" then kinds[kind.name] = kind end
  end
  return kinds
end

---@param what string
function M.must_be_loading(what)
  intrinsics.interpret("it calls " .. what)
  if not M.loading then intrinsics.fail(what .. " can be called only while the model loads") end
end

---@param what string
function M.must_have_loaded(what)
  if M.loading then
    intrinsics.fail(what .. " while the model loads\nLoading only declares things. Do this in sk.setup.")
  end
end

---A function that raises errors at the line that is running now.
---@return fun(message: string)
function M.blame_here()
  local where = native.where()
  return function(message) error(where .. message, 0) end
end

---@param what string
---@param name any
function M.check_name(what, name)
  if type(name) ~= "string" or name == "" or name:find("[/.%c]") then
    intrinsics.fail(("the name of %s must be text with no '.' or '/', not %s"):format(what, messages.describe(name)))
  end
end

local published = {} ---@type table<string, integer>  how many have had each description

---Gives `inner` a table for models to hold, with `fields` and a class's methods. A method is called with `inner`.
---@param inner table
---@param description string
---@param fields table
---@param class string?  in host/public.lua
---@return table
function M.publish(inner, description, fields, class)
  local public = fields
  local function bind(call, method)
    return function(self, a, b, c, d)
      if self ~= public then intrinsics.fail("'" .. call .. "' is called with a colon, as in x:" .. call .. "(...)") end
      return method(inner, a, b, c, d)
    end
  end
  published[description] = (published[description] or 0) + 1
  local name = description .. " " .. published[description]
  local bound = class and calls.bound(class, bind, name) or {}

  M.inner[public] = inner
  inner.public = public
  inner.description = description
  setmetatable(public, {
    __index = function(_, key)
      if key == "__description" then return description end
      return bound[key]
        or intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, description, "method", key, bound))
    end,
    __tostring = function() return description end,
  })
  names.give_open(name, public)
  return public
end

return M
