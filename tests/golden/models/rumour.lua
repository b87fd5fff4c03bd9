-- A network: opinions drift towards those of six contacts.
local sk = require "skein"
local p = sk.params { n = 1000000 }
local Person = sk.kind("person", { opinion = 0 })
local Link = sk.kind("link", { from = sk.ref "person", to = sk.ref "person" })
sk.setup(function()
  Person:spawn(p.n, function(me) me.opinion = math.random() end)
  Link:spawn(p.n * 6, function(me, i)
    local from = (i - 1) % p.n + 1
    local to = math.random() < 0.1 and math.random(p.n) or (from + math.random(20)) % p.n + 1
    me.from, me.to = Person:get(from), Person:get(to)
  end)
end)
sk.module "listen" { each = Person, run = function(me)
  local sum, count = 0, 0
  for link in Link:with("from", me) do
    local heard = link.to.opinion
    if math.abs(heard - me.opinion) < 0.3 then sum, count = sum + heard, count + 1 end
  end
  if count > 0 then me.opinion = me.opinion + 0.2 * (sum / count - me.opinion) end
end }
sk.metric("mean", function() return Person:mean("opinion") end)
