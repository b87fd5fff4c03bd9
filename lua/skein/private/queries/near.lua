-- Who is near a place. The order of `near` is the index's, which depends only on positions, ids and the radius.
-- The searches for the nearest rank by distance and then by id, so that order cannot show in them.
-- One search may meet everyone, so it polls once for each list or circle. A model's loop and `picking` poll for theirs.
local abi = require "skein.private.core.abi"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local near_cells = require "skein.private.queries.near_cells"
local picking = require "skein.private.queries.picking"
local rim = require "skein.private.queries.rim"
local rows = require "skein.private.world.rows"
local runs = require "skein.private.queries.runs"
local spaces = require "skein.private.values.space"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, load, item, int = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.item, intrinsics.int
local touch, current, rarely, fail = intrinsics.touch, intrinsics.current, intrinsics.rarely, intrinsics.fail
local poll = intrinsics.poll
local READ, NEAR = abi.touch.READ, abi.touch.NEAR
local shorter = spaces.shorter
local NOBODY = rows.NOBODY
local HUGE = math.huge

-- C's list of neighbours is their number, and then an entry of this size for each.
local NEIGHBOUR = abi.neighbour.SIZE
local ROW, DISTANCE2 = abi.neighbour.ROW, abi.neighbour.DISTANCE2
local DX, DY, DZ = abi.neighbour.OFFSET, abi.neighbour.OFFSET + 1, abi.neighbour.OFFSET + 2

-- Its list of candidates is where the list ends, and then groups, each a head and its rows. The head says where the
-- group ends, which lanes it is for, and whether an offset may cross a wrapped edge.
local GROUP_HEAD = abi.neighbour.GROUP_HEAD
local GROUP_END, GROUP_LANES, GROUP_SEAM = abi.neighbour.GROUP_END, abi.neighbour.GROUP_LANES, abi.neighbour.GROUP_SEAM

-- How the searches widen. These change how long one takes, and never what it finds.
local FIRST_SIDES = 1.5 -- The first reach among cells, in their sides.
local NEAREST_GROWTH = 3
local NEARLY_THERE = 1.5 -- A radius within this many reaches is searched at once.
local FEW_GROWTH = 1.7
local MOST_IN_REGISTERS = 12
local ASKED_GROWTH = 3
local RANKED_GROWTH = 4

---Checks what every search is given, and says what it reads.
---@return number x, number y, number z
---@return integer except  the row to leave out, or NOBODY
local function query(kind, from, radius)
  if not kind.space then intrinsics.refuse("kind '" .. kind.name .. "' has no position, so nobody of it is near") end
  local x, y, z = spaces.locate(kind.space, from)
  if messages.number(radius, "a radius") < 0 or radius ~= radius then
    fail("a radius cannot be negative or NaN, but this is " .. radius)
  end

  touch(kind, READ)
  if kind.position then touch(kind.position, READ) end
  if current().frozen and kind.position then touch(kind, NEAR) end

  local meta = intrinsics.meta_of(from)
  local is_member = meta.kind == kind and not meta.unborn
  return x, y, z, is_member and rows.of(meta, from) or int(NOBODY)
end

local function position_at(kind, row)
  local columns = kind.position.columns
  return load(columns[1].now, row), load(columns[2].now, row), columns[3] and load(columns[3].now, row) or 0
end

---@param seam boolean  whether the offset may cross a wrapped edge
---@return number dx, number dy, number dz, number distance2
local function seen_from(kind, x, y, z, row, seam)
  local space = kind.space
  local solid = space.dimensions == 3
  local dx, dy, dz = position_at(kind, row)
  dx, dy, dz = dx - x, dy - y, solid and dz - z or 0
  if rarely(seam) then dx, dy, dz = shorter(space[1], dx), shorter(space[2], dy), shorter(space[3], dz) end
  return dx, dy, dz, solid and dx * dx + dy * dy + dz * dz or dx * dx + dy * dy
end

local function wraps_at_all(space) return space[1].wraps or space[2].wraps or space[3].wraps end

-- On a GPU each agent walks the grid for itself.
local function emit_from_runs(emit, kind, x, y, z, radius, except)
  local limit = rim.squared_limit(radius)
  local wraps = wraps_at_all(kind.space)
  runs.walk(kind, x, y, z, radius, function(row, seam)
    local dx, dy, dz, distance2 = seen_from(kind, x, y, z, row, wraps and seam)
    if distance2 <= limit and row ~= except then emit(row, dx, dy, dz, distance2) end
  end)
end

