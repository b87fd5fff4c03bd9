-- `require "skein"`: the whole public surface of the language. docs/language.md describes it.
local agents = require "skein.private.declare.agents"
local data = require "skein.private.declare.data"
local chain = require "skein.private.minds.chain"
local effects = require "skein.private.world.effects"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local kinds = require "skein.private.declare.kinds"
local maths = require "skein.private.values.maths"
local messages = require "skein.private.core.messages"
local native = require "skein.native"
local params = require "skein.private.declare.params"
local post = require "skein.private.minds.post"
local rules = require "skein.private.declare.rules"
local spaces = require "skein.private.values.space"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"
local waits = require "skein.private.minds.waits"

agents.methods.values, kinds.methods.keys = keys.values, keys.keys
agents.methods.order, agents.methods.members = post.order, chain.members
kinds.methods.mind = require("skein.private.minds.declare").mind

local tick = intrinsics.view(native.tick, intrinsics.F64, 0)

local sk = {
  params = params.declare,
  space = spaces.declare,
  kind = kinds.kind,
  cells = function(name, space, given, options) return kinds.cells(name, space, given, options) end,
  map = require("skein.private.declare.maps").declare,
  globals = kinds.globals,
  log = kinds.log,
  read_csv = data.read_csv,
  read_text = data.read_text,
  enum = types.enum,
  ref = types.ref,
  leader = chain.leader,
  array = types.array,
  field = types.field,
  module = rules.module,
  setup = rules.setup,
  metric = rules.metric,
  view = require("skein.private.declare.view").declare,
  vec2 = vector.vec2,
  vec3 = vector.vec3,
  direction = vector.direction,
  normal = maths.normal,
  noise = require "skein.private.values.noise",
  add = effects.add,
  keep_min = effects.keep_min,
  keep_max = effects.keep_max,
  claim = effects.claim,
  get = keys.get,
  null = keys.null,
}

---@return integer
function sk.tick() return intrinsics.load(tick, 0) end

---Ends the run after this tick.
function sk.stop()
  if intrinsics.current().depth > 0 then fields.must_not_be_pure() end
  intrinsics.C.stop(intrinsics.worker)
end

for name, call in pairs(waits.calls) do sk[name] = call end
for name, method in pairs(agents.methods) do sk[name] = method end
for _, library in ipairs { sk, vector.methods } do
  for name in pairs(library) do native.may_fail(name) end
end

return setmetatable(sk, {
  __index = function(_, name)
    intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, "sk", "function", name, {}, sk))
  end,
})
