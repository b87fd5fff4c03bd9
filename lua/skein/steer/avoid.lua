-- Reciprocal avoidance. Each tick a unit looks round and chooses the step that it would prefer, then cuts that down
-- to a safe one. Safety rests on the second part alone: two units split the gap between them by a rule that both work
-- out alike, and neither steps past its share, so they cannot overlap whatever each prefers.
--
-- A unit's tick, in `walk`:
--   1. bearings.lua works out where it is bound, and survey.lua who presses on it and who is in its way.
--   2. plans.lua has it make way for a higher rank, or else head for its want.
--   3. safe_step.lua takes the nearest step within the limits: one for each near wall, and one for each neighbour.
--   4. manners.lua remembers how far it got, and so what rank it has.
-- One who is in a heap (heaps.lua), or keeps to its last plan (coasting.lua), does none of this.
local sk = require "skein"
local avoid_options = require "skein.steer.avoid_options"
local bearings = require "skein.steer.bearings"
local coasting = require "skein.steer.coasting"
local contacts = require "skein.steer.contacts"
local crossings = require "skein.steer.crossings"
local heaps = require "skein.steer.heaps"
local manners = require "skein.steer.manners"
local placement = require "skein.private.host.placement"
local plans = require "skein.steer.plans"
local safe_step = require "skein.steer.safe_step"
local slots = require "skein.steer.slots"
local survey = require "skein.steer.survey"
local walls = require "skein.steer.walls"

local min = math.min
local GOING = manners.GOING

local ZERO = sk.vec2(0, 0)
local IDLE = 1e-3 -- of max_speed: any less is standing still
local FRICTION = 0.01 -- of its want: a unit in a gathered crowd that could get no nearer than this stays put
local NEWS = 64 -- how many units, or plans, pass on that a crowd touches a wall
local ROUNDING = 1e-6 -- by which a radius may be over the greatest, since its field may be single precision
local BACKING_OFF = -0.5 -- the cosine between its relief and its aim, below which a unit is going backwards

-- What a unit remembers, and what its neighbours read.
local FIELDS = {
  avoid_at = sk.field { "vec2", default = sk.vec2(-1, -1) }, -- where it was left
  avoid_heaped = "bool",
  avoid_hindered = "bool",
  avoid_coasts = "bool",
  avoid_confined = "f64",
  avoid_aim = "vec2", avoid_pace = "f64", -- of its last plan
  -- For bearings.lua:
  avoid_want = "vec2", avoid_place = "vec2", avoid_proof = "f64", avoid_returns = "f64", avoid_swept = "f64",
  -- For manners.lua:
  avoid_state = "f64", avoid_rank = "f64", avoid_claim = "f64",
  avoid_stall = "f64", avoid_pinned = "f64", avoid_resigned = "f64",
}

---@class Walker  A unit, as it starts its tick.
---@field agent Agent
---@field kind integer         its place in the list of kinds
---@field number integer       its id, made unique among all the kinds
---@field body number          its radius
---@field radius number        with a skin
---@field idle number          the longest want that is none
---@field wanted number        the length of its want
---@field speed number         that it wants and may have, or 0
---@field heading Vector       of its want, or zero
---@field has_jumped boolean   something else has moved it, or it is new
---@field is_crossing boolean  it waits to be carried over a link
---@field walls Walls
---@field walled boolean       a wall is within a step, or a radius
---@field ticks integer        from one of its plans to the next
---@field bearings Bearings
---@field state integer
---@field stall number

---@return Walker
local function describe(crowd, kind, me)
  local field = crowd.radius_field
  local body = field and me[field] or crowd.radius
  if field and not (body > 0 and body <= crowd.radius * (1 + ROUNDING)) then
    error("steer.avoid: '" .. field .. "' must be above 0 and at most max_radius, not " .. body)
  end

  local wanted, idle = me.want:length(), IDLE * crowd.max_speed
  local self = {
    agent = me, kind = kind, number = me.id * #crowd.kinds + kind - 1,
    body = body, radius = contacts.radius_of(crowd, me), idle = idle, wanted = wanted,
    speed = wanted > idle and min(wanted, crowd.max_speed) or 0,
    heading = me.want * (wanted > idle and 1 / wanted or 0),
    has_jumped = placement.position_of(me) ~= me.avoid_at,
    is_crossing = crowd.exit_field ~= nil and me[crowd.exit_field] ~= ZERO,
    walls = walls.around(me, crowd.map, body, crowd.max_speed),
  }
  if self.is_crossing then self.speed = crowd.max_speed end
  self.ticks = me.avoid_coasts and coasting.period(crowd, self) or 1
  self.walled = self.walls.gaps[1] < self.walls.range
  self.bearings = bearings.take(crowd, self)
  local wakes = self.bearings.fresh and me.avoid_state ~= GOING
  self.state = wakes and GOING or me.avoid_state
  self.stall = wakes and 0 or me.avoid_stall
  return self
