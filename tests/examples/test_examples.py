"""Each example does what it says, is compiled, and gives the same bits when it is not."""

import csv
import math
import re
import shutil
import statistics
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LARGE = {
    "flocking": {"birds": 400, "side": 150, "sight": 15},
    "schelling": {"side": 100, "people": 8000, "reach": 2, "needs": 8},
    "wolfsheep": {"side": 100, "sheep": 1000, "wolves": 500, "sheep_breed": 0.4, "wolves_breed": 0.2, "regrowth": 10},
}


def example(name):
    return ROOT / "examples" / name / f"{name}.lua"


def run(skein, model, ticks, *options, **params):
    return skein.summary(model, "--ticks", ticks, *options, *(f"--set={key}={value}" for key, value in params.items()))


def rows(skein, name):
    return list(csv.DictReader(skein.read(name).splitlines()))


def vector(row, field):
    return [float(row[f"{field}.{axis}"]) for axis in "xyz"]


@pytest.mark.parametrize("name, ticks, params", [
    ("flocking", 30, {}), ("schelling", 5, {}), ("wolfsheep", 40, {}), ("forestfire", 20, {"side": 40}),
    ("ants", 40, {"ants": 50}), ("epidemic", 30, {"people": 300}), ("starlings", 40, {"starlings": 150}),
    ("planet", 0, {"detail": 2}), ("sugarscape", 20, {}),
    ("commute", 70, {"people": 300, "blocks": 6, "rush": 1}),
])
def test_is_compiled_and_the_same_when_not(skein, name, ticks, params):
    compiled = run(skein, example(name), ticks, "--threads", 3, **params)
    assert [module["name"] for module in compiled["modules"] if not module["compiled"]] == []
    assert run(skein, example(name), ticks, "--no-compile", **params)["hash"] == compiled["hash"]
    assert run(skein, example(name), ticks, "--seed", 2, **params)["hash"] != compiled["hash"]


@pytest.mark.parametrize("name, most", [("flocking", 42), ("schelling", 26), ("wolfsheep", 73)])
def test_a_classic_is_no_longer_than_in_agents_jl(name, most):
    assert len(re.findall(r"^ *(?!--)\S", example(name).read_text(), re.MULTILINE)) <= most


# The mean and standard deviation over seeds, from bench/baselines/classics.cpp.
@pytest.mark.parametrize("name, large, ticks, expected", [
    ("flocking", False, 100, {"neighbours": (4.1, 0.5)}),
    ("flocking", True, 100, {"neighbours": (50, 9)}),
    ("schelling", False, 20, {"alike": (0.862, 0.015)}),
    ("schelling", True, 20, {"alike": (0.820, 0.013)}),
    ("wolfsheep", False, 100, {"sheep": (84, 17), "wolves": (22, 10)}),
    ("wolfsheep", True, 100, {"sheep": (1360, 110), "wolves": (2370, 150)}),
])
def test_a_classic_ends_as_the_hand_written_one_does(skein, name, large, ticks, expected):
    seeds = range(1, 9)
    ends = [run(skein, example(name), ticks, "--seed", seed, **LARGE[name] if large else {}) for seed in seeds]
    for metric, (mean, sd) in expected.items():
        found = statistics.mean(end["metrics"][metric] for end in ends)
        assert found == pytest.approx(mean, abs=3.5 * sd / math.sqrt(len(seeds))), metric


def test_schelling_keeps_everyone_on_a_lot_of_their_own(skein):
    run(skein, example("schelling"), 20, "--dump", "lot=lots.csv", "--dump", "person=people.csv")
    assert Counter(lot["group"] for lot in rows(skein, "lots.csv")) == {"red": 500, "blue": 500, "empty": 600}
    assert len({person["home"] for person in rows(skein, "people.csv")}) == 1000


def test_fire_crosses_only_a_dense_forest(skein):
    thin, dense = (run(skein, example("forestfire"), 5000, side=100, density=density) for density in (0.5, 0.7))
    assert thin["metrics"]["burnt_share"] < 0.15 and thin["ticks"] < 100
    assert dense["metrics"]["burnt_share"] > 0.9 and 100 < dense["ticks"] < 5000
    assert thin["metrics"]["burning"] == dense["metrics"]["burning"] == 0


def test_fire_moves_one_plot_a_tick(skein):
    assert run(skein, example("forestfire"), 7, side=20, density=1)["metrics"] == {"burning": 20, "burnt_share": 7 / 20}


def test_ants_gather_faster_with_scent_and_lose_no_food(skein):
    blind = run(skein, example("ants"), 300, drop=0)["metrics"]
    guided = run(skein, example("ants"), 300, "--dump", "ant=ants.csv")["metrics"]
    assert guided["stored"] > 1.3 * blind["stored"] > 0
    carried = sum(ant["laden"] in ("true", "1") for ant in rows(skein, "ants.csv"))
    assert guided["stored"] + guided["left"] + carried == run(skein, example("ants"), 0)["metrics"]["left"]


def test_the_epidemic_travels_only_along_contacts(skein):
    end = run(skein, example("epidemic"), 600, "--dump", "contact=contacts.csv", "--log", "infections=cases.csv")
    contacts = {(contact["from"], contact["to"]) for contact in rows(skein, "contacts.csv")}
    assert len(contacts) == end["agents"]["contact"] == 2000 * 3 * 2
    fell_sick = {str(person): 0 for person in range(1, 6)}
    for case in rows(skein, "cases.csv"):
        assert (case["person"], case["source"]) in contacts
        assert case["person"] not in fell_sick and fell_sick[case["source"]] < int(case["tick"])
        fell_sick[case["person"]] = int(case["tick"])
    assert end["metrics"]["sick"] == 0 and end["metrics"]["immune"] == len(fell_sick) > 1500


