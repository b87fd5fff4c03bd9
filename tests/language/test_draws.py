"""The distributions of docs/language.md, each against its own law. The seed is fixed, so no test fails by chance."""

import math
from statistics import NormalDist

import pytest
from runs import COMPILED, TRACED, Way

DRAWS = 400_000
# Where the bins end, in standard deviations. The outer ones hold about 90 draws.
STEPS = [-3.5, -3, -2.5, -2, -1.5, -1, -0.6, -0.3, 0, 0.3, 0.6, 1, 1.5, 2, 2.5, 3, 3.5]
normal_cdf = NormalDist().cdf


def continuous(cdf, edges):
    return [(edge, cdf(edge)) for edge in edges]


def counted(log_chance, mean, deviation, most=math.inf):
    """For a count that is small enough to add up its chances. Every count near the mean gets a bin, or some do."""
    edges = range(40) if mean < 25 else sorted({math.floor(mean + step * deviation) for step in STEPS})
    first = max(0, math.floor(mean - 12 * deviation))
    return [(edge, sum(math.exp(log_chance(k)) for k in range(first, edge + 1))) for edge in edges if edge < most]


def nearly_normal(mean, deviation):
    """For a law so wide that its skew, and the step between counts, are far too small to show."""
    return [(mean + step * deviation, normal_cdf(step)) for step in STEPS]


def poisson(mean):
    return counted(lambda k: k * math.log(mean) - mean - math.lgamma(k + 1), mean, math.sqrt(mean))


def binomial(n, p):
    def log_chance(k):
        return math.log(math.comb(n, k)) + k * math.log(p) + (n - k) * math.log1p(-p)
    return counted(log_chance, n * p, math.sqrt(n * p * (1 - p)), n)


def gamma(shape, scale, edges):
    def cdf(edge):
        x = edge / scale
        return sum(math.exp((shape + k) * math.log(x) - x - math.lgamma(shape + k + 1)) for k in range(400))
    return continuous(cdf, edges)


LAWS = {
    "uniform()": continuous(lambda x: x, [0.001, 0.1, 0.5, 0.8, 0.999]),
    "uniform(-3, 5)": continuous(lambda x: (x + 3) / 8, [-2.99, -1, 0, 2, 4.99]),
    "exponential()": continuous(lambda x: 1 - math.exp(-x), [0.001, 0.1, 0.5, 1, 2, 4, 8]),
    "exponential(1e9)": continuous(lambda x: 1 - math.exp(-x / 1e9), [1e6, 1e8, 1e9, 3e9, 8e9]),
    "lognormal()": [(math.exp(step), normal_cdf(step)) for step in STEPS],
    "lognormal(2, 0.5)": [(math.exp(2 + step / 2), normal_cdf(step)) for step in STEPS],
    "poisson()": poisson(1),
    **{f"poisson({mean})": poisson(mean) for mean in (0.001, 9.99, 10, 17.5, 300, 50_000)},
    "poisson(1e18)": nearly_normal(1e18, 1e9),
    **{f"binomial({n}, {p})": binomial(n, p)
       for n, p in ((1, 0.3), (19, 0.5), (20, 0.5), (30, 0.9), (45, 0.7), (1000, 0.0101), (1500, 0.4))},
    "binomial(1e18, 3e-18)": poisson(3),
    "binomial(1e18, 2e-17)": poisson(20),
    "binomial(1e16, 0.75)": nearly_normal(7.5e15, math.sqrt(1e16 * 0.75 * 0.25)),
    "gamma(0.002)": gamma(0.002, 1, [1e-300, 1e-200, 1e-100, 1e-30, 1e-10, 1e-3, 0.1, 1]),
    "gamma(0.5, 2)": gamma(0.5, 2, [1e-6, 0.01, 0.1, 0.5, 1, 2, 4, 8, 12]),
    "gamma(1)": gamma(1, 1, [0.001, 0.02, 0.1, 0.5, 1, 2, 4, 8]),
    "gamma(7.5, 0.1)": gamma(7.5, 0.1, [0.2, 0.3, 0.5, 0.75, 1, 1.4, 2]),
    "gamma(1e18, 2)": nearly_normal(2e18, 2e9),
    "choice({ 1, 0, 2.5, 0.01, 0, 6.49, 0 })": [(1, 0.1), (3, 0.35), (4, 0.351)],
}

# The parameters are read from a table, so that all the laws of one call share a kernel.
HISTOGRAM = """
    local sk = require "skein"
    local Bin = sk.kind("bin", { draws = 0 })
    local edges, given = { %s }, { %s }
    sk.setup(function() Bin:spawn(#edges + 1) end)
    sk.module "draw" { compiled = true, run = function()
      for _ = 1, %d do
        local x, bin = sk.%s(given[1], given[2]), 1
        while edges[bin] and x > edges[bin] do bin = bin + 1 end
        sk.add(Bin:get(bin), "draws", 1)
      end
    end }
    for bin = 1, #edges + 1 do
      sk.metric("bin " .. 100 + bin, function() return Bin:get(bin).draws end)
    end
"""
BINS = 41


