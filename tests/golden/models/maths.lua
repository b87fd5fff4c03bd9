-- Every maths function, draw, noise and operation on vectors, each into an item of its own.
local sk = require "skein"
local vec2, vec3 = sk.vec2, sk.vec3

local box = sk.space { size = { 3, 4, 5 } }
local Sample = sk.kind("sample", {
  functions = sk.array("f64", 18), exact = sk.array("f64", 16), bits = sk.array("f64", 8), chance = sk.array("f64", 9),
  flat = sk.array("vec2", 5), solid = sk.array("vec3", 6),
})

sk.setup(function() Sample:spawn(500) end)

local function any_size() return sk.normal() * 2 ^ math.random(-6, 6) end

sk.module "functions" { each = Sample, compiled = true, run = function(me)
  local x, y, unit = any_size(), any_size(), math.random() * 2 - 1
  local size = math.abs(x)
  me.functions = {
    math.sin(x), math.cos(x), math.tan(x), math.asin(unit), math.acos(unit), math.atan(x), math.atan2(y, x),
    math.sinh(x), math.cosh(x), math.tanh(x), math.exp(x), math.log(x), math.log10(size), math.log(size, 3),
    size ^ y, x ^ 2, x ^ 0.5, math.pow(x, 3),
  }
end }

sk.module "exact" { each = Sample, compiled = true, run = function(me)
  local x, y = any_size(), any_size()
  local whole, part = math.modf(x)
  local fraction, exponent = math.frexp(x)
  me.exact = {
    math.floor(x), math.ceil(x), math.sqrt(x), x % y, math.fmod(x, y), whole, part, fraction, exponent,
    math.ldexp(x, exponent), math.min(x, y, 0), math.max(x, y, 0), math.deg(x), math.rad(x), x * y + part, x / 0,
  }
  local a, b = math.random(-2 ^ 31, 2 ^ 31 - 1), math.random(0, 40)
  me.bits = {
    bit.band(a, b), bit.bor(a, b), bit.bxor(a, b), bit.bnot(a), bit.lshift(a, b), bit.rshift(a, b), bit.arshift(a, b),
    bit.tobit(a * 5),
  }
end }

sk.module "chance" { each = Sample, compiled = true, passes = 2, run = function(me)
  local point = box:random_point()
  me.chance = {
    me.chance[1] + math.random(), math.random(6), math.random(-5, 5), sk.normal(), sk.normal(10, 0.1),
    sk.noise(point.x), sk.noise(vec2(point.x, -point.y), 7), sk.noise(point), sk.noise(point * 100, "hills"),
  }
end }

sk.module "vectors" { each = Sample, compiled = true, run = function(me)
  local a, b = sk.direction(any_size()) * 3, vec2(any_size(), any_size())
  me.flat = { a * b - b / a, -b:normalized(), b:limit(1), b:rotated(a:angle()), vec2(a:dot(b), a:cross(b)) }
  local c, d = box:random_direction(), box:random_point()
  me.solid = {
    2 * c + d / 3, d:normalized(), d:limit(3), d:rotated(b.x), c:cross(d), vec3(c:dot(d), d:length(), d:angle()),
  }
end }

sk.metric("normal", function() return Sample:mean(function(sample) return sample.chance[4] end) end)
