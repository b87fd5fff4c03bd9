-- Groups of units: forming them, moving them as one, and sharing out their work. docs/groups.md is the manual.
local formation = require "skein.group.formation"
local placement = require "skein.private.host.placement"
local roster = require "skein.group.roster"

return placement.offer("skein.group", {
  form = roster.form,
  disband = roster.disband,
  at_hand = roster.at_hand,
  send = roster.send,
  formation = formation.new,
  march = require "skein.group.march",
  assign = require "skein.group.assign",
})
