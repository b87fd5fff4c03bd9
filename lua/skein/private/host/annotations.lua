-- The files that tell the Lua language server what the library gives. `skein new` writes them.
-- The calls come from host/public.lua. Here is only what is not a call.
local CLASSES = require "skein.private.host.public"

local M = {}

local TYPES = [[
---@alias sk.From sk.Agent|sk.Vector
---@alias sk.Test fun(agent: sk.Agent): any
---@alias sk.Measure string|fun(agent: sk.Agent): any
---@alias sk.Agents fun(): sk.Agent
---@alias sk.Loop function|any[] What `near`, `all` and their like give, or a list.
---@alias sk.Neighbours fun(): other: sk.Agent, offset: sk.Vector, distance2: number

---A type's name, a default, a space (the position), or what `enum`, `ref`, `array` or `field` gives.
---@alias sk.Type "f64"|"f32"|"i32"|"u8"|"q16"|"bool"|"string"|"vec2"|"vec3"|number|boolean|sk.Vector|sk.Space|table

---@class sk.OrderOptions
---@field priority? number|"group"|"player"|"fate" 10 (the default), 20 and 30.
---@field replace? boolean First cancel the orders at or below this priority.

---@class sk.Mind
---@field idle? fun(me: sk.Agent) Runs while there is no order.
---@field orders? table<string, fun(me: sk.Agent, argument: any): any> Returning false fails the order.
---@field max_orders? integer
---@field on_error? "stop"|"fail"
---@field at_once? boolean Act all at once, as a module's agents do, on every core.
---@field compiled? boolean True insists on compiling; false stays on LuaJIT.

---@class sk.Module
---@field run fun(me: sk.Agent)
---@field each? sk.Kind Run for each of these; without it, once.
---@field when? "tick"|"setup"
---@field every? integer Only when the tick is a multiple of this.
---@field stagger? boolean With `every`: when tick + id is.
---@field passes? integer|"until_stable"
---@field turns? "random"|"id"|{ by: string } One agent at a time, and not all at once.
---@field compiled? boolean True: an error if it cannot be. False: never, and no warning.
---@field reads? (string|table)[]
---@field writes? (string|table)[]
---@field modifies? (string|table)[]
---@field creates? table<string, sk.Type>

---@class sk.WayOptions
---@field radius? number Finds a way that is wide enough.
---@field nearest? boolean Goes as close as it can to a goal that is blocked or cut off.
---@field cost? string A field of the map that weighs its squares.

---@class sk.LinkFields
---@field from? string The ref field of where a link starts: "from" unless given.
---@field to? string
---@field cost? string A number field. Without it, each link costs 1.
---@field both_ways? boolean

---@class sk.Feature
---@field id integer As the file has it.
---@field type "point"|"line"|"polygon"|"mixed"|"none"
---@field properties table<string, any>
---@field points sk.Vector[]
---@field lines sk.Vector[][]
---@field polygons sk.Vector[][][] Each is its outer ring, and then its holes.
---@field pos? sk.Vector A point on it, or in it.
---@field low? sk.Vector With `high`, the corners of the rectangle that holds it.
---@field high? sk.Vector

---@class sk.Flocking
---@field sight number How far it sees.
---@field view? number The whole angle that it sees, in radians.
---@field personal? number The distance within which it moves away.
---@field separate? number A weight, for `flock`.
---@field align? number
---@field cohere? number
]]

-- By class: what is said above it, and its members that are not calls.
local COMMENTS = {
  Vector = "An immutable vector. `z` is only in those of three dimensions.",
  Agent = "An agent has the fields that its kind declares.",
}
local MEMBERS = {
  skein = { "@field null userdata Stands for nil in what `values` gives." },
  Vector = {
    "@field x number",
    "@field y number",
    "@field z number",
    "@operator add(sk.Vector): sk.Vector",
    "@operator sub(sk.Vector): sk.Vector",
    "@operator mul(number|sk.Vector): sk.Vector",
    "@operator div(number|sk.Vector): sk.Vector",
    "@operator unm: sk.Vector",
  },
  Space = { "@field size sk.Vector", "@field origin sk.Vector", "@field crs string|false" },
  Ticket = { '@field status "queued"|"running"|"done"|"failed"|"cancelled"' },
  Agent = {
    "@field [string] any",
    "@field id integer Rises from 1 in each kind, and is never reused.",
    "@field doing string? The running order's name.",
    "@field queued integer How many orders are waiting.",
  },
  Kind = { "@field name string" },
  Cells = { "@field space sk.Space" },
  Log = { "@field name string" },
}

---@param class Class
---@param signature string
---@return string
local function type_of(class, signature)
  if class.prefix then return "fun" .. signature end
  local rest = signature:sub(2)
  local comma = rest:find("^%)") and "" or ", "
  return "fun(self: sk." .. class.name .. comma .. rest
end

---@param class Class
---@return string
local function class_text(class)
  local lines = { COMMENTS[class.name] }
  local name = class.prefix and class.name or "sk." .. class.name
  table.insert(lines, "@class " .. name .. (class.parent and ": sk." .. class.parent or ""))
  for _, member in ipairs(MEMBERS[class.name] or {}) do table.insert(lines, member) end
  for _, call in ipairs(class) do
    for _, signature in ipairs { call.signature, call.overload } do
      table.insert(lines, ("@field %s %s %s"):format(call.name, type_of(class, signature), call.help))
    end
  end
  return "---" .. table.concat(lines, "\n---") .. "\n"
end

local FILE = [[
---@meta %s
-- Tells the Lua language server what `require "%s"` gives. It is never run.

%s%slocal library = {}

return library
]]

---@return table<string, string>  each file's text, by its path
function M.files()
  local objects = { TYPES }
  for _, class in ipairs(CLASSES) do
    if not class.prefix then table.insert(objects, class_text(class)) end
  end

  local files = {}
  for _, class in ipairs(CLASSES) do
    if class.prefix then
      local types = class.name == "skein" and table.concat(objects, "\n") .. "\n" or ""
      local path = class.name:gsub("%.", "/") .. ".lua"
      files[path] = FILE:format(class.name, class.name, types, class_text(class))
    end
  end
  return files
end

return M
