"""What ten times the agents cost, for each search by distance in layouts that might defeat an index; one thread."""

from bench.harness import MODELS, BenchError, Report, skein, tick_ms

FEW, MANY = 10_000, 100_000
MOST_GROWTH = 15
SPREAD = ("even", "clumped", "road", "diagonal")
APART = ("separated", "cluster")
# `near` must give everyone on one point to everyone else, and has nobody to give where the two kinds stand apart.
LAYOUTS = {
    "near": SPREAD,
    "nearest": (*SPREAD, *APART, "coincident"),
    "nearest_passing": (*SPREAD, *APART, "coincident"),
    "k_nearest": (*SPREAD, *APART, "coincident"),
}
SOLID = ("road", "diagonal", "separated")
IN_TURNS = ("even", "diagonal", "separated", "coincident", "gathering")


def time_ms(count: int, **params: object) -> float:
    run = skein(MODELS / "growth.lua", "--ticks", 9 if count == FEW else 3, "--threads", 1, n=count, **params)
    if not run.summary["metrics"]["found"] > 0:
        raise BenchError(f"nobody was found with {params}")
    return tick_ms(run)


def grow(report: Report, query: str, layout: str, dimensions: int = 2, turns: bool = False) -> None:
    few, many = (time_ms(count, query=query, layout=layout, dimensions=dimensions, turns=str(turns).lower())
                 for count in (FEW, MANY))
    label = f"{query}, {layout}, {dimensions}D{', in turns' if turns else ''}: {many:.0f} / {few:.1f} ms"
    report.figure(label, many / few, "x", at_most=MOST_GROWTH)


def run(report: Report) -> None:
    for query, layouts in LAYOUTS.items():
        for layout in layouts:
            grow(report, query, layout)
    for query in ("near", "nearest"):
        for layout in SOLID:
            if layout in LAYOUTS[query]:
                grow(report, query, layout, dimensions=3)
        for layout in IN_TURNS:
            if layout in (*LAYOUTS[query], "gathering"):
                grow(report, query, layout, turns=True)
