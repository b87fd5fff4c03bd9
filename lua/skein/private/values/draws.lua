-- Draws from the usual distributions, with NumPy's parameters. Each is made from the running agent's own numbers by
-- portable maths, and takes a time that does not grow with its parameters.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local maths = require "skein.private.values.maths"
local messages = require "skein.private.core.messages"
local tables = require "skein.private.values.tables"

local M = {}
local fail, describe = intrinsics.fail, messages.describe
local unit, normal, exp, portable = maths.unit, maths.normal, maths.math.exp, intrinsics.portable
local floor, sqrt, abs, PI, HUGE = math.floor, math.sqrt, math.abs, math.pi, math.huge
local type = type

---@param x number
local function log(x) return portable.log(x) end

-- A count with a lower mean is found by adding up its chances. The methods of rejection hold only from here on.
local LEAST_REJECTED_MEAN = 10

-- From this count on, four terms of Stirling's series are as good as a double.
local LEAST_BY_STIRLING = 24
local LOG_FACTORIALS = { 0 } -- From that of 0.

---Fills that list, by the maths of the model's edition so far.
function M.tabulate()
  for k = 1, LEAST_BY_STIRLING - 1 do LOG_FACTORIALS[k + 1] = LOG_FACTORIALS[k] + log(k) end
end
M.tabulate()

---@param value any
---@param default number?  for nil
---@param what string
---@return number
local function finite(value, default, what)
  if value == nil and default then return default end
  if type(value) ~= "number" or value - value ~= 0 then
    fail(what .. " must be a finite number, not " .. describe(value))
  end
  return value
end

---@param value any
---@param default number?  for nil
---@param what string
---@return number
local function not_negative(value, default, what)
  local number = finite(value, default, what)
  if number < 0 then fail(what .. " cannot be negative, but is " .. number) end
  return number + 0 -- Never -0.
end

---A number above 0 and up to 1, whose logarithm is finite.
local function positive_unit() return 1 - unit() end

---log(1 + x) for an x too small to be added to 1. The quotient undoes the rounding of that sum (Kahan).
local function log_one_plus(x)
  local sum = 1 + x
  if sum == 1 then return x end
  return log(sum) * (x / (sum - 1))
end

---x log(x / mean) + mean - x, which is never negative. Near the mean its terms cancel, so it is taken from the series
---of log((1 + v) / (1 - v)), as in Loader, "Fast and accurate computation of binomial probabilities" (2000).
local function deviance(x, mean)
  local v = (x - mean) / (x + mean)
  if abs(v) > 0.01 then return x * log(x / mean) + (mean - x) end
  local v2 = v * v
  return (x - mean) * v + x * v * v2 * (2 / 3 + v2 * (2 / 5 + v2 * (2 / 7)))
end

---The logarithm of the chance that a Poisson count is `k`. It stays accurate however large the mean.
local function log_poisson(k, mean)
  if k < LEAST_BY_STIRLING then return k * log(mean) - mean - intrinsics.pick(LOG_FACTORIALS, k) end
  local r2 = 1 / (k * k)
  local stirling = (1 / 12 - r2 * (1 / 360 - r2 * (1 / 1260 - r2 / 1680))) / k
  return -deviance(k, mean) - 0.5 * log(2 * PI * k) - stirling
end

---@param low number?
---@param high number?
---@return number
function M.uniform(low, high)
  local from = finite(low, 0, "the low end of sk.uniform")
  local to = finite(high, 1, "the high end of sk.uniform")
  if to < from then fail("sk.uniform takes its low end first, but " .. from .. " is above " .. to) end
  if to - from == HUGE then fail("the ends of sk.uniform are too far apart for a number to hold the distance") end
  local drawn = from + (to - from) * unit()
  return drawn < to and drawn or from -- Rounding may reach the high end.
end

---@param mean number?
---@return number
function M.exponential(mean)
  local scale = not_negative(mean, 1, "the mean of sk.exponential")
  return scale * abs(log(positive_unit()))
end

---@param mu number?
---@param sigma number?
---@return number
function M.lognormal(mu, sigma)
  local centre = finite(mu, 0, "the mu of sk.lognormal")
  local spread = not_negative(sigma, 1, "the sigma of sk.lognormal")
  return exp(centre + spread * normal())
end

---Draws a count by taking the chances of 0, 1, 2 and so on from one number until it runs out. Both distributions here
---have chances that follow P(k) = P(k - 1) (over_k / k - less). What rounding leaves of their sum goes to the count
---at which they vanish.
---@param chance number  of 0
---@param most number
local function count_by_inversion(chance, over_k, less, most)
  local left = unit()
  local k = 0
  while left >= chance and chance > 0 and k < most do
    left = left - chance
    k = k + 1
    chance = chance * (over_k / k - less)
  end
  return k
end

-- The two methods below are Hörmann's transformed rejection (1993): PTRS, of "The transformed rejection method for
-- generating Poisson random variables", and BTRS, of "The generation of binomial random variates". Their constants are
-- fitted, and their letters are his. A uniform u is bent by (2a / (1/2 - |u|) + b) u into nearly the right shape. Most
-- pairs of u and a height v fall in a box that lies wholly under the distribution, and need no logarithm.
local BOX_MARGIN = 0.07

