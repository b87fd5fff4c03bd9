-- Kinds whose agents are links, for maps and for networks.
local abi = require "skein.private.core.abi"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"

local M = {}
local fail, touch = intrinsics.fail, intrinsics.touch
local READ, BY_SLOT = abi.touch.READ, abi.touch.BY_SLOT

local OPTIONS = { from = "string", to = "string", cost = "string", both_ways = "boolean" }

---@class Links
---@field kind Kind
---@field from Field
---@field to Field
---@field cost Field|false
---@field both_ways boolean

---@param field Field
---@return boolean
function M.can_be_cost(field)
  return types.NUMBERS[field.element] ~= nil and field.components == 1 and not field.length
end

local function end_named(owner, kind, option, name)
  local field = fields.named(kind, name)
  if field.element ~= "ref" or field.length then
    fail(("'%s' of %s must name a field that is one sk.ref, and %s is %s")
      :format(option, owner, field.label, types.text(field)))
  end
  return field
end

---@param owner string  the call
---@param public any    the kind
---@param options any
---@return Links
function M.parse(owner, public, options)
  model.must_be_loading(owner)
  local kind = model.inner[public]
  if not (kind and (kind.role == "agents" or kind.role == "cells")) then
    fail(owner .. " needs a kind of links, not " .. (kind and kind.description or messages.describe(public)))
  end
  if options == nil then options = {} end
  messages.check_options(owner, options, OPTIONS)

  local from = end_named(owner, kind, "from", options.from or "from")
  local to = end_named(owner, kind, "to", options.to or "to")
  if from == to then fail(("'from' and 'to' of %s are both %s"):format(owner, from.label)) end
  if from.target_name ~= to.target_name then
    fail(("the two ends of a link must be of one kind, but '%s' holds a %s and '%s' a %s")
      :format(from.name, from.target_name, to.name, to.target_name))
  end
  local cost = options.cost ~= nil and fields.named(kind, options.cost)
  if cost and not M.can_be_cost(cost) then
    fail(("'cost' of %s must name a field that is one number, and %s is %s")
      :format(owner, cost.label, types.text(cost)))
  end

  from.versioned, to.versioned = true, true
  if cost then cost.versioned = true end
  return { kind = kind, from = from, to = to, cost = cost, both_ways = options.both_ways == true }
end

---As the natives take them, once the model has loaded.
---@param links Links
---@return integer from, integer to, integer? cost, boolean both_ways
function M.resources(links)
  return links.from.resource, links.to.resource, links.cost and links.cost.resource or nil, links.both_ways
end

---Declares all that C++ reads of them.
---@param links Links
function M.touch(links)
  touch(links.kind, READ)
  touch(links.kind, BY_SLOT)
  touch(links.from.target, READ)
  touch(links.from, READ)
  touch(links.to, READ)
  if links.cost then touch(links.cost, READ) end
end

---@param links Links
---@param slot integer
---@return Agent
function M.at_slot(links, slot) return rows.agent(links.kind, rows.of_slot(links.kind, slot)) end

---Fails, for an agent or a square whose cost is not one.
---@param field Field
---@param row integer
---@param most number
function M.refuse_cost(field, row, most)
  local agent = rows.agent(field.kind, row)
  fail("the cost of " .. field.kind.name .. "/" .. agent.id .. " is " .. agent[field.name] .. ", in its field '"
    .. field.name .. "'\nA cost is from 0 to " .. most .. ", or math.huge to close the way.")
end

return M
