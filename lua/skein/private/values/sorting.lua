-- Sorts that can be stopped. Lua's own is in C, and hears nothing until it ends.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"

local M = {}
local poll, poll_now_and_then = intrinsics.poll, halting.poll_now_and_then
local sort, min, type, rawget = table.sort, math.min, type, rawget

---Lua's own sort ends soon for this many items, even in its quadratic worst case.
local FEW = 4096
M.FEW = FEW

local function is_less(a, b) return a < b end

-- Merges the runs `first` to `middle - 1` and `middle` to `last` of one list into the same places of another.
local function merge(from, to, first, middle, last, less)
  local left, right = first, middle
  for at = first, last do
    if left < middle and (right > last or not less(from[right], from[left])) then
      to[at] = from[left]
      left = left + 1
    else
      to[at] = from[right]
      right = right + 1
    end
  end
end

-- Merges runs of one item into runs of two, then four, and so on, back and forth between the list and a copy.
local function merge_sort(list, count, less)
  local copy = {}
  for i = 1, count do copy[i] = list[i] end

  local from, to = list, copy
  local width = 1
  while width < count do
    local merges = 0
    for first = 1, count, 2 * width do
      merge(from, to, first, min(first + width, count + 1), min(first + 2 * width - 1, count), less)
      merges = merges + 1
      if width > halting.SHORT then poll() else poll_now_and_then(merges) end
    end
    from, to = to, from
    width = 2 * width
  end

  if rawequal(from, list) then return end
  for i = 1, count do list[i] = from[i] end
end

---Sorts a list that has no holes, and in which items that tie cannot be told apart. So the way does not show.
---@param list any[]
---@param less (fun(a: any, b: any): boolean)?  `<` unless given
function M.sort_distinct(list, less)
  local count = #list
  if count > FEW then merge_sort(list, count, less or is_less) else sort(list, less) end
end

-- True for all strings, or all numbers but NaN and -0.
local function has_one_order(list, count)
  local sort_of_item = type(rawget(list, 1))
  if sort_of_item ~= "number" and sort_of_item ~= "string" then return false end
  for i = 1, count do
    local item = rawget(list, i)
    if type(item) ~= sort_of_item or item ~= item then return false end
    if item == 0 and 1 / item < 0 then return false end
  end
  return true
end

local function is_less_after_poll(a, b)
  poll()
  return a < b
end

---Gives just what `table.sort(list)` would, for a list of more than FEW.
---@param list any[]
function M.sort_many(list)
  local count = #list
  if has_one_order(list, count) then return merge_sort(list, count, is_less) end
  -- Tables are compared by a model's `__lt`, which polls as any of its functions does.
  if type(rawget(list, 1)) == "table" then return sort(list) end
  return sort(list, is_less_after_poll)
end

return M