def test_far_contacts_speed_the_epidemic(skein):
    local, mixed = (run(skein, example("epidemic"), 40, far=far)["metrics"]["well"] for far in (0, 0.5))
    assert mixed < local / 2


def test_barter_finds_a_price_and_keeps_more_alive(skein):
    def survivors(trade):
        return sum(run(skein, example("sugarscape"), 200, "--seed", seed, trade=trade)["metrics"]["traders"]
                   for seed in range(1, 5))

    assert survivors("true") > 1.05 * survivors("false")
    run(skein, example("sugarscape"), 200, "--log", "trades=trades.csv", "--dump", "trader=traders.csv")
    trades = rows(skein, "trades.csv")
    early, late = ([math.log(float(trade["price"])) for trade in trades if int(trade["tick"]) in ticks]
                   for ticks in (range(10), range(150, 200)))
    assert abs(statistics.mean(late)) < 0.2 and statistics.stdev(late) < statistics.stdev(early) / 2
    places = [(trader["pos.x"], trader["pos.y"]) for trader in rows(skein, "traders.csv")]
    assert len(set(places)) == len(places)


def test_starlings_align_and_fear_only_hawks(skein):
    def means(**params):
        run(skein, example("starlings"), 800, "--metrics", "metrics.csv", starlings=400, **params)
        late = rows(skein, "metrics.csv")[300:]
        return {name: statistics.mean(float(row[name]) for row in late) for name in ("polarisation", "fear")}

    calm, hunted, alone = means(hawks=0), means(hawks=2), means(hawks=0, follows=0)
    assert calm["polarisation"] > 0.3 and alone["polarisation"] < 0.1
    assert calm["fear"] == 0 and hunted["fear"] > 0.01


def test_the_planet_is_a_closed_sphere_with_fixed_point_centroids(skein):
    end = run(skein, example("planet"), 0, "--dump", "face=faces.csv", "--dump", "vertex=vertices.csv", detail=4)
    assert end["agents"] == {"vertex": 10 * 4 ** 4 + 2, "face": 20 * 4 ** 4, "plate": 14}
    assert 0.15 < end["metrics"]["land"] < 0.6
    points = {vertex["id"]: vector(vertex, "pos") for vertex in rows(skein, "vertices.csv")}
    assert all(math.hypot(*point) == pytest.approx(1) for point in points.values())
    faces, edges = rows(skein, "faces.csv"), set()
    for face in faces:
        a, b, c = (value for key, value in face.items() if key.startswith("corners"))
        edges |= {(a, b), (b, c), (c, a)}
        exact = [(x + y + z) / 3 for x, y, z in zip(points[a], points[b], points[c])]
        assert vector(face, "centroid") == [math.floor(part * 65536 + 0.5) / 65536 for part in exact]
        assert face["biome"] == "ice" or (face["biome"] in ("ocean", "shallows")) == (float(face["elevation"]) <= 0)
    assert len(edges) == 3 * len(faces) and all((b, a) in edges for a, b in edges)
    assert len({face["biome"] for face in faces}) >= 7


def edited_planet(skein, file, old, new):
    folder = Path(shutil.copytree(example("planet").parent, skein.folder / "planet"))
    text = (folder / file).read_text()
    assert text.count(old) == 1
    (folder / file).write_text(text.replace(old, new))
    return folder / "planet.lua"


def test_a_stage_is_swapped_in_one_line(skein):
    model = edited_planet(skein, "planet.lua", '"elevation" (mesh)', '"continents" (mesh)')
    swapped = run(skein, model, 0, detail=3)
    assert [module["name"] for module in swapped["modules"]][-2:] == ["continents", "biomes"]
    assert 0 < swapped["metrics"]["land"] != run(skein, example("planet"), 0, detail=3)["metrics"]["land"]


@pytest.mark.parametrize("file, old, new, words", [
    ("planet.lua", 'require "elevation" (mesh)', "", ["module 'biomes'", "face.elevation"]),
    ("planet.lua", 'require "plates" (mesh)\nrequire "elevation" (mesh)',
     'require "elevation" (mesh)\nrequire "plates" (mesh)', ["module 'elevation'", "before module 'plates'"]),
    ("elevation.lua", '"f32"', '"f64"', ["module 'biomes'", "face.elevation to be f32", "f64"]),
    ("elevation.lua", "height above the sea", "radius", ["module 'biomes'", "height above the sea", "radius"]),
])
def test_a_stage_with_the_wrong_input_is_refused_at_load(skein, file, old, new, words):
    error = skein("explain", edited_planet(skein, file, old, new), status=1).stderr
    assert all(word in error for word in words), error


def test_everyone_gets_to_work_and_news_shortens_the_queues(skein):
    def mean_minutes(**params):
        end = run(skein, example("commute"), 5000, "--log", "trips=trips.csv", blocks=8, bridges=2, rush=3, **params)
        minutes = [float(row["minutes"]) for row in rows(skein, "trips.csv")]
        assert end["metrics"] == {"driving": 0, "at_work": params["people"]} and len(minutes) == params["people"]
        return statistics.mean(minutes)

    assert 1 < mean_minutes(people=600) < 0.95 * mean_minutes(people=600, news="false")
