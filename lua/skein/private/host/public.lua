-- Every public call: its name, its function, its signature and a line of help. core/calls.lua makes `sk` and the
-- methods from these rows, and takes each call's number of arguments from its signature. host/annotations.lua makes
-- what editors read, and defines the types that signatures name.
local births = require "skein.private.world.births"
local calls = require "skein.private.core.calls"
local cells = require "skein.private.queries.cells"
local chain = require "skein.private.minds.chain"
local choosing = require "skein.private.queries.choosing"
local data = require "skein.private.declare.data"
local draws = require "skein.private.values.draws"
local edition = require "skein.private.declare.edition"
local effects = require "skein.private.world.effects"
local features = require "skein.private.declare.features"
local hosted = require "skein.private.host.hosted"
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.host.keys"
local kinds = require "skein.private.declare.kinds"
local loops = require "skein.private.queries.loops"
local maps = require "skein.private.declare.maps"
local maths = require "skein.private.values.maths"
local minds = require "skein.private.declare.minds"
local model = require "skein.private.core.model"
local near = require "skein.private.queries.near"
local networks = require "skein.private.declare.networks"
local noise = require "skein.private.values.noise"
local params = require "skein.private.declare.params"
local picking = require "skein.private.queries.picking"
local polygons = require "skein.private.values.polygons"
local post = require "skein.private.minds.post"
local ranks = require "skein.private.queries.ranks"
local rasters = require "skein.private.declare.rasters"
local reductions = require "skein.private.queries.reductions"
local roads = require "skein.private.declare.roads"
local rules = require "skein.private.declare.rules"
local spaces = require "skein.private.values.space"
local tickets = require "skein.private.minds.tickets"
local types = require "skein.private.world.types"
local values = require "skein.private.queries.values"
local vector = require "skein.private.values.vector"
local view = require "skein.private.declare.view"
local waits = require "skein.private.minds.waits"

---@param name string
---@param run function?
---@param signature string
---@param help string
---@param ... Ignored
---@return Call
local function call(name, run, signature, help, ...)
  return { name = name, run = run, signature = signature, help = help, ignores = ... and { ... } }
end

---A row of a library, whose functions are loaded as a model's own files are.
local function offered(name, signature, help) return call(name, nil, signature, help) end

local function is_no_function(value) return type(value) ~= "function" end

---@param place integer
---@return Ignored
local function test_at(place)
  return { place = place, when = is_no_function, says = "a test that is not a function" }
end

local BAD_ZERO = {
  place = 3,
  when = function(zero) return not reductions.is_summable(zero) end,
  says = "a zero that is neither a number nor a vector",
}
local BAD_OPTIONS = {
  place = 3,
  when = function(options) return type(options) ~= "table" end,
  says = "options that are not a table, such as { every = 10 }",
}
local BAD_WAY_OPTIONS = {
  place = 3,
  when = function(options) return not maps.are_options(options) end,
  says = "options that are not a table, such as { radius = 1 }",
}
local AFTER_FIELDS = {
  place = 2,
  when = function(_, first) return type(first) ~= "number" end,
  says = "what follows a table of fields\nFor several agents, give a count and then a function.",
}

---For what a host program can also ask, even once the run has been stopped.
---@param read fun(what: any): any
local function polling(read)
  return function(what)
    intrinsics.poll()
    return read(what)
  end
end
local values_of = polling(values.of)

local spawn = call("spawn", births.spawn, "(count: integer, initialise?: fun(me: sk.Agent, i: integer))",
  "Makes `count` agents, or with a table of fields just one.", AFTER_FIELDS)
spawn.overload = "(fields: table<string, any>): sk.Agent"

local BAD_FOURTH = {
  place = 4,
  when = function(_, target, name) return not effects.takes_index(target, name) end,
  says = "a fourth argument, unless its field is an array",
}

local function effect(name, run, help)
  local signature = "(target: table, field: string, index: integer|integer[], value: number|sk.Vector)"
  local row = call(name, run, signature, help, BAD_FOURTH)
  row.overload = "(target: table, field: string, value: number|sk.Vector)"
  return row
end

local FIELDS = "fields?: table<string, sk.Type>"
local ORDER = "name: string, argument?: any, options?: sk.OrderOptions"
local TRIP = "from: sk.From, to: sk.From, options?: sk.WayOptions"
local TOTAL = "(of: sk.Measure, test?: sk.Test)"

