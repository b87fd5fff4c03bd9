-- New agents, and new rows of logs.
local abi = require "skein.private.core.abi"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"

local M = {}
local C, worker, current, fail = intrinsics.C, intrinsics.worker, intrinsics.current, intrinsics.fail
local describe = messages.describe
local floor = math.floor
local BIRTH = abi.touch.BIRTH
local PAST_LIMIT = abi.growth.PAST_LIMIT
local KIND_RADIX = abi.kinds.RADIX

-- Fewer agents than this are not worth compiling for.
local WORTH_COMPILING = 50000
-- But a pack may be run with more agents than it was made with, so then the first few jobs are compiled at any size.
local small_jobs_left = native.is_packing and 200 or 0
-- Makes a draw into the name of a stream.
local STREAMS = 2 ^ 52
local HASHES = abi.text.HASHES

---@param count number  of the agents that one call from LuaJIT is to spawn or to go through
---@return boolean
function M.is_worth_compiling(count)
  if count >= WORTH_COMPILING then return true end
  if small_jobs_left == 0 then return false end
  small_jobs_left = small_jobs_left - 1
  return true
end

---Sets how a kind's agents name their streams of random numbers. In edition 1 that goes by the kind's place among the
---kinds. Later it goes by the kind's name: its ids count up from a number that is a hash of that, and below 2 ^ 52.
---@param kind Kind
function M.name_streams(kind)
  if model.edition == 1 then
    kind.stream_step = KIND_RADIX
    kind.first_stream = kind.index
  else
    kind.stream_step = 1
    kind.first_stream = native.hash_text(kind.name) * (STREAMS / HASHES)
  end
end

---Names an agent's stream of random numbers.
---@param kind Kind
---@param id number
---@return number
function M.stream(kind, id) return id * kind.stream_step + kind.first_stream end

local function check_growth(kind, outcome)
  if outcome < 0 then fail(outcome == PAST_LIMIT and kind.past_limit or kind.out_of_memory) end
end

---@return Agent newborn
---@return integer? row  nil where births are put off
local function begin(kind)
  local now = current()
  if now.deferred then
    local at = C.stage_birth(worker, kind.index, now.id)
    if at < 0 then fail("too many births in one module\nIs this in a loop that never ends?") end
    return intrinsics.record(kind.metas.unborn, at)
  end
  local row = C.birth(worker, kind.index)
  check_growth(kind, row)
  return rows.agent(kind, row, "newborn"), row
end

local function finish(kind, newborn, row)
  if kind.position then
    local x = fields.get(kind.position, intrinsics.meta_of(newborn), newborn)[1]
    -- A position is NaN until it is given.
    if x ~= x then fail("a new " .. kind.name .. " needs its position, '" .. kind.position.name .. "'") end
  end
  if row then rows.release(kind, newborn) end
end

local function give(field, newborn, values)
  local value = intrinsics.captured(values, field.name)
  if value ~= nil then fields.set(field, intrinsics.meta_of(newborn), newborn, value) end
end

local function check_and_give_all(kind, newborn, values)
  intrinsics.each(values, function(name) fields.named(kind, name) end)
  fields.each(kind, function(field) give(field, newborn, values) end)
end

local function names_only_fields(kind, values)
  for name in pairs(values) do
    if not kind.fields[name] then return false end
  end
  return true
end

---@param kind Kind
---@param values table<string, any>
---@return Agent?
local function spawn_one(kind, values)
  local newborn, row = begin(kind)
  -- `each` sorts the keys, which LuaJIT needs only to report the same mistake every time.
  if not intrinsics.compiling() and names_only_fields(kind, values) then
    for i = 1, #kind.field_list do give(kind.field_list[i], newborn, values) end
  else
    check_and_give_all(kind, newborn, values)
  end
  finish(kind, newborn, row)
  return row and rows.agent(kind, row)
end

---@param kind Kind
---@param count integer  for which there is room
---@param initialise fun(me: Agent, i: integer)?
function M.spawn_many(kind, count, initialise)
  local now = current()
  intrinsics.touch(kind, BIRTH)
  for i = intrinsics.int(1), intrinsics.int(count) do
    intrinsics.poll()
    local newborn, row = begin(kind)
    if initialise then
      -- The initialiser draws as the newborn. One whose birth is put off has no id yet, so its stream is a draw of
      -- its parent's, at a negative count, which the parent's own draws never reach.
      local who, draws = now.who, now.draws
      if row then
        now.who = M.stream(kind, rows.id(kind, row))
      else
        now.births = now.births + 1
        now.who = floor(intrinsics.draw(now.key, who, -now.births) * STREAMS)
      end
      now.draws = intrinsics.int(0)
      initialise(newborn, intrinsics.real(i))
      now.who, now.draws = who, draws
    end
    finish(kind, newborn, row)
  end
end

---@param kind Kind
---@param what integer|table<string, any>?
---@param initialise fun(me: Agent, i: integer)?
---@return Agent?
function M.spawn(kind, what, initialise)
  fields.must_not_be_pure()
  if kind.fixed_count then intrinsics.refuse("the members of '" .. kind.name .. "' are fixed, so none can be born") end
  intrinsics.touch(kind, BIRTH)

  if type(what) ~= "number" then
    if what ~= nil and (type(what) ~= "table" or intrinsics.meta_of(what)) then
      fail("spawn needs a table of fields, or a count and a function, not " .. describe(what))
    end
    return spawn_one(kind, what or {})
  end

  if what < 0 or what ~= floor(what) then fail("the number to spawn must be whole and not negative, not " .. what) end
  if initialise ~= nil and type(initialise) ~= "function" then
    fail("after a count, spawn needs a function, not " .. describe(initialise))
  end
  if current().deferred then
    if what > kind.limit then fail(kind.past_limit) end
  else
    check_growth(kind, C.make_room(worker, kind.index, what))
    local worth_compiling = not intrinsics.compiling() and not current().mind and M.is_worth_compiling(what)
    if worth_compiling and native.run_compiled("spawn", current().key, kind, { what }, initialise) then return nil end
  end
  M.spawn_many(kind, what, initialise)
end

---@param log Kind
---@param values table<string, any>
function M.add_to_log(log, values)
  if type(values) ~= "table" then fail("a log's add needs a table of fields, not " .. describe(values)) end
  M.spawn(log, values)
end

return M
