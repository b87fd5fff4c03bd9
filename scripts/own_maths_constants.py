"""Prints src/base/own_maths_constants.h, whose numbers fix the results of edition 2.

    python3 scripts/own_maths_constants.py > src/base/own_maths_constants.h

A polynomial is fitted by weighted least squares at Chebyshev's nodes, which comes within a small factor of the least
greatest error. Its coefficients are rounded to doubles one at a time, and the rest fitted again to make up for each.
"""
from typing import Callable

import mpmath as mp

Function = Callable[[mp.mpf], mp.mpf]

WORKING_BITS = 256
NODES = 40
CHECKED_POINTS = 400
PER_LINE = 4
HALF_BITS = 26  # The product of two numbers of so many bits is exact.

# Each is a little more than its reduction can leave.
EXP_REACH = 0.3467
LOG_REACH = 0.0865
QUARTER_REACH = 0.7855
INVERSE_REACH = 0.50001

UPPER_CENTRE = 181 / 128


def on_grid(value: mp.mpf, places: int) -> mp.mpf:
    """The nearest multiple of 2^-places."""
    return mp.ldexp(mp.nint(mp.ldexp(value, places)), -places)


def shortened(value: mp.mpf) -> mp.mpf:
    return on_grid(value, HALF_BITS - mp.frexp(value)[1])


def literal(value: mp.mpf) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def print_number(name: str, value: mp.mpf) -> None:
    print(f"inline constexpr double {name} = {literal(value)};")


def print_split(name: str, value: mp.mpf, high: mp.mpf) -> None:
    print(f"inline constexpr Split {name}{{{literal(value)}, {literal(high)}, {literal(value - high)}}};")


def print_list(declaration: str, items: list[str]) -> None:
    print(f"inline constexpr {declaration}[] = {{")
    for first in range(0, len(items), PER_LINE):
        print("    " + ", ".join(items[first:first + PER_LINE]) + ",")
    print("};")


def fit(target: Function, weight: Function, low: float, high: float, count: int) -> list[mp.mpf]:
    """The coefficients, lowest first, of a polynomial p for which weight * (p - target) is small."""
    nodes = [(low + high) / 2 + (high - low) / 2 * mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES)) for i in range(NODES)]
    weights = [weight(x) for x in nodes]
    left = [target(x) for x in nodes]
    coefficients = []
    for lowest in range(count):
        terms = mp.matrix([[w * x**power for power in range(lowest, count)] for x, w in zip(nodes, weights)])
        wanted = mp.matrix([w * y for w, y in zip(weights, left)])
        rounded = mp.mpf(float(mp.lu_solve(terms.T * terms, terms.T * wanted)[0]))
        coefficients.append(rounded)
        left = [y - rounded * x**lowest for x, y in zip(nodes, left)]
    return coefficients


def print_polynomial(name: str, meaning: str, target: Function, weight: Function, span: tuple[float, float],
                     count: int) -> None:
    low, high = span
    coefficients = fit(target, weight, low, high, count)
    points = [low + (high - low) * mp.mpf(2 * i + 1) / (2 * CHECKED_POINTS) for i in range(CHECKED_POINTS)]
    error = max(abs(weight(x) * (mp.polyval(coefficients[::-1], x) - target(x))) for x in points)
    print(f"\n/// {meaning}, with a relative error of 2^{float(mp.log(error, 2)):.1f}.")
    print_list(f"double {name}", [literal(each) for each in coefficients])


def print_odd(name: str, called: str, reach: float, count: int, cubic: mp.mpf = 0) -> None:
    """For a function that starts as x + c x^3. Any `cubic` is a part of c that the caller deals with."""
    function = getattr(mp, called)

    def target(square: mp.mpf) -> mp.mpf:
        x = mp.sqrt(square)
        return (function(x) - x) / x**3 - cubic

    def weight(square: mp.mpf) -> mp.mpf:
        x = mp.sqrt(square)
        return x**3 / function(x)

    meaning = f"{called} x = x + {f'{name}Cubic x^3 + ' if cubic else ''}x^3 P(x^2) for |x| <= {reach}"
    print_polynomial(name, meaning, target, weight, (0, reach**2), count)
    if cubic:
        print_number(f"{name}Cubic", cubic)