def chi_square_limit(freedom):
    """What chance exceeds once in 10,000, by Wilson and Hilferty's cube."""
    return freedom * (1 - 2 / (9 * freedom) + 3.72 * math.sqrt(2 / (9 * freedom))) ** 3


@pytest.mark.parametrize("call", LAWS)
def test_a_draw_follows_its_law(runner, call):
    name, _, arguments = call[:-1].partition("(")
    law = [(edge, below) for edge, below in LAWS[call] if 10 / DRAWS < below < 1 - 10 / DRAWS]
    edges = [repr(edge) for edge, _ in law] + ["math.huge"] * (BINS - len(law))
    source = HISTOGRAM % (", ".join(edges), arguments, DRAWS, name)
    found = runner.run(source.replace(", given[2]", "") if name in ("exponential", "poisson", "choice") else source,
                       ticks=1)
    assert found["fault"] is None
    counts = [float(count) for _, count in sorted(found["ticks"][-1]["metrics"].items())]
    shares = [0] + [below for _, below in law] + [1]
    expected = [(high - low) * DRAWS for low, high in zip(shares, shares[1:])]
    assert sum(counts[:len(expected)]) == DRAWS
    assert sum((count - wanted) ** 2 / wanted for count, wanted in zip(counts, expected)) < chi_square_limit(len(law))


def test_agents_side_by_side_draw_as_they_do_alone(agree):
    found = agree("""
        local A = sk.kind("a", { x = sk.array("f64", 8), odds = sk.array("u8", 3) })
        sk.setup(function() A:spawn(300, function(me, i) me.odds = { i % 2, i % 3, 1 } end) end)
        each(A, function(me)
          local size = 1.1 ^ (me.id - 50)
          me.x = { sk.uniform(-size, 1), sk.exponential(size), sk.lognormal(1, me.id), sk.poisson(size),
                   sk.binomial(math.floor(size), me.id % 11 / 10), sk.gamma(size, 2), sk.choice(me.odds),
                   sk.choice { 1, size, 3 } }
        end)""", ways=(COMPILED, TRACED, Way(lanes=2, threads=2)), ticks=3)
    assert found["fault"] is None
    assert len({tick["hash"] for tick in found["ticks"]}) == 4


def test_the_ends_of_each_range(holds):
    holds("""
        local function is_zero(x) return x == 0 and 1 / x > 0 end
        local zero, huge, least = 0, 1e308, 5e-324
        once(function()
          for _ = 1, 200 do
            assert(sk.uniform(2, 2) == 2 and sk.uniform(1, 1 + 2 ^ -52) == 1)
            assert(is_zero(sk.exponential(-zero)) and is_zero(sk.poisson(zero)) and is_zero(sk.gamma(zero)))
            assert(sk.lognormal(zero, zero) == 1 and is_zero(sk.gamma(least)) and sk.gamma(huge) == huge)
            assert(sk.binomial(zero, 0.5) == 0 and sk.binomial(huge, zero) == 0 and sk.binomial(77, 1 - zero) == 77)
            assert(sk.poisson(huge) == huge and sk.binomial(huge, 0.5) == huge / 2)
            assert(sk.choice { zero, least, zero } == 2)
          end
        end, { compiled = false })""")


@pytest.mark.parametrize("call, words", [
    ("uniform(5)", "sk.uniform takes its low end first, but 5 is above 1"),
    ("uniform(-1e308, 1e308)", "too far apart"),
    ("uniform(vec2(1, 1), 2)", "the low end of sk.uniform must be a finite number, not a vec2"),
    ("exponential(-2)", "the mean of sk.exponential cannot be negative, but is -2"),
    ("lognormal(0, -1)", "the sigma of sk.lognormal cannot be negative"),
    ("poisson(0 / 0)", "the mean of sk.poisson must be a finite number, not nan"),
    ("poisson(math.huge)", "must be a finite number, not inf"),
    ("poisson(false)", "must be a finite number, not false"),
    ("binomial(2.5, 0.5)", "the n of sk.binomial must be whole, not 2.5"),
    ("binomial(10, 50)", "the p of sk.binomial must be from 0 to 1, not 50"),
    ("binomial(10)", "the p of sk.binomial must be a finite number, not nil"),
    ("gamma()", "the shape of sk.gamma must be a finite number, not nil"),
    ("gamma(1, -1)", "the scale of sk.gamma cannot be negative"),
    ("choice(3)", "sk.choice needs a list of weights, not 3"),
    ("choice { 0, 0 }", "sk.choice needs a weight above 0"),
    ("choice { calm = 1 }", "sk.choice needs a weight above 0"),
    ("choice { 1, -1 }", "weight 2 of sk.choice must be a finite number from 0 up, not -1"),
    ("choice { 1, true }", "weight 2 of sk.choice must be a finite number from 0 up, not true"),
    ("choice { 1e308, 1e308 }", "add up to more than a number can hold"),
])
def test_a_bad_parameter_is_refused(refused, call, words):
    refused(f"once(function()\n return sk.{call} -- here\n end)", words)
