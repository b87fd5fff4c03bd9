-- Picks agents at random. A draw picks a place in an order that no run can change: that of the ids, or of a list
-- from C. Rows, which move, are never drawn.
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local maths = require "skein.private.values.maths"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"

local M = {}
local int, real, item, poll = intrinsics.int, intrinsics.real, intrinsics.item, intrinsics.poll
local floor = math.floor
local unit = maths.unit

-- After this many blind draws, everyone is asked.
local TRIES = 100
-- From edition 2 there is a further try for every so many agents. Those cost about as much as asking everyone, so a
-- pick never takes much longer than the better of guessing and asking.
local AGENTS_A_TRY = 8

---Counts those who pass, draws once, and goes through them again to find the one drawn. That needs no list.
---@param test function?  if nil, the rows must be all of the kind's
---@param row_at fun(kind: Kind, i: integer, list: ffi.cdata*?, stride: integer?): integer  `i` is from 0
---@return Agent?
local function among(kind, count, test, row_at, list, stride)
  local passing = 0
  if test then
    for i = 0, count - 1 do
      if loops.passes(kind, row_at(kind, i, list, stride), test) then passing = passing + 1 end
    end
  else
    passing = real(rows.living(kind))
  end
  if passing == 0 then return nil end

  local left = floor(unit() * passing)
  for i = 0, count - 1 do
    local row = row_at(kind, i, list, stride)
    if loops.passes(kind, row, test) then
      if left == 0 then return rows.agent(kind, row) end
      left = left - 1
    end
  end
  return nil
end

local function listed_row(_, i, list, stride) return int(item(list, 1 + i * stride)) end

---@param kind Kind
---@param list ffi.cdata*  of the living, from C: their number, then an entry for each that starts with its row
---@param stride integer   the size of an entry
---@param test function?
---@return Agent?
function M.from_list(kind, list, stride, test)
  loops.check_test(test)
  poll()
  local count = item(list, 0)
  if test then return among(kind, int(count), test, listed_row, list, stride) end
  if count == 0 then return nil end
  return rows.agent(kind, listed_row(kind, int(floor(unit() * count)), list, stride))
end

local function any_row(kind, count)
  local row = rows.by_id(kind, int(floor(unit() * real(count))))
  return row -- As a tail call it would end a trace.
end

---@param kind Kind
---@param test function?
---@return Agent?
function M.random(kind, test)
  loops.check_test(test)
  local count = rows.count(kind)
  if count == 0 then return nil end
  for _ = 1, TRIES do
    local row = any_row(kind, count)
    if loops.passes(kind, row, test) then return rows.agent(kind, row) end
  end

  if model.edition >= 2 then
    local tries_left = floor(real(count) / AGENTS_A_TRY)
    while tries_left > 0 do
      poll()
      tries_left = tries_left - 1
      local row = any_row(kind, count)
      if loops.passes(kind, row, test) then return rows.agent(kind, row) end
    end
  end
  poll()
  return among(kind, count, test, rows.by_id)
end

-- A sample guesses until it has missed this often, and once more for every AGENTS_A_TRY.
local FEWEST_MISSES = 16

---Lists the ranks of all who pass and are not yet taken, and deals from that list until the sample is full.
local function deal_the_rest(kind, sample, wanted, taken, test)
  local pool = {}
  poll()
  for rank = 0, rows.count(kind) - 1 do
    if not taken[real(rank)] and loops.passes(kind, rows.by_id(kind, rank), test) then pool[#pool + 1] = real(rank) end
  end
  local left = #pool
  while left > 0 and #sample < wanted do
    local drawn = floor(unit() * left) + 1
    sample[#sample + 1] = rows.agent(kind, rows.by_id(kind, int(pool[drawn])))
    pool[drawn] = pool[left]
    left = left - 1
  end
end

---Whether guessed or dealt, each is drawn evenly from those who are left. So the order is random too, and a few from a
---large kind take no longer than from a small one.
---@param kind Kind
---@param n integer
---@param test function?
---@return Agent[]
function M.sample(kind, n, test)
  local wanted = loops.how_many(kind, n, "the size of a sample")
  loops.check_test(test)
  local count = real(rows.count(kind))
  local sample, taken = {}, {} -- The second is a set of ranks by id.
  local misses_left = FEWEST_MISSES + floor(count / AGENTS_A_TRY)
  while #sample < wanted and misses_left > 0 do
    poll()
    local rank = floor(unit() * count)
    local row = rows.by_id(kind, int(rank))
    if not taken[rank] and loops.passes(kind, row, test) then
      taken[rank] = true
      sample[#sample + 1] = rows.agent(kind, row)
    else
      misses_left = misses_left - 1
    end
  end
  if #sample < wanted then deal_the_rest(kind, sample, wanted, taken, test) end
  return sample
end

return M
