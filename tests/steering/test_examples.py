"""The arena, the evacuation and the strategy game do what their headers say."""

import csv

import pytest


def rows(skein, name):
    return list(csv.DictReader(skein.read(name).splitlines()))


def place(row):
    return complex(float(row["pos.x"]), float(row["pos.y"]))


@pytest.mark.parametrize("name, crowd", [("arena", "gliders=150"), ("evacuation", "people=60")])
def test_it_is_the_same_compiled_or_not(skein, root, name, crowd):
    arguments = root / "examples" / name / f"{name}.lua", "--ticks", 60, "--set", crowd
    compiled = skein.summary(*arguments, "--threads", 3)
    assert [each["name"] for each in compiled["modules"] if not each["compiled"]] in ([], ["doors"])
    assert compiled["hash"] == skein.summary(*arguments, "--no-compile")["hash"]


def test_gliders_flock_and_keep_clear_and_bumpers_scatter_them(skein, root):
    def disorder(*options):
        skein("run", root / "examples/arena/arena.lua", "--ticks", 600, "--metrics", "metrics.csv", *options)
        series = [float(row["disorder"]) for row in rows(skein, "metrics.csv")]
        return series[0], sum(series[300:]) / len(series[300:])
    at_first, calm = disorder("--set", "bumpers=0")
    _, scattered = disorder("--dump", "glider=gliders.csv", "--dump", "cube=cubes.csv")
    assert calm < at_first / 3 and scattered > 1.2 * calm
    gliders, cubes = [[place(row) for row in rows(skein, name)] for name in ("gliders.csv", "cubes.csv")]
    assert min(abs(glider - cube) for glider in gliders for cube in cubes) > 2.83
    assert all(0.4 < glider.real < 159.6 and 0.4 < glider.imag < 99.6 for glider in gliders)


def test_everyone_gets_out_and_a_locked_exit_costs_time(skein, root):
    def exits(*options):
        skein("run", root / "examples/evacuation/evacuation.lua", "--ticks", 4000, "--log", "exits=exits.csv", *options)
        log = rows(skein, "exits.csv")
        assert sorted(int(row["person"]) for row in log) == list(range(1, 601))
        return log
    skein.write("lock", '{"tick": 100, "set": "params/locked", "value": "west"}\n')
    free, locked = exits(), exits("--commands", "lock")
    assert {row["exit"] for row in free} == {"west", "east", "south"}
    assert max(int(row["tick"]) for row in locked if row["exit"] == "west") < 130
    assert sum(float(row["seconds"]) for row in locked) > 1.1 * sum(float(row["seconds"]) for row in free)


def test_the_strategy_game_is_compiled_and_its_tanks_take_the_wide_gap(skein, root):
    game = root / "examples/rts/rts.lua", "--set=side=64", "--set=units=64"
    end = skein.summary(*game, "--ticks", 2500)
    assert [each["name"] for each in end["modules"] if not each["compiled"]] == []
    assert min(end["metrics"].values()) > 0

    # From before the narrow gap, with the squads' own orders overruled.
    skein.write("orders", '''{"tick": 1, "set": "fighter/16/pos", "value": [28.5, 32.5]}
        {"tick": 1, "set": "fighter/16/hp", "value": 1e6}
        {"tick": 1, "order": "move", "to": "fighter/16", "arg": {"vec2": [36.5, 32.5]}}\n''')
    skein("run", *game, "--ticks", 170, "--commands", "orders", "--dump", "fighter=fighters.csv")
    [tank] = [place(row) for row in rows(skein, "fighters.csv") if row["id"] == "16"]
    assert tank.imag > 46
