-- What `table.insert`, `remove` and `sort` do to a list that a kernel has made. Only the compiler calls these, and it
-- has checked their arguments. Each must do just what LuaJIT's own does.
local intrinsics = require "skein.private.core.intrinsics"

local M = {}
local fail, poll = intrinsics.fail, intrinsics.poll
local floor = math.floor

local function truncated(number) return number < 0 and -floor(-number) or floor(number) end

---@param list table
---@param value any
---@param position number?
function M.insert(list, value, position)
  if position == nil then
    list[#list + 1] = value
    return
  end
  local at = truncated(position)
  for to = #list + 1, at + 1, -1 do list[to] = list[to - 1] end
  list[at] = value
end

---@param list table
---@param position number?
---@return any  nothing at all if there is no such item
function M.remove(list, position)
  local length = #list
  local at = position and truncated(position) or length
  if not (at >= 1 and at <= length) then return end
  local removed = list[at]
  if position then
    for to = at, length - 1 do list[to] = list[to + 1] end
  end
  list[length] = nil
  return removed
end

local function is_less(a, b) return a < b end

local function swap(list, i, j) list[i], list[j] = list[j], list[i] end

local function order_pair(list, low, high, less)
  if not less(list[high], list[low]) then return false end
  swap(list, low, high)
  return true
end

-- The first, middle and last items are in order. Parts the rest about the middle one, and gives where that ends up.
local function partition(list, first, middle, last, less)
  local pivot = list[middle]
  swap(list, middle, last - 1)
  local up, down = first, last - 1
  while true do
    up = up + 1
    while less(list[up], pivot) do
      if up >= last then fail("invalid order function for sorting") end
      up = up + 1
    end
    down = down - 1
    while less(pivot, list[down]) do
      if down <= first then fail("invalid order function for sorting") end
      down = down - 1
    end
    if down < up then break end
    swap(list, up, down)
  end
  swap(list, last - 1, up)
  return up
end

-- Sorts a range of up to three items. A longer one is only parted, and this then gives where.
local function sort_or_part(list, first, last, less)
  if first >= last then return nil end
  order_pair(list, first, last, less)
  if last - first == 1 then return nil end
  local middle = floor((first + last) / 2)
  if not order_pair(list, first, middle, less) then order_pair(list, middle, last, less) end
  if last - first == 2 then return nil end
  return partition(list, first, middle, last, less)
end

---Quicksort about the median of three, with the smaller part first. It makes the comparisons that Lua's makes, in the
---same order, so ties end up the same, and so do any draws that `less` makes.
---@param list table
---@param less (fun(a: any, b: any): boolean)?
function M.sort(list, less)
  local waiting = {} -- The first and the last of each range that is put off.
  local first, last = 1, #list
  while true do
    poll()
    local pivot = sort_or_part(list, first, last, less or is_less)
    local top = #waiting
    if pivot then
      if pivot - first < last - pivot then
        waiting[top + 1] = pivot + 1
        waiting[top + 2] = last
        last = pivot - 1
      else
        waiting[top + 1] = first
        waiting[top + 2] = pivot - 1
        first = pivot + 1
      end
    elseif top > 0 then
      first, last = waiting[top - 1] or 0, waiting[top] or 0
      waiting[top] = nil
      waiting[top - 1] = nil
    else
      return
    end
  end
end

return M
