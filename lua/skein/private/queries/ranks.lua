-- Quantiles over a kind, and its highest few. C does the selecting: from a field's column, or from a list of scores
-- that is made here where there is a function or a test to ask.
local abi = require "skein.private.core.abi"
local ffi = require "ffi"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local rows = require "skein.private.world.rows"
local sharing = require "skein.private.queries.sharing"
local types = require "skein.private.world.types"

local M = {}
local C, worker, item, int, real = intrinsics.C, intrinsics.worker, intrinsics.item, intrinsics.int, intrinsics.real
local fail, compiling, poll = intrinsics.fail, intrinsics.compiling, intrinsics.poll
local describe = messages.describe
local READ = abi.touch.READ

local function id_of(agent) return agent.id end

---@return function|Field
local function measure_of(kind, given, call)
  if type(given) == "function" then return given end
  if given == "id" then return id_of end
  if type(given) ~= "string" then fail(call .. " needs a field's name or a function, not " .. describe(given)) end
  local field = fields.named(kind, given)
  if field.length or field.components > 1 or not types.NUMBERS[field.element] then
    intrinsics.refuse(call .. " needs a field that is one number, not " .. field.label)
  end
  intrinsics.touch(field, READ)
  return field
end

local function score_of(what, agent)
  if type(what) == "table" then return agent[what.name] end
  local score = loops.ask(what, agent)
  if type(score) ~= "number" then fail("a function that ranks agents must give a number, not " .. describe(score)) end
  return score
end

---@return integer count  of those who live and pass
local function list_scores(scratch, kind, what, test)
  local count = 0
  for rank = 0, rows.count(kind) - 1 do
    if compiling() then poll() end -- In LuaJIT a model's functions poll as they are called.
    local row = rows.by_id(kind, rank)
    if loops.passes(kind, row, test) then
      C.add_score(worker, scratch, count, score_of(what, rows.agent(kind, row)), row)
      count = count + 1
    end
  end
  return count
end

---@return number quantile
---@return integer count
local function find_quantile(kind, q, what, test)
  if type(what) == "table" and not test then
    return C.quantile_of_field(worker, what.resource, q), real(rows.living(kind))
  end
  local scratch = intrinsics.scratch()
  local count = list_scores(scratch, kind, what, test)
  local found = C.quantile_of_scores(worker, scratch, count, q)
  return item(found, int(item(found, 0))), count -- It is empty if the run must stop.
end

---@param kind Kind
---@param measure string|function
---@param q number
---@param test function?
---@return number?
function M.quantile(kind, measure, q, test)
  local what = measure_of(kind, measure, "quantile")
  if type(q) ~= "number" or not (q >= 0 and q <= 1) then
    fail("the q of a quantile must be a number from 0 to 1, not " .. describe(q))
  end
  loops.check_test(test)
  local quantile, count = sharing.run("quantile", find_quantile, kind, q, what, test)
  poll()
  return count > 0 and quantile or nil
end

-- LuaJIT has one scratch list for all its calls, so what it is to remember must be copied out.
local function lasting(list)
  if compiling() then return list end
  local copy = ffi.new("double[?]", list[0] + 1)
  ffi.copy(copy, list, ffi.sizeof(copy))
  return copy
end

---@return ffi.cdata* list  of rows
local function find_top(kind, k, what, test)
  local scratch = intrinsics.scratch()
  if type(what) == "table" and not test then return lasting(C.top_of_field(worker, scratch, what.resource, k)) end
  local count = list_scores(scratch, kind, what, test)
  return lasting(C.top_of_scores(worker, scratch, kind.index, count, k))
end

---@param kind Kind
---@param k integer
---@param measure string|function
---@param test function?
---@return Agent[]
function M.top(kind, k, measure, test)
  local wanted = loops.how_many(kind, k, "the k of top")
  local what = measure_of(kind, measure, "top")
  loops.check_test(test)
  local found = sharing.run("top", find_top, kind, wanted, what, test)
  poll()
  local agents = {}
  for i = 1, int(item(found, 0)) do agents[#agents + 1] = rows.agent(kind, int(item(found, i))) end
  return agents
end

return M
