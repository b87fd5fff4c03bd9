-- Carries units over a map's links. They go one at a time, so that two cannot land on one spot, and each only when
-- there is room. One who must wait shoves those of a lower rank off the exit, as if it stood there already.
local sk = require "skein"
local contacts = require "skein.steer.contacts"
local placement = require "skein.private.host.placement"

local ZERO = sk.vec2(0, 0)
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

local crossings = {}

crossings.FIELDS = {
  avoid_shove = "vec2", -- the direction in which it is to leave an exit
  avoid_shove_by = "f64", -- how far
  avoid_shove_rank = "f64",
}

local function shove(crowd, me, other, offset, gap)
  local margin = crowd.max_speed
  if me.avoid_rank <= math.max(other.avoid_rank, other.avoid_shove_rank) or gap > 2 * margin then return end
  other.avoid_shove = offset == ZERO and sk.direction(other.id * GOLDEN_ANGLE) or offset:normalized()
  other.avoid_shove_by, other.avoid_shove_rank = margin - gap, me.avoid_rank
end

-- Calls `visit(other, offset, gap)` for those near an exit. It recurses, so that each kind is a constant.
local function each_at(crowd, me, exit, visit, kind)
  if kind > #crowd.kinds then return end
  local radius = contacts.radius_of(crowd, me)
  for other, offset in crowd.kinds[kind]:near(exit, radius + contacts.widest(crowd) + 2 * crowd.max_speed) do
    if other ~= me then visit(other, offset, offset:length() - radius - contacts.radius_of(crowd, other)) end
  end
  each_at(crowd, me, exit, visit, kind + 1)
end

---A unit's turn, after all have moved.
---@param crowd Crowd
---@param me Agent
function crossings.cross(crowd, me)
  local exit = me[crowd.exit_field]
  if exit == ZERO then return end
  local has_room = true
  each_at(crowd, me, exit, function(_, _, gap) has_room = has_room and gap >= 0 end, 1)
  if has_room then
    placement.move_to(me, exit)
    me[crowd.exit_field] = ZERO
  else
    each_at(crowd, me, exit, function(other, offset, gap) shove(crowd, me, other, offset, gap) end, 1)
  end
end

---Adds any shove that a unit was given to what it sees.
---@param crowd Crowd
---@param me Agent
---@param view View
function crossings.note_shove(crowd, me, view)
  if me.avoid_shove_rank == 0 then return end
  contacts.note_pusher(view, me.avoid_shove_rank, me.avoid_shove, me.avoid_shove_by, ZERO, crowd.max_speed)
  me.avoid_shove_rank = 0
end

return crossings
