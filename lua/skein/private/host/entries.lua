-- What the engine calls. The compiler starts from the same functions that LuaJIT runs.
local abi = require "skein.private.core.abi"
local births = require "skein.private.world.births"
local changes = require "skein.private.core.changes"
local collector = require "skein.private.core.collector"
local compiled_minds = require "skein.private.minds.compiled"
local constants = require "skein.private.minds.constants"
local environment = require "skein.private.host.environment"
local ffi = require "ffi"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local native = require "skein.native"
local params = require "skein.private.declare.params"
local post = require "skein.private.minds.post"
local reductions = require "skein.private.queries.reductions"
local rows = require "skein.private.world.rows"
local seals = require "skein.private.values.seals"
local steps = require "skein.private.minds.steps"
local view = require "skein.private.declare.view"

-- It names the calls that may fail, which must be known before a model's source is rewritten.
require "skein"

local M = {
  helpers = environment.helpers,
  globals = environment.globals,
  seal = seals.seal,
  new_guard = seals.new_guard,
  rules = model.rules,
  kinds = model.kinds,
  handler = compiled_minds.handler,
  constant_number = constants.number,
  param_values = model.param_values,
  named_objects = names.objects,
}
local C, worker, current, compiling = intrinsics.C, intrinsics.worker, intrinsics.current, intrinsics.compiling
local READ = abi.touch.READ

---Starts a stretch of code that runs for no agent.
---@param key number
---@param frozen boolean
---@param deferred boolean
---@return Context
function M.begin(key, frozen, deferred)
  local now = current()
  now.key = key
  now.frozen = frozen
  now.deferred = deferred
  now.pure = frozen and not deferred
  now.depth = 0
  now.me = nil
  now.id = 0
  now.who = 0
  now.draws = intrinsics.int(0)
  now.births = 0
  if not compiling() then
    now.run = (now.run or 0) + 1
    now.mind = nil
    now.is_apart = false
  end
  return now
end

local function begin_rule(rule, key)
  local at_once = rule.kind ~= nil and not rule.turns
  if rule.turn_field then intrinsics.touch(rule.turn_field, READ) end -- The engine reads it, to order the turns.
  return M.begin(key, at_once or rule.role == "metric", at_once)
end

local function take_turn(rule, now, row)
  local kind = rule.kind
  if not rows.is_alive(kind, row) then return end
  intrinsics.touch(kind, READ)
  local me = rows.agent(kind, row, now.deferred and "own" or "self")
  local id = rows.id(kind, row)
  now.me = me
  now.id = id
  now.who = births.stream(kind, id)
  now.draws = intrinsics.int(0)
  now.births = 0
  now.died = false
  if compiling() and now.deferred then now.own = {} end -- By column, what `me` has written.

  rule.run(me)

  if now.own then fields.write_back(kind, row) end
  rows.release(kind, me)
end

-- Steps of setup have no names to key their random numbers. So from edition 2 they share one key, and each goes on in
-- the stream where the last left off. A step that draws nothing for itself then changes no other's luck.
local function run_with_shared_draws(rule)
  local now = current()
  now.draws = intrinsics.int(C.setup_draws(worker))
  rule.run()
  C.keep_setup_draws(worker, now.draws)
end

local function run_once(rule)
  if rule.shares_draws then return run_with_shared_draws(rule) end
  local value = rule.run()
  if rule.role ~= "metric" or value == nil then return end
  if type(value) ~= "number" then
    intrinsics.fail("a metric must give a number or nil, not " .. messages.describe(value))
  end
  C.give(worker, value)
end

---The start of every rule's kernel.
---@param rule Rule
---@param row integer
---@param key number
function M.kernel(rule, row, key)
  local now = begin_rule(rule, key)
  if rule.kind then take_turn(rule, now, row) else run_once(rule) end
  if not now.deferred then post.check_compiled_turns() end
end

---Runs a rule on LuaJIT.
---@param index integer  of the rule
---@param key number
---@param address lightuserdata  of the rows to run, as int32s
---@param count integer
function M.interpret(index, key, address, count)
  local rule = model.rules[index]
  local list = ffi.cast("const int32_t*", address)
  local now = begin_rule(rule, key)
  post.deliver() -- Compiled code may have taken the first turns.
  if not rule.kind then return run_once(rule) end
  for i = 0, count - 1 do take_turn(rule, now, list[i]) end
  now.me = nil
end

---Takes the next steps of minds, for as long as they are not compiled.
---@param is_apart boolean
function M.take_steps(is_apart)
  M.begin(0, false, false)
  steps.take_steps(is_apart)
  collector.go_gently()
end

---Ends a module that has written orders down.
function M.deliver_orders()
  M.begin(0, false, false)
  post.deliver()
end

-- Kernels for large jobs within code that is not compiled. Every kernel's last two arguments are a row, which these
-- do not use, and the key.

---@param kind Kind
---@param count integer
---@param initialise function?
---@param key number
function M.spawn(kind, counts, initialise, _, key)
  M.begin(key, false, false)
  -- The count comes in a list, so that it is an input, and one kernel serves for any.
  births.spawn_many(kind, intrinsics.captured(counts, 1), initialise)
end

---@param kind Kind
---@param how integer
---@param what function|Field
---@param test function?
---@param frozen boolean
---@param key number
function M.reduce(kind, how, what, test, frozen, _, key)
  M.begin(key, frozen, false)
  reductions.give_of_agents(kind, how, what, test)
end

---@param chunk function  the model's main file
---@return table  all that it declared
function M.load(chunk)
  M.begin(native.key_of("load"), false, false)
  model.when_loaded(params.check_settings)
  chunk()
  model.finish_loading()

  local sorted = {}
  for i, name in ipairs(messages.sorted_keys(model.params)) do sorted[i] = model.params[name] end
  return {
    params = sorted, values = model.param_values, rules = model.rules, minded_kinds = model.minded_kinds,
    view = view.settings,
  }
end

---Calls a function of host/outside.lua, which most runs never need to load.
---@param name string
---@param argument any
---@return any
function M.outside(name, argument)
  M.begin(0, false, false)
  local f = require("skein.private.host.outside")[name]
  if not f then error("nothing from outside is called " .. name, 0) end
  return f(argument)
end

---@return table  state/hooks.lua, which most runs never need to load
function M.hooks() return require "skein.private.state.hooks" end

---@return boolean  whether loading took anything from the seed
function M.loaded_by_chance() return model.loaded_by_chance end

---Forgets whatever a fault has left half done.
function M.drop_turn()
  steps.drop_turn()
  post.drop()
  changes.state.all = true
end

---@return any[]  what leads to all of the model's own variables and tables that can change the course of a run
function M.shared_state()
  local roots = { environment.globals }
  for _, rule in ipairs(model.rules) do
    if rule.role == "module" then table.insert(roots, rule.run) end
  end
  for _, kind in ipairs(model.minded_kinds) do
    table.insert(roots, kind.brain.handlers)
    table.insert(roots, kind.brain.idle)
  end
  return roots
end

function M.reseed() model.seeded.key = native.key_of("noise") end

M.parse_settings = params.parse_settings

---Who was running when an error came.
---@return { agent: string?, rule: string?, traceback: string?, place: table? }
function M.culprit()
  local me = current().me
  local culprit = { agent = me and tostring(me) }
  steps.blame(culprit)
  return culprit
end

return M
