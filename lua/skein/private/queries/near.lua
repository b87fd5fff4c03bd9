-- Who is near a place.
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local near_cells = require "skein.private.queries.near_cells"
local picking = require "skein.private.queries.picking"
local rows = require "skein.private.world.rows"
local spaces = require "skein.private.values.space"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, load, item, int = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.item, intrinsics.int
local touch, current, rarely, fail = intrinsics.touch, intrinsics.current, intrinsics.rarely, intrinsics.fail
local shorter, HUGE = spaces.shorter, math.huge

-- How many numbers C's lists have before a group of candidates, and for each neighbour.
local GROUP_HEAD, NEIGHBOUR = 3, 5
local MOST_IN_REGISTERS = 12

---@return number x, number y, number z
---@return integer except  the row to leave out, or -1
local function query(kind, from, radius)
  if not kind.space then intrinsics.refuse("kind '" .. kind.name .. "' has no position, so nobody of it is near") end
  local x, y, z = spaces.locate(kind.space, from)
  if messages.number(radius, "a radius") < 0 or radius ~= radius then
    fail("a radius cannot be negative or NaN, but this is " .. radius)
  end
  touch(kind, intrinsics.READ)
  if kind.position then touch(kind.position, intrinsics.READ) end
  if current().frozen and kind.position then touch(kind, intrinsics.NEAR) end
  local meta = intrinsics.meta_of(from)
  return x, y, z, meta.kind == kind and not meta.unborn and rows.of(meta, from) or int(-1)
end

local function position_at(kind, row)
  local columns = kind.position.columns
  return load(columns[1].now, row), load(columns[2].now, row), columns[3] and load(columns[3].now, row) or 0
end

-- Agents that run together walk their common candidates once, and each keeps those within its radius.
local function emit_from_grid(emit, kind, x, y, z, radius, except)
  local space, list = kind.space, C.near_candidates(worker, intrinsics.shared_scratch(), kind.index, x, y, z, radius)
  local solid, wraps = space.dimensions == 3, space[1].wraps or space[2].wraps or space[3].wraps
  local group, left_out = int(1), intrinsics.real(except)
  while group < int(item(list, 0)) do
    local limit = intrinsics.in_lanes(item(list, group + 1)) and radius * radius or -1
    local seam, group_end = wraps and int(item(list, group + 2)) ~= 0, int(item(list, group))
    for place = group + GROUP_HEAD, group_end - 1 do
      local candidate = item(list, place)
      local row = int(candidate)
      local dx, dy, dz = position_at(kind, row)
      dx, dy, dz = dx - x, dy - y, solid and dz - z or 0
      if rarely(seam) then dx, dy, dz = shorter(space[1], dx), shorter(space[2], dy), shorter(space[3], dz) end
      local distance2 = solid and dx * dx + dy * dy + dz * dz or dx * dx + dy * dy
      if distance2 <= limit and candidate ~= left_out then emit(row, dx, dy, dz, distance2) end
    end
    group = group_end
  end
end

local function emit_listed(emit, _, list)
  for entry = 0, int(item(list, 0)) - 1 do
    local at = 1 + entry * NEIGHBOUR
    local row = int(item(list, at))
    if row >= 0 then emit(row, item(list, at + 1), item(list, at + 2), item(list, at + 3), item(list, at + 4)) end
  end
end

local function near_list(kind, x, y, z, radius, except)
  local find = current().frozen and C.frozen_near_list or C.near_list
  local list = find(worker, intrinsics.scratch(), kind.index, x, y, z, radius, except)
  return list
end

-- For one agent, C's list has the same members in the same order as the walk of the grid.
local function within(kind, x, y, z, radius, except)
  if not kind.position then return loops.over(kind, near_cells.emit, x, y, z, radius, except) end
  if current().frozen and intrinsics.compiling() then
    return loops.over(kind, emit_from_grid, x, y, z, radius, except)
  end
  return loops.over(kind, emit_listed, near_list(kind, x, y, z, radius, except))
end

---@param kind Kind
---@param from Agent|Vector
---@param radius number
function M.near(kind, from, radius)
  local x, y, z, except = query(kind, from, radius)
  return within(kind, x, y, z, radius, except)
end

local function farthest(space, x, y, z)
  return space[1].size + space[2].size + space[3].size + math.abs(x) + math.abs(y) + math.abs(z)
end

