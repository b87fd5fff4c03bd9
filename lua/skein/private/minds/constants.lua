-- Numbers for the strings, tables and functions that compiled code names outside itself: in an order's argument, or in
-- what it says of a paused mind. A number holds for as long as the model runs.
local changes = require "skein.private.core.changes"
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"

local M = {
  ---By number. It is part of the root of the state.
  list = {},
}
local numbers = {}

---@param value string|table|function
---@return integer?  nil unless it has one
function M.find(value) return numbers[value] end

---@param value string|table|function
---@return integer
function M.number(value)
  if not numbers[value] then
    M.list[#M.list + 1] = value
    numbers[value] = #M.list
    changes.note(model.required)
  end
  return numbers[value]
end

local function boxed_number(value) return { M.number(value) } end

---The number for a kernel. It differs from run to run, so it is read as an input, and is no part of the kernel's text.
---@param value string|table|function
---@return integer
function M.input(value) return intrinsics.captured(intrinsics.at_compile_time(boxed_number, value), 1) end

---A restore may have put other objects in the place of some. Those that were numbered later stay.
---@param saved any[]
function M.restore(saved)
  for number, value in ipairs(saved) do
    numbers[M.list[number]] = nil
    M.list[number] = value
    numbers[value] = number
  end
end

return M
