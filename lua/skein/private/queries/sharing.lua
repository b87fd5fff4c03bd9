-- Where agents act all at once, a total that does not depend on `me` is worked out once. The compiler sees that for
-- itself. LuaJIT cannot see that a function ignores `me`, but it can see that it captured what another agent's did.
local intrinsics = require "skein.private.core.intrinsics"
local native = require "skein.native"
local traces = require "skein.private.core.traces"

local M = {}
local current, compiling = intrinsics.current, intrinsics.compiling
local HUGE, format = math.huge, string.format

local MOST_RESULTS = 5

---@class Memo
---@field id number    of the agent that asked
---@field results any[]
---@field captures any[]?  the function's upvalues
---@field test_captures any[]?

---@type table<string, Memo>
local remembered = {}
local remembered_run ---@type integer?  the run of a rule in which all of those were made

local function captures_of(f)
  local captures = {}
  for i = 1, debug.getinfo(f, "u").nups do captures[i] = select(2, debug.getupvalue(f, i)) end
  return captures
end

-- Within its own turn an agent may have changed a table that it captured, or what a function would give.
local function captures_alike(f, earlier, same_turn)
  for i = 1, HUGE do
    local name, value = debug.getupvalue(f, i)
    if not name then return true end
    local meta = intrinsics.meta_of(value)
    local fixed = meta and (meta.held or meta.dimensions)
    local may_change = type(value) == "function" or (type(value) == "table" and not fixed)
    -- 0 and -0 are equal, and only their reciprocals tell them apart.
    local same = rawequal(value, earlier[i]) and (value ~= 0 or 1 / value == 1 / earlier[i])
    local alike = same and not (same_turn and may_change)
    -- What starts with "_sk_" was put there as the model's source was rewritten.
    if not alike and not name:find("^_sk_") then return false end
  end
end

local function recalled(call, compute, kind, how, what, test)
  local now = current()
  if remembered_run ~= now.run then
    remembered = {}
    remembered_run = now.run
  end

  local is_field = type(what) == "table"
  local name = format("%s %d %a %s", call, kind.index, how, is_field and what.name or native.definition(what))
  if test then name = name .. "/" .. native.definition(test) end -- No field's name has a slash.

  local memo = remembered[name]
  if memo then
    local same_turn = memo.id == now.id
    local same_values = is_field or captures_alike(what, memo.captures, same_turn)
    if same_values and (not test or captures_alike(test, memo.test_captures, same_turn)) then
      return unpack(memo.results, 1, MOST_RESULTS)
    end
  end

  memo = { id = now.id, results = { traces.spread(compute(kind, how, what, test)) } }
  if not is_field then memo.captures = captures_of(what) end
  if test then memo.test_captures = captures_of(test) end
  remembered[name] = memo
  return unpack(memo.results, 1, MOST_RESULTS)
end

---Gives what `compute(kind, how, what, test)` does.
---@param call string  what tells it from other sorts of total
---@param compute function
---@param kind Kind
---@param how number
---@param what function|Field
---@param test function?
function M.run(call, compute, kind, how, what, test)
  local now = current()
  if compiling() and (now.deferred or not now.mind) then return intrinsics.once(compute, kind, how, what, test) end
  -- A mind sees its own writes through any name for itself, which no look at a function's upvalues can rule out.
  local may_see_own = now.is_apart and (test or type(what) ~= "table")
  if now.deferred and not may_see_own then return recalled(call, compute, kind, how, what, test) end
  return compute(kind, how, what, test)
end

return M
