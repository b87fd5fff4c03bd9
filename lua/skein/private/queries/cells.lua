-- Kinds with one fixed member a square, numbered along x first.
local abi = require "skein.private.core.abi"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local picking = require "skein.private.queries.picking"
local rows = require "skein.private.world.rows"
local spaces = require "skein.private.values.space"

local M = {}
local int, real, meta_of, fail = intrinsics.int, intrinsics.real, intrinsics.meta_of, intrinsics.fail
local floor = math.floor
local position, from_origin = spaces.position, spaces.from_origin
local READ = abi.touch.READ

---Counted from 0 along each axis. The half keeps rounding away from the whole numbers.
---@param cells Kind
---@param row integer
---@return number x, number y, number z
function M.square(cells, row)
  local across, up = cells.squares[1], cells.squares[2]
  local line = floor((real(row) + 0.5) * (1 / across))
  local x = real(row) - line * across
  if cells.space.dimensions == 2 then return x, line, 0 end
  local z = floor((line + 0.5) * (1 / up))
  return x, line - z * up, z
end

---@param cells Kind
---@param row integer
---@return number x, number y, number z
function M.centre(cells, row)
  local x, y, z = M.square(cells, row)
  local space, side = cells.space, cells.side
  return position(space[1], (x + 0.5) * side), position(space[2], (y + 0.5) * side),
    position(space[3], (z + 0.5) * side)
end

local function along(cells, axis, at)
  local square = floor(from_origin(cells.space[axis], at) / cells.side)
  local last = cells.squares[axis] - 1
  return square < last and square or last
end

local function is_inside(axis, at) return axis.wraps or (at >= axis.origin and at < axis.stop) end

---@return integer? row  nil outside a clamped space
local function row_at(cells, place)
  local meta = meta_of(place)
  if meta and meta.kind == cells then return rows.of(meta, place) end

  local space = cells.space
  local x, y, z = spaces.locate(space, place)
  local surely_inside = meta.kind and meta.kind.position and meta.kind.space == space
  if not surely_inside and not (is_inside(space[1], x) and is_inside(space[2], y) and is_inside(space[3], z)) then
    return nil
  end

  local line = along(cells, 2, y)
  if space.dimensions == 3 then line = along(cells, 3, z) * cells.squares[2] + line end
  return int(line * cells.squares[1] + along(cells, 1, x))
end

---@param cells Kind
---@param place Vector|Agent
---@return Agent?
function M.at(cells, place)
  local row = row_at(cells, place)
  return row and rows.agent(cells, row)
end

-- Away from the edges a neighbour is a fixed number of rows away, so lanes side by side read side by side.
local function emit_inner_block(emit, cells, home, steps)
  local across, up = cells.squares[1], cells.squares[2]
  local depth = cells.space.dimensions == 3 and steps or int(0)
  for dz = -depth, depth do
    for dy = -steps, steps do
      for dx = -steps, steps do
        local away = (dz * up + dy) * across + dx
        if away ~= 0 then emit(home + away) end
      end
    end
  end
end

-- The first and last square of a block along one axis, each square once; a wrapped one may lie outside.
local function span(cells, axis, at, steps)
  local count = cells.squares[axis]
  if axis > cells.space.dimensions then return int(0), int(0) end
  local first, last = int(at) - steps, int(at) + steps
  if not cells.space[axis].wraps then
    local low = first > 0 and first or 0
    local high = last < count and last or count - 1
    return low, high
  end
  if 2 * steps < count then return first, last end
  return int(0), int(count - 1)
end

local function wrapped(cells, axis, square)
  local count = cells.squares[axis]
  if not cells.space[axis].wraps then return square end
  if square < 0 then
    square = square + count
  elseif square >= count then
    square = square - count
  end
  return square
end

-- Both ways through give the squares in one order, along x first, so it does not matter who runs beside an agent.
local function emit_block(emit, cells, home, steps)
  local x, y, z = M.square(cells, home)
  local across, up, deep = cells.squares[1], cells.squares[2], cells.squares[3]
  local margin = real(steps)
  local inner = x >= margin and x < across - margin and y >= margin and y < up - margin
    and (cells.space.dimensions == 2 or (z >= margin and z < deep - margin))
  if intrinsics.everyone(inner) then return emit_inner_block(emit, cells, home, steps) end

  local x0, x1 = span(cells, 1, x, steps)
  local y0, y1 = span(cells, 2, y, steps)
  local z0, z1 = span(cells, 3, z, steps)
  for k = z0, z1 do
    for j = y0, y1 do
      for i = x0, x1 do
        local row = (wrapped(cells, 3, k) * up + wrapped(cells, 2, j)) * across + wrapped(cells, 1, i)
        if row ~= home then emit(row) end
      end
    end
  end
end

---@param cells Kind
---@param place Agent|Vector
---@param steps integer?
---@param test function?
function M.around(cells, place, steps, test)
  steps = messages.number(steps or 1, "the steps of 'around'")
  steps = intrinsics.pinned(steps) or steps
  if steps < 0 or steps ~= floor(steps) then
    fail("the steps of 'around' must be whole and not negative, not " .. steps)
  end
  local home = row_at(cells, place)
  if not home then fail("'around' needs a place inside the space") end
  -- More steps than there are cells reach no further, and might not fit in an integer.
  local bounded = steps < cells.fixed_count and steps or cells.fixed_count
  if test == nil then return loops.over(cells, emit_block, int(home), int(bounded)) end
  return loops.passing(test, loops.over(cells, emit_block, int(home), int(bounded)))
end

local function list_on(kind, cell)
  local meta = meta_of(cell)
  local cells = meta and meta.kind
  if not cells or cells.role ~= "cells" then fail("'on' needs a cell, not " .. messages.describe(cell)) end
  if not kind.position or kind.space ~= cells.space then
    intrinsics.refuse("kind '" .. kind.name .. "' has no position in the space of '" .. cells.name .. "'")
  end
  intrinsics.touch(kind.position, READ)
  local C, worker = intrinsics.C, intrinsics.worker
  local row = rows.of(meta, cell)
  if intrinsics.current().frozen then return C.frozen_members(worker, kind.index, cells.resource, row) end
  return C.on_list(worker, intrinsics.scratch(), kind.index, cells.index, row)
end

---@param kind Kind
---@param cell Agent
---@param test function?
function M.on(kind, cell, test)
  if test == nil then return loops.over(kind, loops.emit_rows, list_on(kind, cell)) end
  return loops.passing(test, loops.over(kind, loops.emit_rows, list_on(kind, cell)))
end

---@param kind Kind
---@param cell Agent
---@param test function?
---@return Agent?
function M.random_on(kind, cell, test) return picking.from_list(kind, list_on(kind, cell), 1, test) end

return M