def print_even(name: str, called: str, reach: float, count: int, sign: int) -> None:
    """For a function that starts as 1 + sign x^2 / 2."""
    function = getattr(mp, called)

    def target(square: mp.mpf) -> mp.mpf:
        return (function(mp.sqrt(square)) - 1 - sign * square / 2) / square**2

    def weight(square: mp.mpf) -> mp.mpf:
        return square**2 / function(mp.sqrt(square))

    meaning = f"{called} x = 1 {'+' if sign > 0 else '-'} x^2 / 2 + x^4 P(x^2) for |x| <= {reach}"
    print_polynomial(name, meaning, target, weight, (0, reach**2), count)


def print_exponentials() -> None:
    print_polynomial("kExp", f"exp x = 1 + x + x^2 P(x) for |x| <= {EXP_REACH}", lambda x: (mp.expm1(x) - x) / x**2,
                     lambda x: x**2 / mp.exp(x), (-EXP_REACH, EXP_REACH), 10)
    print_odd("kSinh", "sinh", EXP_REACH, 5)
    print_even("kCosh", "cosh", EXP_REACH, 5, 1)


def print_logarithms() -> None:
    print_odd("kAtanh", "atanh", LOG_REACH, 5)
    print_odd("kFineAtanh", "atanh", LOG_REACH, 7, shortened(mp.mpf(1) / 3))
    print("\n/// A number of few bits near the root of 2.")
    print_number("kUpperCentre", UPPER_CENTRE)
    print("\n/// Logarithms to each base. Those of 2 and of the centre have high parts that are multiples of 2^-42, so")
    print(f"/// that whole multiples of them add exactly. That of e has one of {HALF_BITS} bits.")
    for name, base in [("Ln", mp.e), ("Log2", 2), ("Log10", 10)]:
        for of, value in [("Two", 2), ("Centre", UPPER_CENTRE)]:
            print_split(f"k{name}Of{of}", mp.log(value, base), on_grid(mp.log(value, base), 42))
        if base != mp.e:
            print_split(f"k{name}OfE", 1 / mp.log(base), shortened(1 / mp.log(base)))


def print_quarter_turn() -> None:
    print("\n/// Its high part has room to be multiplied by up to 8.")
    print_split("kQuarterTurn", mp.pi / 2, on_grid(mp.pi / 2, 48))
    print_number("kQuartersInRadian", 2 / mp.pi)
    pieces: list[mp.mpf] = []
    for place in range(1, 6):
        pieces.append(on_grid(mp.pi / 2 - sum(pieces), HALF_BITS * place))
    pieces.append(mp.pi / 2 - sum(pieces))
    print(f"\n/// These add up to pi / 2. The nth, from 1, is a multiple of 2^(-{HALF_BITS} n), but for the last.")
    print_list("double kQuarterPieces", [literal(piece) for piece in pieces])

    words = 19
    with mp.workprec(64 * words + WORKING_BITS):
        digits = int(mp.floor(mp.ldexp(2 / mp.pi, 64 * words)))
    print("\n/// 2 / pi in base 2^64, from its whole part on.")
    print_list("uint64_t kQuartersInRadianDigits",
               [f"0x{(digits >> 64 * place) % 2**64:016x}" for place in range(words, -1, -1)])


def print_angles() -> None:
    print_odd("kSin", "sin", QUARTER_REACH, 7)
    print_odd("kFineSin", "sin", QUARTER_REACH, 7, shortened(mp.mpf(-1) / 6))
    print_even("kCos", "cos", QUARTER_REACH, 6, -1)
    print_odd("kAsin", "asin", INVERSE_REACH, 13)
    print_odd("kFineAtan", "atan", INVERSE_REACH, 13, shortened(mp.mpf(-1) / 3))


HEAD = """\
// Written by scripts/own_maths_constants.py. Polynomials have their lowest coefficient first.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): a GPU has no C++ library

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-use-std-numbers)
namespace skein::own_maths {

/// A constant as the nearest double, and more closely as `high + low`.
struct Split {
  double nearest;
  double high;
  double low;
};"""

FOOT = """
}  // namespace skein::own_maths
// NOLINTEND(modernize-avoid-c-arrays, modernize-use-std-numbers)
// clang-format on"""


def main() -> None:
    mp.mp.prec = WORKING_BITS
    print(HEAD)
    print_exponentials()
    print_logarithms()
    print_quarter_turn()
    print_angles()
    print(FOOT)


if __name__ == "__main__":
    main()