end

-- The safe step that is nearest to the plan's.
local function make_safe(crowd, self, view, plan)
  local position = placement.position_of(self.agent)
  local backs_off = view.relief:dot(plan.aim) < BACKING_OFF * view.relief:length()
  local slot = slots.ahead(crowd.map, position, self.body, backs_off and view.relief or plan.aim, crowd.max_speed)
  local preferred, near, onto_line = plan.step, self.walls, ZERO
  if slot and slot.on_line then
    preferred, near, onto_line = slot.along * plan.step:length(), slots.walls_of(slot), slot.across * slot.off
  elseif slot then
    preferred = (slot.across * slot.off):limit(plan.pace) + view.push
  end
  preferred = (walls.way_out(crowd.map, position, crowd.max_speed) or preferred):limit(near.speed)
  if preferred == ZERO then return ZERO end

  local longest = preferred:length()
  local step = safe_step(preferred, function(limit)
    walls.each_limit(near, limit)
    survey.each_limit(crowd, self, view, longest, limit)
  end)
  return slot and slot.on_line and slot.along * step:dot(slot.along) + onto_line or step
end

local function walk(crowd, self)
  local me = self.agent
  -- In a jam there is nothing to see coming, and looking costs the most.
  local is_trying = self.state == GOING and self.speed > 0
  local is_jammed = me.avoid_claim > 0 or (me.avoid_hindered and manners.urge(self.stall) == 1)
  local view = survey.take(crowd, self, is_trying and not is_jammed)
  if view.supported and is_trying then view.shut_out = walls.hide(crowd.map, me, self.bearings.place) end
  if crowd.exit_field then crossings.note_shove(crowd, me, view) end

  local plan = plans.make(crowd, self, view)
  local step = make_safe(crowd, self, view, plan)
  local inward = step:dot(self.bearings.place:normalized())
  local rests = view.supported and not plan.yields and inward < FRICTION * self.speed
  if not (is_trying or view.overlapping) and (rests or step:length() < self.idle / 2) then step = ZERO end

  manners.remember(self, view, plan, step)
  bearings.remember(self, view.rumour, step)
  me.avoid_coasts = view.company > 0 and me.avoid_rank == 1 and not (self.walled or view.overlapping)
  me.avoid_hindered = view.hindered
  me.avoid_confined = self.walled and NEWS or math.max(view.confined, me.avoid_confined - 1)
  return step
end

local function move(crowd, kind, me)
  local self = describe(crowd, kind, me)
  local is_heaped = heaps.holds(crowd, self)
  local step
  if is_heaped then
    step = heaps.step(crowd, self)
  elseif coasting.goes_on(crowd, self) then
    step = coasting.step(crowd, self)
  else
    step = walk(crowd, self)
  end
  me.vel, me.avoid_heaped = step, is_heaped
  placement.move_to(me, placement.position_of(me) + step)
  me.avoid_at = placement.position_of(me)
end

local function add_fields(creates, Unit, fields)
  for name, field in pairs(fields) do creates[Unit.name .. "." .. name] = field end
end

---Declares, for each kind, the module that turns a unit's `want` into a `vel` that hits nothing, and moves it.
---@param kinds table a kind, or a list of them
---@param options AvoidOptions
local function avoid(kinds, options)
  local crowd = avoid_options(kinds, options)
  local creates = {}
  for _, Unit in ipairs(crowd.kinds) do
    add_fields(creates, Unit, FIELDS)
    if crowd.exit_field then add_fields(creates, Unit, crossings.FIELDS) end
  end

  for kind, Unit in ipairs(crowd.kinds) do
    sk.module("avoid " .. Unit.name) {
      each = Unit,
      creates = kind == 1 and creates or nil,
      run = function(me) move(crowd, kind, me) end,
    }
  end
  for _, Unit in ipairs(crowd.exit_field and crowd.kinds or {}) do
    sk.module("carry " .. Unit.name) { each = Unit, turns = "id", run = function(me) crossings.cross(crowd, me) end }
  end
end

return avoid
