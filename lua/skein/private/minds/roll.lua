-- Objects by small whole numbers, as a snapshot finds them. They stand in small groups, so that a change leaves little
-- to be read again.
local changes = require "skein.private.core.changes"

local M = {}
local floor = math.floor

local GROUP = 32

---@alias Roll table<integer, table<integer, any>>  by the number divided by GROUP, and then by what is left, from 1

---@param roll Roll
---@param number integer
---@return any
function M.get(roll, number)
  local group = roll[floor(number / GROUP)]
  return group and group[number % GROUP + 1]
end

---@param roll Roll
---@param number integer
---@param object any  false takes it off
function M.set(roll, number, object)
  local group = roll[floor(number / GROUP)]
  if not group then
    group = {}
    roll[floor(number / GROUP)] = group
    changes.note(roll)
  end
  group[number % GROUP + 1] = object
  changes.note(group)
end

return M
