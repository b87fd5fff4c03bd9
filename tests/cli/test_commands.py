import csv
import json

import pytest


def script(skein, *commands):
    return skein.write("c.jsonl", "".join(json.dumps(command) + "\n" for command in commands))


def animals(skein, zoo, *commands, ticks=3):
    done = skein("run", zoo, "--ticks", ticks, "--commands", script(skein, *commands), "--dump", "animal=a.csv")
    return {int(row["id"]): row for row in csv.DictReader(skein.read("a.csv").splitlines())}, done.stderr


def test_a_param_changes_as_its_tick_begins(skein, zoo):
    found, warnings = animals(skein, zoo, {"tick": 3, "set": "params/pace", "value": 10})
    assert (found[1]["pos.x"], warnings) == ("13", "")


def test_every_type_of_field_can_be_set(skein, zoo):
    values = {"pos": [110, 7], "age": 40, "tame": True, "mood": "cross", "name": "Zoë", "meals": [5, 6],
              "friend": {"agent": "animal/3"}, "luck": 0.1}
    found, _ = animals(skein, zoo, {"set": "animal/3/friend", "value": None},
                       {"set": "animal/2/pos", "value": {"vec2": [8, 9]}},
                       *({"set": f"animal/1/{field}", "value": value} for field, value in values.items()), ticks=1)
    assert found[1] == {"id": "1", "pos.x": "11", "pos.y": "7", "age": "41", "tame": "true", "mood": "cross",
                        "name": "Zoë", "meals.1": "5", "meals.2": "6", "friend": "3", "luck": "0.1"}
    assert (found[2]["pos.y"], found[3]["friend"]) == ("9", "")


def test_one_part_of_a_field_can_be_set(skein, zoo):
    found, _ = animals(skein, zoo, {"set": "animal/3/pos/y", "value": 55}, {"set": "animal/3/meals/1", "value": 7})
    assert [found[3][column] for column in ("pos.x", "pos.y", "meals.1", "meals.2")] == ["6", "5", "7", "1"]


def test_a_spawned_agent_acts_in_that_tick(skein, zoo):
    found, _ = animals(skein, zoo, {"tick": 3, "spawn": "animal", "fields": {"pos": [1, 2], "name": "new"}})
    assert [found[4][field] for field in ("pos.x", "age", "name", "luck")] == ["2", "1", "new", "0.5"]


def test_a_command_that_names_the_dead_fails_alone(skein, zoo):
    found, warnings = animals(skein, zoo,
                              {"tick": 1, "set": "animal/2/mood", "value": "cross"},
                              {"tick": 2, "set": "animal/2/age", "value": 9},
                              {"tick": 2, "set": "animal/3/friend", "value": {"agent": "animal/2"}},
                              {"tick": 2, "spawn": "animal",
                               "fields": {"pos": [1, 1], "friend": {"agent": "animal/9"}}},
                              {"tick": 2, "set": "animal/1/age", "value": 50})
    assert (list(found), found[1]["age"]) == ([1, 3], "52")
    assert [line.split(": ")[0] for line in warnings.splitlines()] == ["c.jsonl:2", "c.jsonl:3", "c.jsonl:4"]


def test_an_empty_file_is_pointed_out(skein, zoo):
    assert "no commands" in animals(skein, zoo)[1]


def test_a_command_after_the_last_tick_is_pointed_out(skein, zoo):
    assert "c.jsonl:1: warning" in animals(skein, zoo, {"tick": 4, "set": "params/pace", "value": 2})[1]


@pytest.mark.parametrize("command, cause", [
    ({"set": "params/pase", "value": 1}, "pace"),
    ({"set": "params/pace", "value": "fast"}, "number"),
    ({"set": "params/pace", "value": 11}, "10"),
    ({"set": "params/weather", "value": "hail"}, "wet"),
    ({"set": "params/animals", "value": 4}, "zoo.lua:12"),
    ({"set": "metrics/third", "value": 4}, "metric"),
    ({"set": "animl/1/age", "value": 4}, "animal"),
    ({"set": "animal/1/agee", "value": 4}, "'age'"),
    ({"set": "animal/1/id", "value": 4}, "id"),
    ({"set": "animal/1", "value": 4}, "field"),
    ({"set": "animal/1/age", "value": 1.5}, "1.5"),
    ({"set": "animal/1/age", "value": None}, "age"),
    ({"set": "animal/1/pos", "value": [1, 2, 3]}, "pos"),
    ({"set": "animal/1/mood", "value": "glad"}, "calm"),
    ({"set": "animal/1/meals", "value": [1]}, "2"),
    ({"set": "animal/1/friend", "value": {"agent": "plot/1"}}, "animal"),
    ({"set": "animal/1/friend", "value": 2}, "animal/1"),
    ({"set": "animal/1/meals/3", "value": 1}, "array of 2"),
    ({"set": "animal/1/pos/z", "value": 1}, "'z'"),
    ({"set": "animal/one/age", "value": 1}, "animal/one"),
    ({"set": "plot/1/pos", "value": [1, 1]}, "pos"),
    ({"spawn": "animal"}, "pos"),
    ({"spawn": "plot"}, "plot"),
    ({"spawn": "births"}, "births"),
    ({"spawn": "animal", "fields": {"pos": [1, 1], "nme": "x"}}, "name"),
    ({"order": "sit", "to": "animal/1"}, "animal"),
])
def test_a_command_that_is_wrong_for_the_model_is_a_fault_before_the_first_tick(skein, zoo, command, cause):
    file = script(skein, {"set": "params/open", "value": False}, {"tick": 10**12, **command})
    report = skein("run", zoo, "--commands", file, status=1).stderr
    assert report.startswith("c.jsonl:2: error: ")
    assert cause in report


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_saved_on_windows_means_the_same(skein, zoo, encoding):
    text = '{"tick": 2, "set": "animal/1/name", "value": "Zoë"}\n\n{"set": "params/pace", "value": 2}'
    expected = skein.summary(zoo, "--ticks", 2, "--commands", skein.write("c.jsonl", text))["hash"]
    assert expected != skein.summary(zoo, "--ticks", 2)["hash"]
    (skein.folder / "c.jsonl").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert skein.summary(zoo, "--ticks", 2, "--commands", "c.jsonl")["hash"] == expected