---@type Class[]
local CLASSES = {
  {
    name = "skein", prefix = "sk.",
    call("edition", edition.declare, "(edition: integer)", "Opts in to improvements that change the bits of a run."),
    call("params", params.declare, "(params: table<string, number|boolean|string|table>): table<string, any>",
      "Changed by `--set`."),
    call("globals", kinds.globals, "(fields: table<string, sk.Type>): table<string, any>", "World-wide fields."),
    call("space", spaces.declare,
      '(space: { size: number[], edges?: "wrap"|"clamp"|("wrap"|"clamp")[], origin?: number[], crs?: string })'
        .. ": sk.Space",
      "A rectangle or a box."),
    call("kind", kinds.kind, "(name: string, " .. FIELDS .. "): sk.Kind", "A table of agents."),
    call("cells", kinds.cells, "(name: string, space: sk.Space, " .. FIELDS .. ", options?: table): sk.Cells",
      "A kind with one member for each square."),
    call("map", maps.declare,
      "(name: string, file: string|{ width: integer, height: integer }, " .. FIELDS .. "): sk.Map",
      "Cells from a .map or .png, or open ground of that size."),
    call("network", networks.declare, "(Link: sk.Kind, fields?: sk.LinkFields): sk.Network",
      "Finds cheapest ways along a kind of links."),
    call("log", kinds.log, "(name: string, fields: table<string, sk.Type>): sk.Log", "A table of events."),
    call("setup", rules.setup, "(run: fun())", "A step in making tick 0."),
    call("module", rules.module, "(name: string, module?: sk.Module): fun(module: sk.Module)",
      "A rule. Modules act in the order declared."),
    call("metric", rules.metric,
      "(name: string, measure: fun(): (number?), options?: { every?: integer, compiled?: boolean, color?: any })",
      "Taken after setup and after each tick.", BAD_OPTIONS),
    call("view", view.declare, "(kinds: table<string, table|false>, scene?: table)", "How each kind is drawn."),
    call("read_csv", data.read_csv, "(path: string, options?: table): table<string, any>[]",
      "While loading or in setup."),
    call("read_text", data.read_text, "(path: string, options?: table): string", "While loading or in setup."),
    call("read_json", data.read_json, "(path: string, options?: table): any", "While loading or in setup."),

    call("raster", rasters.declare, "(name: string, file: string, " .. FIELDS .. ", options?: table): sk.Cells",
      "Cells from a GeoTIFF or an ESRI grid."),
    call("read_features", features.read, "(path: string, options?: table): sk.Feature[], table?",
      "From GeoJSON, a shapefile or a GeoPackage, with what `sk.space` needs to hold them."),
    call("inside", polygons.inside, "(point: sk.From, area: sk.Feature|sk.Vector[]): boolean",
      "Whether a point is in a feature's polygons, or within a list of corners."),
    call("roads", roads.make, "(Road: sk.Kind, lines: (sk.Feature|sk.Vector[])[], options?: table)",
      "Spawns junctions where lines meet, and roads between them."),
    call("host", hosted.declare, "(name: string): fun(...: any): any", "A function of the program that hosts the run."),

    call("enum", types.enum, "(names: string[]): table", "A field that holds one of these."),
    call("ref", types.ref, "(kind: string): table", "A field that holds an agent, or nil."),
    call("leader", chain.leader, "(kind: string): table", "A ref that is also the chain of command."),
    call("array", types.array, "(type: sk.Type, length: integer): table", "A field that holds so many items."),
    call("list", types.list, '(type: sk.Type, most: integer, options?: { full?: "drop oldest" }): table',
      "A field whose length varies."),
    call("field", types.field, "(field: { [1]: sk.Type, of?: string, default?: any, meaning?: string }): table",
      "The long form of a field."),

    call("vec2", vector.vec2, "(x: number, y: number): sk.Vector", "A vector of two numbers."),
    call("vec3", vector.vec3, "(x: number, y: number, z: number): sk.Vector", "A vector of three numbers."),
    call("direction", vector.direction, "(angle: number): sk.Vector", "Of length 1."),
    call("normal", maths.normal, "(mean?: number, sd?: number): number", "A normal deviate."),
    call("uniform", draws.uniform, "(low?: number, high?: number): number", "From `low` up to `high`."),
    call("exponential", draws.exponential, "(mean?: number): number", "A time between events."),
    call("lognormal", draws.lognormal, "(mu?: number, sigma?: number): number", "Its logarithm is normal."),
    call("poisson", draws.poisson, "(mean?: number): integer", "A count of events."),
    call("binomial", draws.binomial, "(n: integer, p: number): integer", "How many of `n` trials succeed."),
    call("gamma", draws.gamma, "(shape: number, scale?: number): number", "Its mean is `shape * scale`."),
    call("choice", draws.choice, "(weights: number[]): integer", "An index, drawn by weight."),
    call("noise", noise, "(point: sk.Vector|number, salt?: number|string): number", "Smooth, from -1 to 1."),

    call("best", choosing.best, "(loop: sk.Loop, score: fun(member: any, ...: any): number): any, number?",
      "The member with the highest score, and that score. Ties are drawn at random."),
    call("collect", choosing.collect, "(loop: sk.Loop): any[]", "The members, as a list."),
    call("shuffle", choosing.shuffle, "(list: any[]): any[]", "Puts a list in a random order, and returns it."),

    call("tick", model.tick, "(): integer", "The tick that is running: 0 in setup."),
    call("stop", effects.stop, "()", "Ends the run after this tick."),
    call("get", polling(keys.get), "(key: string): any", 'Such as "bird/17/vel" or "params/sight".'),
    effect("add", effects.add, "Changes another agent or the globals."),
    effect("keep_min", effects.keep_min, "Keeps the lesser of the value and what is there."),
    effect("keep_max", effects.keep_max, "Keeps the greater of the value and what is there."),
    call("claim", effects.claim, "(target: table, field: string)",
      "One claimant, drawn at random, is stored in the ref field."),

    call("die", effects.kill, "(agent: sk.Agent)", "As `agent:die()`."),
    call("alive", effects.alive, "(agent: sk.Agent): boolean", "As `agent:alive()`."),
    call("values", values_of, "(agent: sk.Agent): table<string, any>", "As `agent:values()`."),
    call("order", post.order, "(agent: sk.Agent, " .. ORDER .. "): sk.Ticket", "As `agent:order(...)`."),
    call("members", chain.members, "(leader: sk.Agent): sk.Agents", "As `leader:members()`."),

    call("wait", waits.wait, "(ticks: integer)", "Pauses a mind."),
    call("wait_until", waits.wait_until, "(agent: sk.Agent, field: string, timeout?: integer): boolean",
      "False on a timeout or a death."),
    call("wait_while_alive", waits.wait_while_alive, "(agent: sk.Agent, timeout?: integer): boolean",
      "False on a timeout."),
    call("wait_any", waits.wait_any, "(conditions: any[], timeout?: integer): integer|false",
      "Which is met first: { agent, field }, an agent's death or a ticket's end."),
    call("await", waits.await, "(tickets: sk.Ticket|sk.Ticket[], timeout?: integer): boolean", "False on a timeout."),
    call("defer", waits.defer, "(tidy: fun())", "Runs when the order ends, however it ends."),
  },
  {
    name = "Vector",
    call("length", vector.methods.length, "(): number", "Its length."),
    call("length2", vector.methods.length2, "(): number", "The length squared."),
    call("dot", vector.methods.dot, "(other: sk.Vector): number", "The dot product."),
    call("cross", vector.methods.cross, "(other: sk.Vector): any", "A vector in 3D, a number in 2D."),
    call("normalized", vector.methods.normalized, "(): sk.Vector", "Of length 1; zero stays zero."),
    call("limit", vector.methods.limit, "(max: number): sk.Vector", "No longer than `max`."),
    call("rotated", vector.methods.rotated, "(angle: number): sk.Vector", "By radians."),
    call("angle", vector.methods.angle, "(): number", "In radians."),
  },
  {
    name = "Space", is_made_late = true,
    call("random_point", spaces.random_point, "(): sk.Vector", "Uniform over the space."),
    call("random_direction", spaces.random_direction, "(): sk.Vector", "Of length 1."),
    call("offset", spaces.offset, "(a: sk.From, b: sk.From): sk.Vector", "From a to b, the shorter way round."),
    call("distance", spaces.distance, "(a: sk.From, b: sk.From): number", "The length of that offset."),
  },
  {
    name = "Ticket",
    call("cancel", tickets.cancel, "()", "Does nothing once the order has ended."),
  },
  {
    name = "Agent",
    call("die", effects.kill, "()", "Does not stop the function that calls it."),
    call("alive", effects.alive, "(): boolean", "Can be asked of any agent, however long dead."),
    call("values", values_of, "(): table<string, any>", "All its fields, with `id`."),
    call("order", post.order, "(" .. ORDER .. "): sk.Ticket", "Puts an order in its mind's queue."),
    call("members", chain.members, "(): sk.Agents", "Those whom it leads, by kind and id."),
  },
  {
    name = "Kind", is_made_late = true,
    spawn,
    call("near", near.near, "(from: sk.From, radius: number, test?: sk.Test): sk.Neighbours",
      "Everyone within the radius.", test_at(3)),
    call("nearest", near.nearest, "(from: sk.From, radius?: number, test?: sk.Test): sk.Agent?, sk.Vector?, number?",
      "The nearest, with its offset and squared distance."),
    call("k_nearest", near.k_nearest, "(from: sk.From, k: integer, radius?: number, test?: sk.Test): sk.Neighbours",
      "Up to `k`, nearest first."),
    call("random_near", near.random_near, "(from: sk.From, radius: number, test?: sk.Test): sk.Agent?",
      "One of those within the radius."),
    call("on", cells.on, "(cell: sk.Agent, test?: sk.Test): sk.Agents", "Those who stand on a cell.", test_at(2)),
    call("random_on", cells.random_on, "(cell: sk.Agent, test?: sk.Test): sk.Agent?", "One who stands on a cell."),
    call("all", loops.all, "(test?: sk.Test): sk.Agents", "By id.", test_at(1)),
    call("with", loops.with, "(field: string, agent: sk.Agent, test?: sk.Test): sk.Agents",
      "Those whose ref field is that agent.", test_at(3)),
    call("get", loops.get, "(id: integer): sk.Agent?", "That agent, if it lives."),
    call("random", picking.random, "(test?: sk.Test): sk.Agent?", "Anyone who passes, all equally likely."),
    call("sample", picking.sample, "(n: integer, test?: sk.Test): sk.Agent[]", "Up to `n` different ones, at random."),
    call("top", ranks.top, "(k: integer, of: sk.Measure, test?: sk.Test): sk.Agent[]", "Up to `k`, the highest first."),
    call("count", reductions.count, "(test?: sk.Test): integer", "How many live, and pass."),
    call("sum", reductions.sum, "(of: sk.Measure, test?: sk.Test, zero?: number|sk.Vector): any",
      "`zero` for nobody.", test_at(2), BAD_ZERO),
    call("mean", reductions.mean, TOTAL .. ": any", "Nil for nobody.", test_at(2)),
    call("min", reductions.min, TOTAL .. ": number?", "Nil for nobody.", test_at(2)),
    call("max", reductions.max, TOTAL .. ": number?", "Nil for nobody.", test_at(2)),
    call("quantile", ranks.quantile, "(of: sk.Measure, q: number, test?: sk.Test): number?",
      "The median is at 0.5. Nil for nobody."),
    call("keys", values.keys, "(): string[]", "The sorted names of the fields, with `id`."),
    call("mind", minds.declare, "(mind: sk.Mind)", "Gives each agent a queue of orders, and code that can pause."),
  },
  {
    name = "Cells", parent = "Kind", is_made_late = true,
    call("at", cells.at, "(point: sk.From): sk.Agent", "The square that holds a point; nil outside."),
    call("around", cells.around, "(cell: sk.From, steps?: integer, test?: sk.Test): sk.Agents",
      "The block around one, less itself.", test_at(3)),
  },
  {
    name = "Map", parent = "Cells", is_made_late = true,
    call("path", maps.path, "(" .. TRIP .. "): sk.Vector[]?, number?, table<integer, sk.Agent>?",
      "The points, the distance, and any links by the point that each starts from.", BAD_WAY_OPTIONS),
    call("toward", maps.toward, "(" .. TRIP .. "): sk.Vector, sk.Vector?, sk.Agent?",
      "The next direction. Where the next step is a link, also the point that it leads to, and the link.",
      BAD_WAY_OPTIONS),
    call("sees", maps.sees, "(a: sk.From, b: sk.From): boolean", "Whether no wall is in the way."),
    call("link", maps.link, "(Link: sk.Kind, fields?: sk.LinkFields)", "Makes a kind's agents links between squares."),
  },
  {
    name = "Network", is_made_late = true,
    call("path", networks.path, "(from: sk.Agent, to: sk.Agent): sk.Agent[]?, number?", "The links, and their cost."),
    call("toward", networks.toward, "(node: sk.Agent, goal: sk.Agent): sk.Agent?, sk.Agent?",
      "The next link, and the node that it leads to."),
  },
  {
    name = "Log", is_made_late = true,
    call("add", births.add_to_log, "(row: table<string, any>)", "Appends a row, stamped with the tick."),
  },
  {
    name = "skein.steer", prefix = "steer.", is_made_late = true,
    offered("seek", "(me: sk.Agent, target: sk.From, speed: number): sk.Vector", "Full speed at the target."),
    offered("flee", "(me: sk.Agent, threat: sk.From, speed: number): sk.Vector", "Full speed away."),
    offered("arrive", "(me: sk.Agent, target: sk.From, speed: number, slowing?: number): sk.Vector",
      "To stop on the target."),
    offered("pursue", "(me: sk.Agent, quarry: sk.Agent, speed: number): sk.Vector", "A collision course."),
    offered("evade", "(me: sk.Agent, hunter: sk.Agent, speed: number): sk.Vector",
      "Away from where an agent is about to be."),
    offered("wander", "(me: sk.Agent, speed: number, ticks?: number): sk.Vector", "A smooth random course."),
    offered("follow_path",
      "(me: sk.Agent, path: sk.Vector[], speed: number, ahead?: number, links?: table): sk.Vector, sk.Vector?",
      "Along a list of points. At the start of a link, also the point that it leads to."),
    offered("follow_leader", "(me: sk.Agent, leader: sk.Agent, speed: number, distance: number): sk.Vector",
      "To keep behind an agent."),
    offered("keep_within", "(me: sk.Agent, low: sk.Vector, high: sk.Vector, speed: number, margin: number): sk.Vector",
      "To turn inward near a wall of the box."),
    offered("avoid_obstacles", "(me: sk.Agent, Obstacle: sk.Kind, options: table): sk.Vector",
      "To swerve and brake for the first obstacle."),
    offered("bounce", "(me: sk.Agent, low: sk.Vector, high: sk.Vector): sk.Vector", "To reflect off the box."),
    offered("bounce_off", "(me: sk.Agent, Obstacle: sk.Kind, distance: number): sk.Vector",
      "To reflect off obstacles."),
    offered("separation", "(me: sk.Agent, Kind: sk.Kind, options: sk.Flocking): sk.Vector", "Away from the nearest."),
    offered("alignment", "(me: sk.Agent, Kind: sk.Kind, options: sk.Flocking): sk.Vector",
      "The mean `vel` of those seen, less its own."),
    offered("cohesion", "(me: sk.Agent, Kind: sk.Kind, options: sk.Flocking): sk.Vector",
      "The offset to the centre of those seen."),
    offered("flock", "(me: sk.Agent, Kind: sk.Kind, options: sk.Flocking): sk.Vector, number",
      "The weighted sum of all three, and the number seen."),
    offered("by_weight", "(budget: number, weighted: table[]): sk.Vector", "Sums pairs of a weight and a force."),
    offered("by_priority", "(budget: number, forces: sk.Vector[]): sk.Vector", "Each spends what the others left."),
    offered("avoid", "(Unit: sk.Kind|sk.Kind[], options: table)",
      "Declares a module that moves units so that none collide."),
  },
  {
    name = "skein.group", prefix = "group.", is_made_late = true,
    offered("form", "(Kind: sk.Kind, units: sk.Agent[], fields?: table<string, any>): sk.Agent",
      "Spawns a leader, which the units join."),
    offered("disband", "(leader: sk.Agent): sk.Agent[]", "The leader dies. Gives its members."),
    offered("at_hand", "(leader: sk.Agent): sk.Agent[]", "The members with no order above the group's."),
    offered("send", "(unit: sk.Agent, order: string, argument?: any): sk.Ticket", "Sends a unit on an errand."),
    offered("formation", "(options?: table): sk.Formation", "Slots in ranks."),
    offered("march", "(leader: sk.Agent, to: sk.Vector, options?: table): boolean", "Moves a group in formation."),
    offered("assign", "(units: sk.Agent[], targets: any[], liking: function, room?: number|function): table",
      "Shares out targets among units."),
  },
  {
    name = "Formation", is_made_late = true,
    offered("places", "(units: sk.Agent[], centre: sk.Vector, facing: sk.Vector): table<sk.Agent, sk.Vector>",
      "Gives each unit a slot, and says where they are."),
  },
}

for _, class in ipairs(CLASSES) do calls.define(class) end

return CLASSES
