"""Each maths function of edition 2 over SLEEF's of edition 1, at each width that this processor has."""

from bench.harness import Report, execute, program


def run(report: Report) -> None:
    for line in execute(program("maths")).output.splitlines():
        case, lanes, own, sleef = line.split()
        label = f"{case.replace('_', ' ')}, {lanes} at a time: {float(own):.1f} ns / SLEEF's"
        report.figure(label, float(own) / float(sleef), "x", at_most=1)
