-- `require "skein"`: the whole public surface of the language. docs/language.md describes it.
-- The methods of kinds are listed in declare/kinds.lua, and those of agents in declare/agents.lua.
local agents = require "skein.private.declare.agents"
local chain = require "skein.private.minds.chain"
local data = require "skein.private.declare.data"
local edition = require "skein.private.declare.edition"
local effects = require "skein.private.world.effects"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local kinds = require "skein.private.declare.kinds"
local maps = require "skein.private.declare.maps"
local maths = require "skein.private.values.maths"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local noise = require "skein.private.values.noise"
local params = require "skein.private.declare.params"
local rules = require "skein.private.declare.rules"
local spaces = require "skein.private.values.space"
local types = require "skein.private.world.types"
local values = require "skein.private.queries.values"
local vector = require "skein.private.values.vector"
local view = require "skein.private.declare.view"
local waits = require "skein.private.minds.waits"

---Ends the run after this tick.
local function stop()
  if intrinsics.current().depth > 0 then fields.must_not_be_pure() end
  intrinsics.C.stop(intrinsics.worker)
end

local sk = {
  edition = edition.declare,
  params = params.declare,
  space = spaces.declare,
  kind = kinds.kind,
  cells = kinds.cells,
  map = maps.declare,
  globals = kinds.globals,
  log = kinds.log,
  module = rules.module,
  setup = rules.setup,
  metric = rules.metric,
  view = view.declare,
  read_csv = data.read_csv,
  read_text = data.read_text,

  enum = types.enum,
  ref = types.ref,
  leader = chain.leader,
  array = types.array,
  field = types.field,

  vec2 = vector.vec2,
  vec3 = vector.vec3,
  direction = vector.direction,
  normal = maths.normal,
  noise = noise,

  tick = model.tick,
  stop = stop,
  add = effects.add,
  keep_min = effects.keep_min,
  keep_max = effects.keep_max,
  claim = effects.claim,
  get = keys.get,
  null = values.null,

  die = agents.methods.die,
  alive = agents.methods.alive,
  values = agents.methods.values,
  order = agents.methods.order,
  members = agents.methods.members,

  wait = waits.wait,
  wait_until = waits.wait_until,
  wait_while_alive = waits.wait_while_alive,
  await = waits.await,
  defer = waits.defer,
}

-- A model's tail call of one of these must keep its line on the stack, for the error to name. "cancel" is a ticket's.
for name in pairs(sk) do native.may_fail(name) end
for name in pairs(vector.methods) do native.may_fail(name) end
native.may_fail("cancel")

return setmetatable(sk, {
  __index = function(_, name)
    intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, "sk", "function", name, {}, sk))
  end,
})