-- Agents that run together walk their common candidates once, and each keeps those within its radius.
local function emit_from_grid(emit, kind, x, y, z, radius, except)
  if intrinsics.on_gpu() then return emit_from_runs(emit, kind, x, y, z, radius, except) end
  local own_limit = rim.squared_limit(radius)
  local list = C.near_candidates(worker, intrinsics.shared_scratch(), kind.index, x, y, z, radius)
  local wraps = wraps_at_all(kind.space)
  local left_out = intrinsics.real(except)

  local group = int(1)
  while group < int(item(list, 0)) do
    -- No distance is below 0, so an agent keeps nobody of a group that is not for it.
    local limit = intrinsics.in_lanes(item(list, group + GROUP_LANES)) and own_limit or -1
    local seam = wraps and int(item(list, group + GROUP_SEAM)) ~= 0
    local group_end = int(item(list, group + GROUP_END))
    for place = group + GROUP_HEAD, group_end - 1 do
      local candidate = item(list, place)
      local row = int(candidate)
      local dx, dy, dz, distance2 = seen_from(kind, x, y, z, row, seam)
      if distance2 <= limit and candidate ~= left_out then emit(row, dx, dy, dz, distance2) end
    end
    group = group_end
  end
end

-- An entry that `C.reject` has struck out has a negative row.
local function emit_listed(emit, _, list)
  for entry = 0, int(item(list, 0)) - 1 do
    local at = 1 + entry * NEIGHBOUR
    local row = int(item(list, at + ROW))
    if row >= 0 then
      emit(row, item(list, at + DX), item(list, at + DY), item(list, at + DZ), item(list, at + DISTANCE2))
    end
  end
end

-- The radius for C, to which cells are points like any others.
local function measured(kind, x, y, z, radius)
  if kind.position then return radius end
  return rim.among_cells(kind, x, y, z, radius)
end

local function near_list(kind, x, y, z, radius, except)
  radius = measured(kind, x, y, z, radius)
  local find = current().frozen and C.frozen_near_list or C.near_list
  local list = find(worker, intrinsics.scratch(), kind.index, x, y, z, radius, except)
  return list -- As a tail call it would end a trace.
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
---@param test function?
function M.near(kind, from, radius, test)
  local x, y, z, except = query(kind, from, radius)
  if test == nil then return within(kind, x, y, z, radius, except) end
  return loops.passing(test, within(kind, x, y, z, radius, except))
end

-- More than the distance from a point, even one outside the space, to anyone in it.
local function farthest(space, x, y, z)
  x, y, z = spaces.from_origin(space[1], x), spaces.from_origin(space[2], y), spaces.from_origin(space[3], z)
  return space[1].size + space[2].size + space[3].size + math.abs(x) + math.abs(y) + math.abs(z)
end

local function nearest_list(scratch, kind, x, y, z, radius, except, count)
  radius = measured(kind, x, y, z, radius)
  local frozen = current().frozen and 1 or 0
  local list = C.nearest_list(worker, scratch, kind.index, x, y, z, radius, except, count, frozen)
  poll()
  return list
end

-- Whether a circle would cost far more to search than the `met` agents that have had to be looked at so far: it covers
-- much empty space, or it holds a crowd. C's ranked list is then the quicker way.
local function is_slow(kind, x, y, z, radius, met, test)
  if not kind.position then return false end
  local frozen = current().frozen
  local tested = test and 1 or 0
  if frozen and intrinsics.compiling() and not intrinsics.on_gpu() then
    return intrinsics.in_lanes(C.slow_lanes(worker, kind.index, x, y, z, radius, met, tested))
  end
  return C.is_slow(worker, kind.index, x, y, z, radius, met, frozen and 1 or 0, tested) ~= 0
end

---@return Agent?, Vector, number
local function first_who_passes(kind, list, test)
  local dimensions = kind.space.dimensions
  for entry = 0, int(item(list, 0)) - 1 do
    local at = 1 + entry * NEIGHBOUR
    local row = int(item(list, at + ROW))
    if loops.passes(kind, row, test) then
      local offset = vector.make(dimensions, item(list, at + DX), item(list, at + DY), item(list, at + DZ))
      return rows.agent(kind, row), offset, item(list, at + DISTANCE2)
    end
  end
  return nil, vector.make(dimensions, 0, 0, 0), HUGE
end

