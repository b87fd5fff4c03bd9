"""Flocking, Schelling and wolf-sheep against hand-written C++; a time is setup and all ticks, on one thread."""

from bench.classics import CASES, race
from bench.harness import EXAMPLES, Report


def run(report: Report) -> None:
    for case in CASES:
        ours, theirs = race(EXAMPLES / case.model / f"{case.model}.lua", case)
        report.figure(f"{case}: Skein", ours, "ms")
        report.figure(f"{case}: classics.cpp", theirs, "ms")
        report.figure(f"{case}: Skein / C++, against Ark.jl's ratio", ours / theirs, "x", at_most=case.ark)
