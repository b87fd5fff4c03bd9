-- How one of a GPU's threads walks a neighbour grid: strip by strip, and in each through one or two runs of cells.
-- Cells come in ascending order, even across a seam, as they do on the CPU.
local abi = require "skein.private.core.abi"
local intrinsics = require "skein.private.core.intrinsics"

local M = {}
local C, worker, int = intrinsics.C, intrinsics.worker, intrinsics.int
local WRAPPED, FIRST, CELLS, AXIS_PARTS = abi.walk.WRAPPED, abi.walk.FIRST, abi.walk.CELLS, abi.walk.AXIS_PARTS
local SEAM, IN_ORDER = abi.walk.SEAM, abi.walk.IN_ORDER

---@class Span  The cells that a walk covers along one axis.
---@field wrapped integer  how many of them come first, from 0 on
---@field first integer    where the rest start
---@field cells integer    how many there are in all

---@return Span
local function span(kind, walk, axis)
  if axis > kind.space.dimensions then return { wrapped = int(0), first = int(0), cells = int(1) } end
  local at = (axis - 1) * AXIS_PARTS
  local wrapped, first = C.walk_part(worker, walk, at + WRAPPED), C.walk_part(worker, walk, at + FIRST)
  return { wrapped = wrapped, first = first, cells = C.walk_part(worker, walk, at + CELLS) }
end

---@param along Span
---@param n integer  from 0
local function nth_cell(along, n) return n < along.wrapped and n or along.first + (n - along.wrapped) end

---Calls `visit` with each row that may be within the radius, and whether an offset to it may cross a seam.
---@param kind Kind
---@param radius number
---@param visit fun(row: integer, seam: boolean)
function M.walk(kind, x, y, z, radius, visit)
  local walk = C.begin_walk(worker, kind.index, kind.space.dimensions, x, y, z, radius)
  local across, up, deep = span(kind, walk, 1), span(kind, walk, 2), span(kind, walk, 3)
  local seam = C.walk_part(worker, walk, SEAM) ~= 0
  local in_order = C.walk_part(worker, walk, IN_ORDER) ~= 0

  for k = int(0), deep.cells - 1 do
    for j = int(0), up.cells - 1 do
      local layer, strip = nth_cell(deep, k), nth_cell(up, j)
      local done = int(0)
      while done < across.cells do
        local first = nth_cell(across, done)
        local length = done < across.wrapped and across.wrapped or across.cells - done
        local place = C.cell_start(worker, walk, first, strip, layer)
        local stop = C.cell_start(worker, walk, first + length, strip, layer)
        while place < stop do
          visit(in_order and place or C.sorted_row(worker, walk, place), seam)
          place = C.next_place(worker, place)
        end
        done = done + length
      end
    end
  end
end

return M
