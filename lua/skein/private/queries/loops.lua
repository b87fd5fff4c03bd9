-- Loops over agents. A loop is written as a generator, which calls `emit(row [, x, y, z, distance2])` for each member.
-- The compiler puts the loop's body in place of `emit`. LuaJIT gathers the members first and then hands them out, so
-- a generator must not read anything that a body could change.
local abi = require "skein.private.core.abi"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local iterators = require "skein.private.queries.iterators"
local messages = require "skein.private.core.messages"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"
local saved_forms = require "skein.private.core.saved_forms"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, load, int, item = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.int, intrinsics.item
local compiling, current, record = intrinsics.compiling, intrinsics.current, intrinsics.record
local poll = intrinsics.poll
local READ = abi.touch.READ
local COUNT = abi.state.COUNT
local ALIVE = abi.life.ALIVE

---@class Gathered  A loop's members in LuaJIT: MEMBER items for each, in one flat list that is used again and again.
---@field kind Kind
---@field size integer  how many items there are

-- Rows may move while a mind pauses in a loop, so a member is kept by its slot and id. One with no offset has false.
local SLOT, ID, X, Y, Z, DISTANCE2 = 1, 2, 3, 4, 5, 6
local MEMBER = 6
-- How many members a loop may go through without looking whether the run must stop.
local STRETCH = 65536

local spare = {} ---@type Gathered[]
local filling ---@type Gathered  the one that `gather` adds to; a closure in its place would keep LuaJIT from tracing

local function gather(row, x, y, z, distance2)
  local list = filling
  local at, kind = list.size, list.kind
  list[at + SLOT] = load(kind.slots, row)
  list[at + ID] = load(kind.ids, row)
  list[at + X] = x or false
  list[at + Y] = y or false
  list[at + Z] = z or false
  list[at + DISTANCE2] = distance2 or false
  list.size = at + MEMBER
  if at > STRETCH * MEMBER then poll() end
end