---Looks close by first, and further only if nobody is there.
---@param kind Kind
---@param from Agent|Vector
---@param radius number?
---@param test function?
---@return Agent?, Vector?, number?
function M.nearest(kind, from, radius, test)
  radius = radius or HUGE
  local x, y, z, except = query(kind, from, radius)
  loops.check_test(test)
  local space = kind.space
  local reach = kind.side and kind.side * 1.5 or C.first_reach(worker, kind.index, current().frozen and 1 or 0)
  local best, best_id, best_offset, least = nil, HUGE, vector.make(space.dimensions, 0, 0, 0), HUGE
  repeat
    local last = reach * 1.5 >= radius or reach > farthest(space, x, y, z)
    for other, offset, distance2 in within(kind, x, y, z, last and radius or reach, except) do
      local id = rows.id_of(intrinsics.meta_of(other), other)
      if (distance2 < least or (distance2 == least and id < best_id)) and (not test or loops.ask(test, other)) then
        best, best_id, best_offset, least = other, id, offset, distance2
      end
    end
    reach = reach * 3
  until best or last
  if not best then return nil end
  return best, best_offset, least
end

-- Puts a candidate into sorted lists that live in registers, from place `j` on.
local function insert(best, j, distance2, id, row)
  if j > #best.rows then return end
  local old_distance2, old_id, old_row = best.distances2[j], best.ids[j], best.rows[j]
  if distance2 < old_distance2 or (distance2 == old_distance2 and id < old_id) then
    best.distances2[j], best.ids[j], best.rows[j] = distance2, id, row
    distance2, id, row = old_distance2, old_id, old_row
  end
  insert(best, j + 1, distance2, id, row)
end

local function clear(best, k)
  if k == 0 then return end
  best.distances2[k], best.ids[k], best.rows[k] = HUGE, HUGE, int(-1)
  clear(best, k - 1)
end

-- A small, fixed k lets agents that run together search together. It finds just what C's list would hold.
local function emit_few_nearest(emit, kind, x, y, z, radius, except, k)
  local space, best = kind.space, { distances2 = {}, ids = {}, rows = {} }
  -- The first circle should hold about twice as many as are wanted.
  local reach = C.first_reach(worker, kind.index, 1) * intrinsics.portable.pow((k + 1) / 4, 1 / space.dimensions)
  local function consider(row, _, _, _, distance2)
    if distance2 <= best.distances2[k] then insert(best, 1, distance2, load(kind.ids, row), row) end
  end
  clear(best, k)
  repeat
    local last = reach >= radius or reach > farthest(space, x, y, z)
    clear(best, k)
    emit_from_grid(consider, kind, x, y, z, last and radius or reach, except)
    reach = reach * 1.7
  until best.rows[k] >= 0 or last
  for j = 1, k do
    local row = best.rows[j]
    if not row or row < 0 then break end
    local dx, dy, dz = position_at(kind, row)
    emit(row, shorter(space[1], dx - x), shorter(space[2], dy - y), shorter(space[3], dz - z), best.distances2[j])
  end
end

local function nearest_list(scratch, kind, x, y, z, radius, except, count)
  return C.nearest_list(worker, scratch, kind.index, x, y, z, radius, except, count, current().frozen and 1 or 0)
end

---@param kind Kind
---@param from Agent|Vector
---@param k integer
---@param radius number?
---@param test function?
function M.k_nearest(kind, from, k, radius, test)
  radius = radius or HUGE
  local x, y, z, except = query(kind, from, radius)
  if messages.number(k, "k") < 0 or k ~= math.floor(k) then fail("k must be whole and not negative, not " .. k) end
  loops.check_test(test)
  local few = not test and current().deferred and kind.position and intrinsics.pinned(k)
  if few and few >= 1 and few <= MOST_IN_REGISTERS then
    return loops.over(kind, emit_few_nearest, x, y, z, radius, except, few)
  end
  local scratch = intrinsics.scratch()
  if not test then return loops.over(kind, emit_listed, nearest_list(scratch, kind, x, y, z, radius, except, k)) end
  local asked, list = k
  repeat
    asked = asked * 3 + 1
    list = nearest_list(scratch, kind, x, y, z, radius, except, asked)
    local kept = 0
    for entry = 0, int(item(list, 0)) - 1 do
      if kept < k and loops.passes(kind, int(item(list, 1 + entry * NEIGHBOUR)), test) then
        kept = kept + 1
      else
        C.reject(worker, scratch, entry)
      end
    end
  until kept == k or item(list, 0) < asked
  return loops.over(kind, emit_listed, list)
end

---@param kind Kind
---@param from Agent|Vector
---@param radius number
---@param test function?
---@return Agent?
function M.random_near(kind, from, radius, test)
  local x, y, z, except = query(kind, from, radius)
  loops.check_test(test)
  local lucky = not kind.position and near_cells.guess(kind, x, y, z, radius, except, test)
  if lucky then return rows.agent(kind, lucky) end
  return picking.from_list(kind, near_list(kind, x, y, z, radius, except), NEIGHBOUR, test)
end

return M
