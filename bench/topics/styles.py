"""The classics written in other natural ways (bench/models), against the same C++ and Ark.jl's ratios."""

from bench.classics import CASES, race
from bench.harness import MODELS, Report


def run(report: Report) -> None:
    for case in CASES:
        for model in sorted(MODELS.glob(f"{case.model}_*.lua")):
            ours, theirs = race(model, case)
            report.figure(f"{model.stem} {case.size}: Skein / C++", ours / theirs, "x", at_most=case.ark)
