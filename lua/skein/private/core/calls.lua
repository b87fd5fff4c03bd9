-- Makes the tables through which a model reaches the public calls, from the rows of host/public.lua, and warns of
-- arguments that a call would ignore.
--
-- A call has no check until one of the model's files writes more arguments in a call of that name than it takes. So
-- the checks cost other models nothing, and a last argument that gives several values raises no alarm in them.
local intrinsics = require "skein.private.core.intrinsics"
local names = require "skein.private.core.names"
local native = require "skein.native"

local M = {}
local warn_if, meta_of = intrinsics.warn_if, intrinsics.meta_of

---@class Call
---@field name string
---@field run function?  nil in a library that offers its own functions
---@field signature string  as the Lua language server writes a function's type, less the `fun` and any `self`
---@field help string
---@field overload string?  another signature, with no more parameters
---@field ignores Ignored[]?
---@field owner string  for messages: "sk." or "Kind:"
---@field selves integer  1 for a method, and otherwise 0
---@field holders Holder[]  the tables that have it
---@field is_checked boolean?

---@class Holder
---@field functions table<string, function>
---@field title string  what the names of its functions start with, in a save

---@class Ignored  An argument that a call takes only in some cases.
---@field place integer  not counting `self`
---@field when fun(value: any, first: any, second: any): boolean  given it, if it is not nil, and the first two
---@field says string

---@class Class  What has calls: `sk`, a library, or a sort of object.
---@field name string
---@field prefix string?  what stands before the name of a function; without one, the calls are methods
---@field parent string?
---@field is_made_late boolean?  whether it is made only as a model asks for it
---@field [integer] Call

local classes = {} ---@type table<string, Class>
local calls_named = {} ---@type table<string, Call[]>
local shared = {} ---@type table<string, table<string, function>>

---How many arguments a call takes, not counting `self`.
---@param call Call
---@return integer
local function arity_of(call)
  local parameters = call.signature:match("^%b()"):sub(2, -2)
  -- Without what is nested, each parameter has one colon, and a type that is a function may have another.
  local flat = parameters:gsub("%b()", ""):gsub("%b{}", ""):gsub("%b<>", ""):gsub("fun:", "")
  return select(2, flat:gsub(":", ""))
end

---Whether these are the three results of `nearest`, of which a call is usually meant to get only the first.
local function is_from_nearest(agent, offset, distance2)
  local first, second = meta_of(agent), meta_of(offset)
  return first and first.kind and second and second.dimensions and type(distance2) == "number"
end

---Whether the argument at `place` is only the offset or the squared distance that `nearest` gave after its agent.
local function is_left_over(place, ...)
  if place > 1 and is_from_nearest(select(place - 1, ...)) then return true end
  return place > 2 and is_from_nearest(select(place - 2, ...))
end

local function surplus_message(call, arity)
  local label = call.owner .. call.name
  if arity == 0 then return label .. " takes no arguments, and ignores these" end
  return ("%s takes only %d argument%s, and ignores the rest"):format(label, arity, arity == 1 and "" or "s")
end

---@param f function
---@param selves integer
---@param ignored Ignored
---@param message string
local function with_check_of_one(f, selves, ignored, message)
  local place, when = ignored.place + selves, ignored.when
  return function(a, b, c, d, e, g)
    local value = select(place, a, b, c, d, e, g)
    if value ~= nil and when(value, select(selves + 1, a, b, c)) then
      warn_if(not is_left_over(place, a, b, c, d, e, g), message)
    end
    return f(a, b, c, d, e, g)
  end
end

-- No call takes more than five arguments with its `self`. A kernel cannot always count its arguments, so only the three
-- after those are looked at.
---@param call Call
---@param f function
---@return function
local function with_checks(call, f)
  local label = call.owner .. call.name
  for _, ignored in ipairs(call.ignores or {}) do
    f = with_check_of_one(f, call.selves, ignored, label .. " ignores " .. ignored.says)
  end

  local arity = arity_of(call)
  local message = surplus_message(call, arity)
  local first_surplus = call.selves + arity + 1
  return function(a, b, c, d, e, g, h, i)
    local first, second, third = select(first_surplus, a, b, c, d, e, g, h, i)
    if first ~= nil or second ~= nil or third ~= nil then
      warn_if(not is_left_over(first_surplus, a, b, c, d, e, g, h, i), message)
    end
    return f(a, b, c, d, e, g)
  end
end

---@param class_name string
---@param visit fun(call: Call)
local function for_each_call(class_name, visit)
  local class = classes[class_name]
  if class.parent then for_each_call(class.parent, visit) end
  for _, call in ipairs(class) do visit(call) end
end

---@param call Call
---@param holder Holder
local function add_checks(call, holder)
  local checked = with_checks(call, holder.functions[call.name])
  holder.functions[call.name] = names.give(holder.title .. "." .. call.name, checked)
end

---Lets a table that has all of a class's functions get their checks, now or later.
---@param class_name string
---@param functions table<string, function>
---@param title string?  for a save; the class's name unless given
---@return table<string, function> functions
function M.offer(class_name, functions, title)
  local holder = { functions = functions, title = title or class_name }
  for_each_call(class_name, function(call)
    local f = assert(functions[call.name], "a row of the public calls has no function")
    names.give(holder.title .. "." .. call.name, f)
    table.insert(call.holders, holder)
    if call.is_checked then add_checks(call, holder) end
  end)
  return functions
end

---The one table of a class's functions. It may be asked for before `define`, which fills it.
---@param class_name string
---@return table<string, function>
function M.of(class_name)
  shared[class_name] = shared[class_name] or {}
  return shared[class_name]
end

---A table of a class's methods for one object.
---@param class_name string
---@param bind fun(name: string, method: function): function
---@param title string  the object's name in a save
---@return table<string, function>
function M.bound(class_name, bind, title)
  local holder = {}
  for_each_call(class_name, function(call)
    native.may_fail(call.name)
    holder[call.name] = bind(call.name, call.run)
  end)
  return M.offer(class_name, holder, title)
end

---@param class Class
function M.define(class)
  classes[class.name] = class
  for _, call in ipairs(class) do
    call.owner = class.prefix or class.name .. ":"
    call.selves = class.prefix and 0 or 1
    call.holders = {}
    calls_named[call.name] = calls_named[call.name] or {}
    table.insert(calls_named[call.name], call)
  end
  if class.is_made_late then return end

  local holder = M.of(class.name)
  for _, call in ipairs(class) do
    -- A model's tail call of it must keep its line on the stack, for an error to name.
    native.may_fail(call.name)
    holder[call.name] = call.run
  end
  M.offer(class.name, holder)
end

---The most arguments, with any `self`, of which a call surely ignores none.
---@param call Call
---@return integer
local function safe_count(call)
  local count = arity_of(call)
  for _, ignored in ipairs(call.ignores or {}) do count = math.min(count, ignored.place - 1) end
  return call.selves + count
end

---Called by src/script/written_calls.h before each of a model's files is run.
---@param most_written table<string, integer>  by the name of a call
function M.watch(most_written)
  for name, count in pairs(most_written) do
    for _, call in ipairs(calls_named[name] or {}) do
      if not call.is_checked and count > safe_count(call) then
        call.is_checked = true
        native.may_fail(name)
        for _, holder in ipairs(call.holders) do add_checks(call, holder) end
      end
    end
  end
end

return M
