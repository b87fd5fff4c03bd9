-- Every reduction, over more agents than one chunk holds, and over nobody.
local sk = require "skein"

local Item = sk.kind("item", { size = 0, single = "f32", count = "i32", flag = false, push = "vec3", share = 0 })
local Nobody = sk.kind("nobody", { size = 0 })
local g = sk.globals { spread = 0, push = "vec3", flags = 0, picked = sk.ref "item" }

sk.setup(function() Item:spawn(9000) end)

local function is_flagged(item) return item.flag end

sk.module "shake" { each = Item, compiled = true, run = function(me)
  me.size = sk.normal() * 10 ^ math.random(-8, 8)
  me.single, me.count, me.flag = me.size, math.random(-1000, 1000), math.random() < 0.01
  me.push = sk.vec3(me.size, math.random(), -me.count)
  if math.random() < 0.05 then me:die() end
end }

sk.module "share" { each = Item, compiled = true, run = function(me)
  me.share = me.size / Item:max("size") + Item:mean(function(item) return item.count / 3 end) + Item:count()
end }

sk.module "sum up" { compiled = true, run = function()
  g.spread = Item:max("single") - Item:min(function(item) return item.size * item.count end)
  g.push = Item:sum("push") + Item:mean(function(item) return item.push * item.share end)
  g.flags = Item:sum("flag") + Item:count(is_flagged) / 7 + Item:sum("count") + Item:min("count")
  g.picked = Item:random(is_flagged)
end }

sk.metric("size", function() return Item:sum("size") end)
sk.metric("single", function() return Item:mean("single") end)
sk.metric("blank", function() return Nobody:mean("size") end)
