-- Picks an agent at random.
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local maths = require "skein.private.values.maths"
local rows = require "skein.private.world.rows"

local M = {}
local int, real, item, floor, unit = intrinsics.int, intrinsics.real, intrinsics.item, math.floor, maths.unit

-- After this many blind draws, everyone is asked.
local TRIES = 100

local function among(kind, count, test, row_at, list, stride)
  local passing = 0
  for i = 0, count - 1 do
    if loops.passes(kind, row_at(kind, i, list, stride), test) then passing = passing + 1 end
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
---@param list ffi.cdata*  of the living, from C
---@param stride integer
---@param test function?
---@return Agent?
function M.from_list(kind, list, stride, test)
  loops.check_test(test)
  local count = item(list, 0)
  if test then return among(kind, int(count), test, listed_row, list, stride) end
  if count == 0 then return nil end
  return rows.agent(kind, listed_row(kind, int(floor(unit() * count)), list, stride))
end

---@param kind Kind
---@param test function?
---@return Agent?
function M.random(kind, test)
  loops.check_test(test)
  local count = rows.count(kind)
  if count == 0 then return nil end
  for _ = 1, TRIES do
    local row = rows.by_id(kind, int(floor(unit() * real(count))))
    if loops.passes(kind, row, test) then return rows.agent(kind, row) end
  end
  return among(kind, count, test, rows.by_id)
end

return M
