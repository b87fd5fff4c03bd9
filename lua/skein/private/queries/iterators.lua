-- Makes a loop one value, which a model can keep or pass on, and which is used up as it is gone through.
--
-- For LuaJIT that value is a closure. Making one ends a trace, so they are made many at a time, each with an empty
-- cursor of its own, and a loop that starts only takes the next.
local intrinsics = require "skein.private.core.intrinsics"

local M = {}

local BATCH = 256

---@class Cursor  How far a loop has got. Each sort of loop uses some of these.
---@field step fun(cursor: Cursor): Agent?, Vector?, number?  gives the next member, or nil from the end on
---@field kind Kind
---@field list any
---@field at integer
---@field id number
---@field last_id number
---@field test function

---Cursors, each followed by its iterator, up to `count`. They are all alike, so how many there are shows in no run.
local unused = { count = 0 }

---The metatable of cursors, by which a snapshot knows an iterator.
M.Cursor = {}

local function add_unused()
  local cursor = { step = false, kind = false, list = false, at = 0, id = 0, last_id = 0, test = false }
  unused[unused.count + 1] = setmetatable(cursor, M.Cursor)
  unused[unused.count + 2] = function() return cursor.step(cursor) end
  unused.count = unused.count + 2
end

local function make_batch()
  for _ = 1, BATCH do add_unused() end
end

---For LuaJIT.
---@param step function
---@return Cursor  for the caller to fill in
---@return function iterator
function M.new(step)
  if unused.count == 0 then make_batch() end
  local count = unused.count
  local cursor, iterator = unused[count - 1], unused[count]
  unused[count - 1] = false
  unused[count] = false
  unused.count = count - 2
  cursor.step = step
  return cursor, iterator
end

---The step of a loop that is over.
function M.finished() return nil end

---For the compiler. A kernel cannot go on from where a loop was left, so a second use of one needs LuaJIT.
---@param go_through fun(body: function)
---@param make_stepwise function  see `sequence` in core/intrinsics.lua
---@return function iterator
function M.inlined(go_through, make_stepwise)
  local is_begun = false
  local function begin()
    if is_begun then intrinsics.interpret("it may go through one loop twice") end
    is_begun = true
  end
  local function with_body(body)
    begin()
    go_through(body)
  end
  local function stepwise()
    begin()
    return make_stepwise()
  end
  return intrinsics.sequence(with_body, stepwise)
end

---What a sequence's second function gives, for a loop that on LuaJIT is one value.
---@param step function
---@param saved_form fun(): table  of that value
function M.stepwise(step, saved_form)
  return step, nil, nil, function(control) return saved_form(), nil, control end
end

return M
