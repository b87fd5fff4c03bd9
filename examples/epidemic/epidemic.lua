-- An epidemic on a small-world network: most contacts are close by, and a few are with anyone at all.
local sk = require "skein"

local p = sk.params {
  people = 2000, first_cases = 5,
  contacts = { 3, min = 1, step = 1, doc = "contacts that each person makes" },
  far = { 0.02, min = 0, max = 1, doc = "the share of contacts made with anyone at all" },
  catch = { 0.08, min = 0, max = 1, doc = "the chance a tick of infecting a contact" },
  recover = { 0.05, min = 0, max = 1 },
}

local country = sk.space { size = { 100, 100 } }
local Person = sk.kind("person", { pos = country, health = sk.enum { "well", "sick", "immune" } })
local Contact = sk.kind("contact", { from = sk.ref "person", to = sk.ref "person" })
local Infections = sk.log("infections", { person = sk.ref "person", source = sk.ref "person" })

local function are_linked(a, b)
  for contact in Contact:with("from", a) do
    if contact.to == b then return true end
  end
  return false
end

sk.setup(function()
  Person:spawn(p.people, function(me, i)
    me.pos, me.health = country:random_point(), i <= p.first_cases and "sick" or "well"
  end)
end)

-- A contact is a link each way, so that `with("from", me)` finds all of them.
sk.module "meet" {
  when = "setup", each = Person, turns = "id",
  run = function(me)
    local function is_stranger(other) return other ~= me and not are_linked(me, other) end
    for _ = 1, p.contacts do
      local other = math.random() < p.far and Person:random(is_stranger) or Person:nearest(me, math.huge, is_stranger)
      if not other then return end
      Contact:spawn { from = me, to = other }
      Contact:spawn { from = other, to = me }
    end
  end,
}

sk.module "spread" {
  each = Person,
  run = function(me)
    if me.health == "sick" then
      if math.random() < p.recover then me.health = "immune" end
    elseif me.health == "well" then
      for contact in Contact:with("from", me) do
        if contact.to.health == "sick" and math.random() < p.catch then
          me.health = "sick"
          Infections:add { person = me, source = contact.to }
          break
        end
      end
    end
  end,
}

for _, health in ipairs { "well", "sick", "immune" } do
  sk.metric(health, function() return Person:count(function(person) return person.health == health end) end)
end

sk.view {
  contact = { links = { "from", "to" }, color = "#8b93a3", opacity = 0.2 },
  person = { size = 1, color = { field = "health", palette = { "#3d6a9e", "#ff6b5e", "#7ee08a" } } },
}
