-- Foragers live on sugar and spice, which grow on different hills, and barter one for the other with their neighbours.
-- Nobody sets a price, yet one appears. After chapter IV of Epstein and Axtell's Growing Artificial Societies, except
-- that a trader sees all round, and not only along rows and columns.
local sk = require "skein"

local p = sk.params {
  side = 50, traders = 200,
  vision = { 5, min = 1, max = 10, step = 1, doc = "the furthest that anyone is born to see" },
  trade = true,
}

local land = sk.space { size = { p.side, p.side }, edges = "wrap" }
local Patch = sk.cells("patch", land, { sugar = 0, spice = 0, most_sugar = 0, most_spice = 0, held = sk.ref "trader" })
local Trader = sk.kind("trader", { pos = land, sugar = 0, spice = 0, eats_sugar = 1, eats_spice = 1, vision = 1 })
local Trade = sk.log("trades", { buyer = sk.ref "trader", seller = sk.ref "trader", price = 0 })
local today = sk.globals { trades = 0, log_prices = 0 }

-- From 4 on a hilltop down to 0, in terraces. The top is given in shares of the side.
local function height(patch, x, y)
  return math.max(4 - math.floor(land:distance(patch, land.size * sk.vec2(x, y)) / (p.side / 12)), 0)
end

sk.setup(function()
  for patch in Patch:all() do
    patch.most_sugar = math.max(height(patch, 0.3, 0.7), height(patch, 0.7, 0.3))
    patch.most_spice = math.max(height(patch, 0.3, 0.3), height(patch, 0.7, 0.7))
    patch.sugar, patch.spice = patch.most_sugar, patch.most_spice
  end
  for _, patch in ipairs(Patch:sample(p.traders)) do
    patch.held = Trader:spawn {
      pos = patch.pos, vision = math.random(p.vision),
      sugar = sk.uniform(25, 50), spice = sk.uniform(25, 50),
      eats_sugar = math.random(5), eats_spice = math.random(5),
    }
  end
end)

-- How well off a trader would be with so much more of each. What it eats more of counts for more.
local function welfare(me, more_sugar, more_spice)
  local share = me.eats_sugar / (me.eats_sugar + me.eats_spice)
  return (me.sugar + more_sugar) ^ share * (me.spice + more_spice) ^ (1 - share)
end

-- How much spice it would then give for one sugar.
local function valuation(me, more_sugar, more_spice)
  return ((me.spice + more_spice) / me.eats_spice) / ((me.sugar + more_sugar) / me.eats_sugar)
end

-- Makes one exchange, if both gain by it and the buyer still values sugar no less than the seller.
local function sell_sugar(seller, buyer)
  local price = math.sqrt(valuation(seller, 0, 0) * valuation(buyer, 0, 0))
  local sugar, spice = math.max(1 / price, 1), math.max(price, 1)
  if sugar >= seller.sugar or spice >= buyer.spice then return false end
  if welfare(buyer, sugar, -spice) <= welfare(buyer, 0, 0) then return false end
  if welfare(seller, -sugar, spice) <= welfare(seller, 0, 0) then return false end
  if valuation(buyer, sugar, -spice) < valuation(seller, -sugar, spice) then return false end

  buyer.sugar, buyer.spice = buyer.sugar + sugar, buyer.spice - spice
  seller.sugar, seller.spice = seller.sugar - sugar, seller.spice + spice
  today.trades, today.log_prices = today.trades + 1, today.log_prices + math.log(price)
  Trade:add { buyer = buyer, seller = seller, price = price }
  return true
end

sk.module "grow" {
  each = Patch,
  run = function(me)
    me.sugar = math.min(me.sugar + 1, me.most_sugar)
    me.spice = math.min(me.spice + 1, me.most_spice)
  end,
}

sk.module "forage" {
  each = Trader, turns = "random",
  run = function(me)
    Patch:at(me).held = nil
    local free = Patch:near(me, me.vision, function(patch) return not patch.held end)
    local best = sk.best(free, function(patch) return welfare(me, patch.sugar, patch.spice) end)
    me.pos, best.held = best.pos, me
    me.sugar = me.sugar + best.sugar - me.eats_sugar
    me.spice = me.spice + best.spice - me.eats_spice
    best.sugar, best.spice = 0, 0
    if me.sugar <= 0 or me.spice <= 0 then me:die() end
  end,
}

sk.module "open the market" { run = function() today.trades, today.log_prices = 0, 0 end }

sk.module "barter" {
  each = Trader, turns = "random",
  run = function(me)
    if not p.trade then return end
    for _, other in ipairs(sk.shuffle(sk.collect(Trader:near(me, 1)))) do
      local seller, buyer = me, other
      if valuation(me, 0, 0) > valuation(other, 0, 0) then seller, buyer = other, me end
      repeat until not sell_sugar(seller, buyer)
    end
  end,
}

local function wealth(me) return me.sugar + me.spice end

sk.metric("traders", function() return Trader:count() end)
sk.metric("trades", function() return today.trades end)
sk.metric("price", function() return today.trades > 0 and math.exp(today.log_prices / today.trades) or nil end)
sk.metric("median_wealth", function() return Trader:quantile(wealth, 0.5) end, { every = 10 })

sk.view {
  patch = { color = { field = "sugar", range = { 0, 4 }, palette = { "#1b2230", "#d9b84a" } } },
  trader = { shape = "circle", size = 0.8, color = "vision" },
}
