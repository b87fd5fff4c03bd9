---@meta skein
-- Tells the Lua language server what `require "skein"` gives. It is never run.

---An immutable vector. `z` is only in those of three dimensions.
---@class sk.Vector
---@field x number
---@field y number
---@field z number
---@operator add(sk.Vector): sk.Vector
---@operator sub(sk.Vector): sk.Vector
---@operator mul(number|sk.Vector): sk.Vector
---@operator div(number|sk.Vector): sk.Vector
---@operator unm: sk.Vector
---@field length fun(self: sk.Vector): number
---@field length2 fun(self: sk.Vector): number The length squared.
---@field dot fun(self: sk.Vector, other: sk.Vector): number
---@field cross fun(self: sk.Vector, other: sk.Vector): any A vector in 3D, a number in 2D.
---@field normalized fun(self: sk.Vector): sk.Vector Of length 1; zero stays zero.
---@field limit fun(self: sk.Vector, max: number): sk.Vector No longer than `max`.
---@field rotated fun(self: sk.Vector, angle: number): sk.Vector By radians.
---@field angle fun(self: sk.Vector): number In radians.

---@class sk.Space
---@field size sk.Vector
---@field random_point fun(self: sk.Space): sk.Vector
---@field random_direction fun(self: sk.Space): sk.Vector Of length 1.
---@field offset fun(self: sk.Space, a: sk.Vector, b: sk.Vector): sk.Vector From a to b, the shorter way round.
---@field distance fun(self: sk.Space, a: sk.Vector, b: sk.Vector): number

---@class sk.Ticket
---@field status "queued"|"running"|"done"|"failed"|"cancelled"
---@field cancel fun(self: sk.Ticket)

---@class sk.OrderOptions
---@field priority? number|"group"|"player"|"fate" 10 (the default), 20 and 30.
---@field replace? boolean First cancel the orders at or below this priority.

---An agent has the fields that its kind declares.
---@class sk.Agent
---@field [string] any
---@field id integer Rises from 1 in each kind, and is never reused.
---@field doing string? The running order's name.
---@field queued integer How many orders are waiting.
---@field die fun(self: sk.Agent)
---@field alive fun(self: sk.Agent): boolean
---@field values fun(self: sk.Agent): table<string, any>
---@field order fun(self: sk.Agent, name: string, argument?: any, options?: sk.OrderOptions): sk.Ticket
---@field members fun(self: sk.Agent): fun(): sk.Agent Those whom it leads, by kind and id.

---@alias sk.From sk.Agent|sk.Vector
---@alias sk.Test fun(agent: sk.Agent): any
---@alias sk.Measure string|fun(agent: sk.Agent): any
---@alias sk.Agents fun(): sk.Agent
---@alias sk.Neighbours fun(): other: sk.Agent, offset: sk.Vector, distance2: number

---@class sk.Mind
---@field idle? fun(me: sk.Agent) Runs while there is no order.
---@field orders? table<string, fun(me: sk.Agent, argument: any): any> Returning false fails the order.
---@field max_orders? integer

---@class sk.Kind
---@field name string
---@field near fun(self: sk.Kind, from: sk.From, radius: number): sk.Neighbours Everyone within the radius.
---@field nearest fun(self: sk.Kind, from: sk.From, radius: number, test?: sk.Test): sk.Agent?
---@field k_nearest fun(self: sk.Kind, from: sk.From, k: integer, radius?: number, test?: sk.Test): sk.Neighbours
---@field random_near fun(self: sk.Kind, from: sk.From, radius: number, test?: sk.Test): sk.Agent?
---@field on fun(self: sk.Kind, cell: sk.Agent): sk.Agents Those who stand on a cell.
---@field random_on fun(self: sk.Kind, cell: sk.Agent, test?: sk.Test): sk.Agent?
---@field all fun(self: sk.Kind): sk.Agents By id.
---@field with fun(self: sk.Kind, field: string, agent: sk.Agent): sk.Agents Those whose ref field is that agent.
---@field get fun(self: sk.Kind, id: integer): sk.Agent?
---@field random fun(self: sk.Kind, test?: sk.Test): sk.Agent?
---@field count fun(self: sk.Kind, test?: sk.Test): integer
---@field sum fun(self: sk.Kind, of: sk.Measure): any
---@field mean fun(self: sk.Kind, of: sk.Measure): any Nil for nobody.
---@field min fun(self: sk.Kind, of: sk.Measure): number?
---@field max fun(self: sk.Kind, of: sk.Measure): number?
---@field keys fun(self: sk.Kind): string[]
---@field mind fun(self: sk.Kind, mind: sk.Mind) Gives each agent a coroutine and a queue of orders.
local Kind = {}

---Makes `count` agents, or with a table of fields just one.
---@param count integer
---@param initialise? fun(me: sk.Agent, i: integer)
---@overload fun(self: sk.Kind, fields: table<string, any>): sk.Agent
function Kind:spawn(count, initialise) end

