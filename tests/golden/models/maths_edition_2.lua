-- The model in maths.lua under edition 2, and the draws from distributions that need logarithms.
local sk = require "skein"
sk.edition(2)
require "maths"

local Drawn = sk.kind("drawn", { numbers = sk.array("f64", 6) })

sk.setup(function() Drawn:spawn(500) end)

sk.module "distributions" { each = Drawn, compiled = true, run = function(me)
  me.numbers = {
    sk.exponential(2), sk.poisson(3), sk.poisson(14), sk.binomial(40, 0.4), sk.gamma(0.5, 2), sk.gamma(7, 1),
  }
end }