---The next member who is still alive.
---@param cursor Cursor  `at` items of its list have been handed out
---@return Agent?, Vector?, number?
local function hand_out(cursor)
  local list = cursor.list ---@type Gathered
  local at, kind = cursor.at, list.kind
  if at >= list.size then
    cursor.step = iterators.finished
    spare[#spare + 1] = list
    return nil
  end

  cursor.at = at + MEMBER
  local slot, id = list[at + SLOT], list[at + ID]
  local row = load(kind.row_of_slot, slot)
  if load(kind.ids, row) ~= id or load(kind.dead, row) ~= ALIVE then return hand_out(cursor) end

  local agent = record(kind.metas.held, slot, id)
  local x = list[at + X]
  if not x then return agent end
  return agent, vector.make(kind.space.dimensions, x, list[at + Y], list[at + Z]), list[at + DISTANCE2]
end
M.hand_out = hand_out

---For a snapshot of such a loop.
---@param cursor Cursor
---@return any[]  for each member that is yet to come: the agent, its offset's three parts and its squared distance
function M.members_left(cursor)
  local list, left = cursor.list, {}
  for at = cursor.at, list.size - MEMBER, MEMBER do
    left[#left + 1] = record(list.kind.metas.held, list[at + SLOT], list[at + ID])
    table.move(list, at + X, at + DISTANCE2, #left + 1, left)
    -- In two dimensions a search leaves z as it found it, which depends on what has run before.
    if list[at + X] and list.kind.space.dimensions == 2 then left[#left - (DISTANCE2 - Z)] = 0 end
  end
  return left
end

---@param cursor Cursor
---@param kind Kind
---@param members any[]  from `members_left`
function M.set_members(cursor, kind, members)
  local list = { kind = kind, size = 0 }
  for from = 1, #members, MEMBER - 1 do
    local at, agent = list.size, members[from]
    list[at + SLOT], list[at + ID] = agent[records.SLOT], agent[records.ID]
    table.move(members, from + 1, from + MEMBER - 2, at + X, list)
    list.size = at + MEMBER
  end
  cursor.list, cursor.at = list, 0
end

local function number_in(list, place)
  local found = list[place]
  if type(found) == "number" then return found end
  return 0
end

-- For a compiled loop that pauses. Its list is as `members_left` gives one.
local function stepwise_listed(kind, generate, a, b, c, d, e, f)
  local list = {}
  generate(function(row, x, y, z, distance2)
    local at = #list
    list[at + 1] = rows.agent(kind, row)
    list[at + 2] = x or false
    list[at + 3] = y or false
    list[at + 4] = x and kind.space.dimensions == 2 and 0 or z or false
    list[at + 5] = distance2 or false
  end, kind, a, b, c, d, e, f)

  local handed_out = 0
  local function step()
    while handed_out < #list do
      local at = handed_out
      local agent, x = list[at + 1], list[at + 2]
      handed_out = at + MEMBER - 1
      if type(agent) == "table" and rows.lives(agent) then
        if type(x) ~= "number" or not kind.space then return agent end
        local offset = vector.make(kind.space.dimensions, x, number_in(list, at + 3), number_in(list, at + 4))
        return agent, offset, number_in(list, at + 5)
      end
    end
    return nil
  end
  return iterators.stepwise(step, function()
    local members = saved_forms.items("parts", list, handed_out)
    return saved_forms.thing("loop", { way = "listed", kind = kind.public, members = members })
  end)
end

---@param make_stepwise function  is given all the rest
local function inlined(make_stepwise, kind, generate, a, b, c, d, e, f)
  local function go_through(body)
    generate(function(row, x, y, z, distance2)
      if rows.is_alive(kind, row) then
        body(rows.agent(kind, row), x and vector.make(kind.space.dimensions, x, y, z), distance2)
      end
    end, kind, a, b, c, d, e, f)
  end
  return iterators.inlined(go_through, function() return make_stepwise(kind, generate, a, b, c, d, e, f) end)
end

---An iterator over all that `generate(emit, kind, a, b, ...)` emits and that are still alive.
---@param kind Kind
---@param generate function
function M.over(kind, generate, a, b, c, d, e, f)
  if compiling() then return inlined(stepwise_listed, kind, generate, a, b, c, d, e, f) end
  poll() -- A kernel does so as each of a model's loops starts.
  local list = table.remove(spare) or {}
  list.kind = kind
  list.size = 0
  filling = list
  generate(gather, kind, a, b, c, d, e, f)
  local cursor, iterator = iterators.new(hand_out)
  cursor.list = list
  return iterator
end

---Calls a model's test or reduced function, which may neither write nor draw.
---@param f function
---@param agent Agent
---@return any
function M.ask(f, agent)
  local now = current()
  local depth = now.depth
  now.depth = depth + 1
  local answer = f(rows.as_it_stood(agent))
  now.depth = depth
  return answer
end

---@param test any
function M.check_test(test)
  if test ~= nil and type(test) ~= "function" then
    intrinsics.fail("a test is a function, not " .. messages.describe(test))
  end
end

---A number of agents that a model has asked for, or all of the kind's rows if they are fewer.
---@param kind Kind
---@param wanted any
---@param what string
---@return number
function M.how_many(kind, wanted, what)
  if messages.number(wanted, what) < 0 or wanted ~= math.floor(wanted) then
    intrinsics.fail(what .. " must be whole and not negative, not " .. wanted)
  end
  local count = intrinsics.real(rows.count(kind))
  return wanted < count and wanted or count
end

---@param cursor Cursor  its list is another loop's iterator
local function next_passing(cursor)
  while true do
    local agent, offset, distance2 = cursor.list()
    if not agent then return nil end
    if M.ask(cursor.test, agent) then return agent, offset, distance2 end
  end
end
M.next_passing = next_passing

local function stepwise_passing(test, members)
  local next_member, _, _, saved_members = intrinsics.iterator_of(members)
  local function step()
    while true do
      local agent, offset, distance2 = next_member()
      if not agent then return nil end
      if M.ask(test, agent) then return agent, offset, distance2 end
    end
  end
  return iterators.stepwise(step, function()
    return saved_forms.thing("loop", { way = "passing", loop = saved_members(), test = test })
  end)
end

local function inlined_passing(test, members)
  local function go_through(body)
    for agent, offset, distance2 in members do
      if M.ask(test, agent) then body(agent, offset, distance2) end
    end
  end
  return intrinsics.sequence(go_through, function() return stepwise_passing(test, members) end)
end

---A loop without those who fail a test. Each is asked just before its turn, and so after the body has run for those
---before it: a kernel has no list in which to keep earlier answers.
---@param test any  anything but a function is no test
---@param members function
---@return function
function M.passing(test, members)
  if type(test) ~= "function" then return members end
  if compiling() then return inlined_passing(test, members) end
  local cursor, iterator = iterators.new(next_passing)
  cursor.list = members
  cursor.test = test
  return iterator
end

---Whether an agent is alive, and passes the test if there is one.
---@param kind Kind
---@param row integer
---@param test function?
---@return boolean
function M.passes(kind, row, test)
  if not rows.is_alive(kind, row) then return false end
  return not test or not not M.ask(test, rows.agent(kind, row))
end

---The rank of the first agent whose id is at least `id`, which is known to be from `low` to `high`.
---@param kind Kind
---@param id number
---@param low number
---@param high number
---@return integer
local function rank_from(kind, id, low, high)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if rows.id(kind, rows.by_id(kind, int(middle))) < id then low = middle + 1 else high = middle end
  end
  return int(low)
end

-- A mind may pause in the loop while ranks shift, so the cursor checks its place by the last id that it gave.
---@return integer?  the next row, which may be of the dead
local function advance_by_id(cursor)
  local kind, rank = cursor.kind, cursor.at
  local count = load(kind.state, COUNT)
  if rank > 0 and (rank > count or load(kind.ids, rows.by_id(kind, rank - 1)) ~= cursor.id) then
    rank = rank_from(kind, cursor.id + 1, 0, intrinsics.real(count))
  end
  if rank >= count then return nil end

  local row = rows.by_id(kind, rank)
  cursor.at = rank + 1
  cursor.id = load(kind.ids, row)
  if cursor.id > cursor.last_id then return nil end -- It was born after the loop began.
  return row
end

local function next_by_id(cursor)
  local row = advance_by_id(cursor)
  if not row then return nil end
  if load(cursor.kind.dead, row) ~= ALIVE then return next_by_id(cursor) end
  return rows.agent(cursor.kind, row)
end
M.next_by_id = next_by_id

local function last_id_among(kind, count) return count > 0 and rows.id(kind, rows.by_id(kind, count - 1)) or 0 end

local function stepwise_by_id(kind, _, count)
  local cursor = { kind = kind, at = int(0), id = 0, last_id = last_id_among(kind, count) }
  local function step()
    while true do
      local row = advance_by_id(cursor)
      if not row then return nil end
      if load(kind.dead, row) == ALIVE then return rows.agent(kind, row) end
    end
  end
  return iterators.stepwise(step, function()
    return saved_forms.thing("loop", { way = "all", kind = kind.public, id = cursor.id, last_id = cursor.last_id })
  end)
end

local function emit_ranks(emit, kind, from, before)
  for rank = from, before - 1 do emit(rows.by_id(kind, rank)) end
end

-- For compiled code. It goes in stretches, since a poll at every turn would slow a short body.
local function emit_all(emit, kind, count)
  local now = current()
  if intrinsics.on_gpu() and not now.me and now.depth == 0 then
    intrinsics.interpret("it loops over a whole kind, which only a total can share among threads")
  end
  if kind.fixed_count and kind.fixed_count <= STRETCH then return emit_ranks(emit, kind, 0, count) end
  local from = int(0)
  while from < count do
    local before = from + STRETCH < count and from + STRETCH or count
    emit_ranks(emit, kind, from, before)
    poll()
    from = before
  end
end

---@param kind Kind
---@param test function?
function M.all(kind, test)
  local count = rows.count(kind)
  if compiling() then return M.passing(test, inlined(stepwise_by_id, kind, emit_all, count)) end
  poll() -- It may have to pass over any number of the dead.
  local cursor, iterator = iterators.new(next_by_id)
  cursor.kind = kind
  cursor.last_id = last_id_among(kind, count)
  return M.passing(test, iterator)
end

---@param kind Kind
---@param id integer
---@return Agent?
function M.get(kind, id)
  messages.number(id, "an id")
  local count = rows.count(kind)
  if count == 0 then return nil end
  local last_id = rows.id(kind, rows.by_id(kind, count - 1))
  if not (id >= 1 and id <= last_id and id == math.floor(id)) then return nil end

  -- Ids count from 1. So an agent's rank is its id less 1, and less those who are missing before it.
  local missing = last_id - intrinsics.real(count)
  local row
  if missing == 0 then
    row = rows.by_id(kind, int(id) - 1)
  else
    local lowest = id > missing and id - missing - 1 or 0
    local highest = id < count and id - 1 or intrinsics.real(count - 1)
    -- Where only later agents have died, the first look finds it.
    row = rows.by_id(kind, int(highest))
    if rows.id(kind, row) ~= id then
      row = rows.by_id(kind, rank_from(kind, id, lowest, highest))
      if rows.id(kind, row) ~= id then return nil end
    end
  end
  if not rows.is_alive(kind, row) then return nil end
  return rows.agent(kind, row)
end

---The generator for a list of rows from C, which starts with their number.
---@param emit function
---@param list ffi.cdata*
function M.emit_rows(emit, _, list)
  for i = 1, int(item(list, 0)) do emit(int(item(list, i))) end
end

local function list_with(kind, field, slot)
  if current().frozen then return C.frozen_members(worker, kind.index, field.resource, slot) end
  return C.with_list(worker, intrinsics.scratch(), field.resource, slot)
end

---@param kind Kind
---@param name string
---@param agent Agent
---@param test function?
function M.with(kind, name, agent, test)
  local field = fields.named(kind, name)
  local meta = rows.meta_of_agent(agent, "with")
  if field.element ~= "ref" or field.length then intrinsics.refuse("'with' needs a ref field, not " .. field.label) end
  if meta.kind ~= field.target then
    intrinsics.fail(field.label .. " holds agents of kind '" .. field.target.name .. "', not " .. meta.description)
  end

  intrinsics.touch(field, READ)
  local slot = rows.slot(meta.kind, rows.of(meta, agent))
  local list = list_with(kind, field, slot)
  if test == nil then return M.over(kind, M.emit_rows, list) end
  return M.passing(test, M.over(kind, M.emit_rows, list))
end

return M