---Searches a circle that should hold a few agents, and wider ones only while nobody in it passes. In place of a circle
---that would be slow, it takes a list of the nearest few times as many as it has met. Whoever is outside a circle or a
---list comes after all who are inside, so the best of the first that has any is the best of all.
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
  local reach = kind.side and kind.side * FIRST_SIDES or C.first_reach(worker, kind.index, current().frozen and 1 or 0)
  local best, best_id, best_offset, least = nil, HUGE, vector.make(space.dimensions, 0, 0, 0), HUGE
  local met = 0 -- The most that have failed the test in one round.
  repeat
    local last = reach * NEARLY_THERE >= radius or reach > farthest(space, x, y, z)
    local circle = last and radius or reach
    local members = 0
    if rarely(is_slow(kind, x, y, z, circle, met, test)) then
      local asked = test and (met + 1) * RANKED_GROWTH or 1
      local list = nearest_list(intrinsics.scratch(), kind, x, y, z, radius, except, asked)
      members = item(list, 0)
      last = not test or members < asked
      best, best_offset, least = first_who_passes(kind, list, test)
    else
      for other, offset, distance2 in within(kind, x, y, z, circle, except) do
        members = members + 1
        local id = rows.id_of(intrinsics.meta_of(other), other)
        local nearer = distance2 < least or (distance2 == least and id < best_id)
        if nearer and (not test or loops.ask(test, other)) then
          best, best_id, best_offset, least = other, id, offset, distance2
        end
      end
      poll()
      reach = reach * NEAREST_GROWTH
    end
    if test and members > met then met = members end
  until best or last
  if not best then return nil end
  return best, best_offset, least
end

-- Puts a candidate into sorted lists that live in registers, from place `j` on. Whoever it displaces goes on down.
-- This, `clear` and `copy` recurse in place of looping, so that they are unrolled and every index is a constant.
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
  best.distances2[k], best.ids[k], best.rows[k] = HUGE, HUGE, int(NOBODY)
  clear(best, k - 1)
end

-- Takes C's ranked list, from place `j` on. Nothing is inserted afterwards, so the ids are not needed.
local function copy(best, j, list)
  if j > #best.rows then return end
  if j <= item(list, 0) then
    local at = 1 + (j - 1) * NEIGHBOUR
    best.distances2[j], best.rows[j] = item(list, at + DISTANCE2), int(item(list, at + ROW))
  end
  copy(best, j + 1, list)
end

-- A small, fixed k lets agents that run together search together. It finds just what C's list would hold: it starts
-- afresh in ever wider circles until one holds k, and those are then the nearest of all.
local function emit_few_nearest(emit, kind, x, y, z, radius, except, k)
  local space = kind.space
  local best = { distances2 = {}, ids = {}, rows = {} }
  -- The first circle should hold about twice as many as are wanted.
  local reach = C.first_reach(worker, kind.index, 1) * intrinsics.portable.pow((k + 1) / 4, 1 / space.dimensions)
  local function consider(row, _, _, _, distance2)
    if distance2 <= best.distances2[k] then insert(best, 1, distance2, load(kind.ids, row), row) end
  end

  clear(best, k) -- The lists must have their size before the loop.
  repeat
    local last = reach >= radius or reach > farthest(space, x, y, z)
    local circle = last and radius or reach
    clear(best, k)
    if rarely(is_slow(kind, x, y, z, circle, k)) then
      copy(best, 1, nearest_list(intrinsics.scratch(), kind, x, y, z, radius, except, k))
      last = true
    else
      emit_from_grid(consider, kind, x, y, z, circle, except)
    end
    poll()
    reach = reach * FEW_GROWTH
  until best.rows[k] >= 0 or last

  for j = 1, k do
    local row = best.rows[j]
    if not row or row < 0 then break end
    local dx, dy, dz = position_at(kind, row)
    emit(row, shorter(space[1], dx - x), shorter(space[2], dy - y), shorter(space[3], dz - z), best.distances2[j])
  end
end

-- C cannot call a test. So it is asked for ever more of the nearest, until k of them pass or there are no more, and
-- all but those k are struck out of its list.
local function nearest_who_pass(scratch, kind, x, y, z, radius, except, k, test)
  local asked = k
  local list
  repeat
    asked = asked * ASKED_GROWTH + 1
    list = nearest_list(scratch, kind, x, y, z, radius, except, asked)
    local kept = 0
    for entry = 0, int(item(list, 0)) - 1 do
      if kept < k and loops.passes(kind, int(item(list, 1 + entry * NEIGHBOUR + ROW)), test) then
        kept = kept + 1
      else
        C.reject(worker, scratch, entry)
      end
    end
  until kept == k or item(list, 0) < asked
  return list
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
  return loops.over(kind, emit_listed, nearest_who_pass(scratch, kind, x, y, z, radius, except, k, test))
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
