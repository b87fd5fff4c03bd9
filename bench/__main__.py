"""Measures Skein beside its baselines. The exit status is 1 if a benchmark could not run, not if it missed its aim."""

import argparse
import importlib
import pkgutil
import sys

from bench import topics
from bench.harness import BenchError, Report, machine


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(topics.__path__)]
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC",
                        help=f"any of {', '.join(names)} (default: all but gpu and soak)")
    chosen = parser.parse_args().topics or [name for name in names if name not in ("gpu", "soak")]
    if unknown := sorted(set(chosen) - set(names)):
        parser.error(f"no topic {', '.join(unknown)}; there are {', '.join(names)}")

    print(machine())
    report = Report()
    broken = []
    for name in chosen:
        topic = importlib.import_module(f"{topics.__name__}.{name}")
        print(f"\n{name}: {topic.__doc__}", flush=True)
        try:
            topic.run(report)
        except BenchError as error:
            print(f"  could not run: {error}")
            broken.append(name)
    print(f"\n{report.met} of {report.met + len(report.missed)} aims met")
    for label in report.missed:
        print(f"  missed: {label}")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
