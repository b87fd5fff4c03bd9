-- An index for a long queue of orders: its priorities in order, and the last ticket of each.
--
-- The priorities stand from the lowest up, in blocks. Halving finds the block and then the place in it, and a change
-- shifts only the rest of one block. How they are parted into blocks never shows in an answer.
local M = {}
local floor, insert, remove, move = math.floor, table.insert, table.remove, table.move

-- A block that grows to twice this is cut in two.
local HALF_BLOCK = 64

---@class Levels
---@field blocks number[][]  none is empty
---@field tops number[]      the highest priority of each block
---@field last table<number, Ticket>  by priority

---@return Levels
function M.new() return { blocks = {}, tops = {}, last = {} } end

---The first place in a sorted list whose number is at least `least`, or the place after its end.
local function place_in(list, least)
  local low, high = 1, #list + 1
  while low < high do
    local middle = floor((low + high) / 2)
    if list[middle] < least then low = middle + 1 else high = middle end
  end
  return low
end

local function add(levels, priority)
  local blocks, tops = levels.blocks, levels.tops
  if not blocks[1] then
    blocks[1], tops[1] = { priority }, priority
    return
  end

  local at = math.min(place_in(tops, priority), #tops)
  local block = blocks[at]
  insert(block, place_in(block, priority), priority)
  tops[at] = block[#block]
  if #block < 2 * HALF_BLOCK then return end

  blocks[at] = move(block, HALF_BLOCK + 1, 2 * HALF_BLOCK, 1, {})
  insert(blocks, at, move(block, 1, HALF_BLOCK, 1, {}))
  insert(tops, at, block[HALF_BLOCK])
end

---@param levels Levels
---@param ticket Ticket  now the last of its priority
function M.set_last(levels, ticket)
  local priority = ticket._priority
  if not levels.last[priority] then add(levels, priority) end
  levels.last[priority] = ticket
end

---@param levels Levels
---@param priority number  which no ticket has any more
function M.remove(levels, priority)
  levels.last[priority] = nil
  local at = place_in(levels.tops, priority)
  local block = levels.blocks[at]
  remove(block, place_in(block, priority))
  if block[1] then
    levels.tops[at] = block[#block]
  else
    remove(levels.blocks, at)
    remove(levels.tops, at)
  end
end

---@param levels Levels
---@param priority number
---@return Ticket|false  the last that is at least as high
function M.last_from(levels, priority)
  local same = levels.last[priority]
  if same then return same end
  local block = levels.blocks[place_in(levels.tops, priority)]
  if not block then return false end
  return levels.last[block[place_in(block, priority)]]
end

return M
