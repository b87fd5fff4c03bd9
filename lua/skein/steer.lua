-- Steering behaviours, and crowds that do not collide. docs/steering.md and docs/crowds.md are the manual.
-- A behaviour reads an agent's `vel` and returns a force: the change of velocity that it asks for.
local barriers = require "skein.steer.barriers"
local combine = require "skein.steer.combine"
local flocking = require "skein.steer.flocking"
local goals = require "skein.steer.goals"
local placement = require "skein.private.host.placement"

return placement.offer("skein.steer", {
  seek = goals.seek,
  flee = goals.flee,
  arrive = goals.arrive,
  pursue = goals.pursue,
  evade = goals.evade,
  wander = goals.wander,
  follow_path = goals.follow_path,
  follow_leader = goals.follow_leader,

  keep_within = barriers.keep_within,
  avoid_obstacles = barriers.avoid_obstacles,
  bounce = barriers.bounce,
  bounce_off = barriers.bounce_off,

  separation = flocking.separation,
  alignment = flocking.alignment,
  cohesion = flocking.cohesion,
  flock = flocking.flock,

  by_weight = combine.by_weight,
  by_priority = combine.by_priority,

  avoid = require "skein.steer.avoid",
})
