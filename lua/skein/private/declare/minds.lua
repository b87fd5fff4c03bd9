-- `Kind:mind`.
local abi = require "skein.private.core.abi"
local declared_fields = require "skein.private.declare.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"

local M = {}
local C, worker, fail = intrinsics.C, intrinsics.worker, intrinsics.fail
local describe = messages.describe
local NO_ORDER = abi.minds.IDLE

---@class Brain  What the minds of one kind share.
---@field idle function?
---@field handlers table<string, function>
---@field at_once boolean
---@field compiled boolean?
---@field place { file: string, line: integer }
---@field doing Field   its `codes` number the orders
---@field queued Field
---@field minds Roll  by slot: those that have taken a step on LuaJIT

local OPTIONS = {
  idle = "function", orders = "table", max_orders = "number", on_error = "string", at_once = "boolean",
  compiled = "boolean",
}
local DEFAULT_MAX_ORDERS = 64

local function decode_doing(field, raw)
  if raw == NO_ORDER then return nil end
  return intrinsics.pick(field.names, raw)
end

local function wake_watchers(field, row)
  local slot = intrinsics.load(field.kind.slots, row)
  C.wake_watchers(worker, field.kind.index, slot, field.resource)
end

local function wake_if_true(field, row, raw)
  if raw ~= 0 then wake_watchers(field, row) end
end

local function let_ref_wake(field)
  local check_leader = field.before_mind_writes
  function field.before_mind_writes(_, row, slot)
    if check_leader then check_leader(field, row, slot) end
    if slot >= 0 then wake_watchers(field, row) end
  end
end

-- Any bool or ref may be waited on.
local function let_fields_wake()
  for _, kind in ipairs(model.kinds) do
    for _, field in ipairs(kind.field_list) do
      local is_ref = field.element == "ref" and not field.holds_ids
      field.may_be_awaited = (is_ref or field.element == "bool") and not field.length
      if field.may_be_awaited and is_ref then let_ref_wake(field) end
      if field.may_be_awaited and not is_ref then field.before_mind_writes = wake_if_true end
    end
  end
end

---@return table<string, function> handlers
---@return Type doing  an enum of the orders' names, after one for NO_ORDER
local function read_orders(kind, orders)
  local handlers = {}
  local doing = { element = "enum", components = 1, names = { "" }, codes = {} }
  for code, name in ipairs(messages.sorted_keys(orders)) do
    local handler = orders[name]
    if type(name) ~= "string" or name == "" then fail("an order needs a name, as in move = function(me) ... end") end
    if type(handler) ~= "function" then
      fail(("order '%s' of %s must be a function, not %s"):format(name, kind.name, describe(handler)))
    end
    handlers[name] = handler
    doing.names[code + 1] = name
    doing.codes[name] = code
  end
  return handlers, doing
end

---@param kind Kind
---@param options table  see OPTIONS
function M.declare(kind, options)
  local owner = ("the mind of %s"):format(kind.name)
  model.must_be_loading("Kind:mind")
  messages.check_options(owner, options, OPTIONS)
  if kind.brain then fail(("kind '%s' already has a mind"):format(kind.name)) end
  local most = options.max_orders or DEFAULT_MAX_ORDERS
  if not intrinsics.is_whole(most) or most < 1 then
    fail(("'max_orders' of %s must be a whole number from 1, not %s"):format(owner, describe(most)))
  end
  local on_error = options.on_error or "stop"
  if on_error ~= "stop" and on_error ~= "fail" then
    fail(("'on_error' of %s must be \"stop\" or \"fail\", not %s"):format(owner, describe(on_error)))
  end
  local handlers, doing_type = read_orders(kind, options.orders or {})

  for _, name in ipairs { "doing", "queued" } do
    if kind.keys[name] then fail(("%s has a field '%s', which its mind needs for itself"):format(kind.name, name)) end
  end
  local doing = declared_fields.add(kind, "doing", doing_type)
  local queued = declared_fields.add(kind, "queued", { element = "i32", components = 1 })
  doing.decode = decode_doing
  doing.read_only = true
  queued.read_only = true

  kind.brain = {
    idle = options.idle, handlers = handlers, doing = doing, queued = queued, minds = {},
    at_once = options.at_once == true, compiled = options.compiled, place = native.place(),
  }
  table.insert(model.minded_kinds, kind)
  C.give_mind(worker, doing.resource, queued.resource, options.idle and 1 or 0, options.at_once and 1 or 0,
    on_error == "fail" and 1 or 0, most)
  if #model.minded_kinds == 1 then model.when_loaded(let_fields_wake) end
end

return M