---@return number k       a candidate, which may be out of range or infinite
---@return number height  of the point drawn, less the method's constant factor
---@return boolean is_in_box
local function propose(a, b, centre, box_height)
  local u = unit() - 0.5
  local v = positive_unit()
  local margin = 0.5 - abs(u)
  local k = floor((2 * a / margin + b) * u + centre)
  return k, v / (a / (margin * margin) + b), margin >= BOX_MARGIN and v <= box_height
end

local function poisson_by_rejection(mean)
  local b = 0.931 + 2.53 * sqrt(mean)
  local a = -0.059 + 0.02483 * b
  local factor = 1.1239 + 1.1328 / (b - 3.4)
  local box_height = 0.9277 - 3.6224 / (b - 2)
  while true do
    local k, height, is_in_box = propose(a, b, mean + 0.43, box_height)
    if is_in_box or (k >= 0 and log(height * factor) <= log_poisson(k, mean)) then return k end
  end
end

---@param mean number?
---@return integer
function M.poisson(mean)
  local rate = not_negative(mean, 1, "the mean of sk.poisson")
  if rate >= LEAST_REJECTED_MEAN then return poisson_by_rejection(rate) end
  return count_by_inversion(exp(-rate), rate, 0, HUGE)
end

---The logarithm of the chance of `k` successes, less a term that does not depend on `k`: successes and failures are two
---Poisson counts that happen to add up to `n`.
local function log_binomial(k, n, p) return log_poisson(k, n * p) + log_poisson(n - k, n * (1 - p)) end

local function binomial_by_rejection(n, p)
  local deviation = sqrt(n * p * (1 - p))
  local b = 1.15 + 2.53 * deviation
  local a = -0.0873 + 0.0248 * b + 0.01 * p
  local factor = (2.83 + 5.1 / b) * deviation
  local box_height = 0.92 - 4.2 / b
  local mode = floor((n + 1) * p)
  while true do
    local k, height, is_in_box = propose(a, b, n * p + 0.5, box_height)
    if k >= 0 and k <= n then
      if is_in_box or log(height * factor) <= log_binomial(k, n, p) - log_binomial(mode, n, p) then return k end
    end
  end
end

---@param p number  at most a half
local function rarer_outcomes(n, p)
  if n * p >= LEAST_REJECTED_MEAN then return binomial_by_rejection(n, p) end
  local odds = p / (1 - p)
  return count_by_inversion(exp(n * log_one_plus(-p)), (n + 1) * odds, odds, n)
end

---@param trials integer
---@param chance number
---@return integer
function M.binomial(trials, chance)
  local n = not_negative(trials, nil, "the n of sk.binomial")
  local p = finite(chance, nil, "the p of sk.binomial")
  if n ~= floor(n) then fail("the n of sk.binomial must be whole, not " .. n) end
  if p < 0 or p > 1 then fail("the p of sk.binomial must be from 0 to 1, not " .. p) end
  local failure_is_rarer = p > 0.5
  local count = rarer_outcomes(n, failure_is_rarer and 1 - p or p)
  return failure_is_rarer and n - count or count
end

---Marsaglia and Tsang, "A simple method for generating gamma variables" (2000): d (1 + c x)^3 for a normal x has nearly
---the right shape, and few are rejected. The first test is a cheap bound on the second.
---@param shape number  at least 1
local function gamma_by_rejection(shape)
  local d = shape - 1 / 3
  local c = 1 / (3 * sqrt(d))
  while true do
    local x = normal()
    local u = positive_unit()
    local root = 1 + c * x
    local drawn = d * (root * root * root)
    local x2 = x * x
    if root > 0 and (u < 1 - 0.0331 * x2 * x2 or log(u) < 0.5 * x2 - deviance(d, drawn)) then return drawn end
  end
end

---@param shape number
---@param scale number?
---@return number
function M.gamma(shape, scale)
  local k = not_negative(shape, nil, "the shape of sk.gamma")
  local theta = not_negative(scale, 1, "the scale of sk.gamma")
  if k == 0 then return 0 end
  -- A shape below 1 is one of a shape greater by 1, times u ^ (1 / shape).
  local drawn = gamma_by_rejection(k < 1 and k + 1 or k)
  if k < 1 then drawn = drawn * exp(log(positive_unit()) / k) end
  return drawn * theta
end

local function total_of(weights)
  local total = 0
  for i, weight in tables.ipairs(weights) do
    if type(weight) ~= "number" or not (weight >= 0 and weight < HUGE) then
      fail("weight " .. i .. " of sk.choice must be a finite number from 0 up, not " .. describe(weight))
    end
    total = total + weight
  end
  if total == 0 then fail("sk.choice needs a weight above 0, and this list has none") end
  if total == HUGE then fail("the weights of sk.choice add up to more than a number can hold") end
  return total
end

---The second pass adds the weights just as the first did, so it ends at the same total. It stops at the weight that
---carries the sum past the draw, or to the total if rounding has taken the draw that far. So it never stops at a 0.
---@param weights number[]
---@return integer
function M.choice(weights)
  messages.list(weights, "sk.choice needs a list of weights")
  halting.poll_if_long(tables.length(weights))
  local total = total_of(weights)
  local drawn = unit() * total
  local sum, chosen = 0, 0
  for i, weight in tables.ipairs(weights) do
    sum, chosen = sum + weight, i
    if sum > drawn or sum == total then break end
  end
  return chosen
end

return M