---@class sk.Cells: sk.Kind
---@field at fun(self: sk.Cells, point: sk.Vector): sk.Agent The square that holds a point; nil outside.
---@field around fun(self: sk.Cells, cell: sk.Agent, steps: integer): sk.Agents The block around one, less itself.

---@class sk.Map: sk.Cells
---@field space sk.Space
---@field path fun(self: sk.Map, from: sk.Vector, to: sk.Vector): sk.Vector[]?, number? The points, and the distance.
---@field toward fun(self: sk.Map, from: sk.Vector, to: sk.Vector): sk.Vector The next direction.

---@class sk.Log
---@field add fun(self: sk.Log, row: table<string, any>)

---@class sk.Module
---@field run fun(me: sk.Agent)
---@field each? sk.Kind Run for each of these; without it, once.
---@field when? "tick"|"setup"
---@field every? integer Only when the tick is a multiple of this.
---@field stagger? boolean With `every`: when tick + id is.
---@field passes? integer|"until_stable"
---@field turns? "random"|"id" One agent at a time, and not all at once.
---@field compiled? boolean True: an error if it cannot be. False: never, and no warning.
---@field reads? (string|table)[]
---@field writes? (string|table)[]
---@field modifies? (string|table)[]
---@field creates? table<string, sk.Type>

---A type's name, a default, a space (the position), or what `enum`, `ref`, `array` or `field` gives.
---@alias sk.Type "f64"|"f32"|"i32"|"u8"|"q16"|"bool"|"string"|"vec2"|"vec3"|number|boolean|sk.Vector|sk.Space|table

---@class skein
---@field edition fun(edition: integer) At the top of a model: opts in to improvements that change bits.
---@field params fun(params: table<string, number|boolean|string|table>): table<string, any> Changed by `--set`.
---@field globals fun(fields: table<string, sk.Type>): table<string, any> World-wide fields.
---@field space fun(space: { size: number[], edges?: "wrap"|"clamp"|("wrap"|"clamp")[] }): sk.Space
---@field kind fun(name: string, fields?: table<string, sk.Type>): sk.Kind A table of agents.
---@field cells fun(name: string, space: sk.Space, fields?: table<string, sk.Type>, options?: table): sk.Cells
---@field map fun(name: string, file: string, fields?: table<string, sk.Type>): sk.Map Cells from a .map or .png.
---@field log fun(name: string, fields: table<string, sk.Type>): sk.Log A table of events.
---@field setup fun(run: fun()) A step in making tick 0.
---@field module fun(name: string): fun(module: sk.Module) A rule. Modules act in the order declared.
---@field metric fun(name: string, measure: fun(): number?) Taken after setup and after each tick.
---@field view fun(kinds: table<string, table|false>, scene?: table) How each kind is drawn.
---@field read_csv fun(path: string, options?: table): table<string, any>[] While loading or in setup.
---@field read_text fun(path: string, options?: table): string While loading or in setup.
---@field enum fun(names: string[]): table A field that holds one of these.
---@field ref fun(kind: string): table A field that holds an agent, or nil.
---@field leader fun(kind: string): table A ref that is also the chain of command.
---@field array fun(type: sk.Type, length: integer): table
---@field field fun(field: { [1]: sk.Type, of?: string, default?: any, meaning?: string }): table
---@field vec2 fun(x: number, y: number): sk.Vector
---@field vec3 fun(x: number, y: number, z: number): sk.Vector
---@field direction fun(angle: number): sk.Vector Of length 1.
---@field normal fun(mean: number, sd: number): number
---@field noise fun(point: sk.Vector, salt?: number): number Smooth, from -1 to 1.
---@field tick fun(): integer
---@field stop fun() Ends the run after this tick.
---@field get fun(key: string): any Such as "bird/17/vel" or "params/sight".
---@field null userdata Stands for nil in what `values` gives.
---@field add fun(target: table, field: string, amount: number|sk.Vector) Changes another agent or the globals.
---@field keep_min fun(target: table, field: string, value: number)
---@field keep_max fun(target: table, field: string, value: number)
---@field claim fun(target: table, field: string) One claimant, drawn at random, is stored in the ref field.
---@field die fun(agent: sk.Agent)
---@field alive fun(agent: sk.Agent): boolean
---@field values fun(agent: sk.Agent): table<string, any>
---@field order fun(agent: sk.Agent, name: string, argument?: any, options?: sk.OrderOptions): sk.Ticket
---@field members fun(leader: sk.Agent): sk.Agents
---@field wait fun(ticks: integer) Pauses a mind.
---@field wait_until fun(agent: sk.Agent, field: string, timeout?: integer): boolean False on a timeout or a death.
---@field wait_while_alive fun(agent: sk.Agent, timeout?: integer): boolean False on a timeout.
---@field await fun(tickets: sk.Ticket|sk.Ticket[], timeout?: integer): boolean False on a timeout.
---@field defer fun(tidy: fun()) Runs when the order ends, however it ends.
local sk = {}

return sk
