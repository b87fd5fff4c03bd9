"""sk.read_json."""

import pytest


def test_values_arrive_as_lua_has_them(holds):
    text = """\ufeff// A note.\r
        {"name": "Z\\u00fcrich", "people": 421878, "area": 8.788e1, "lake": true, "mayor": null, "": [],\r
         "serials": [9007199254740992, 9007199254740993, -9007199254740993, 123456789012345678901234567890],
         "gaps": [1, null, {"deep": [[false]]}]}"""
    holds("""
        local town = sk.read_json("town.json")
        assert(town.name == "Zürich" and town.people == 421878 and town.area == 87.88 and town.lake == true)
        assert(town.mayor == nil and #town[""] == 0)
        assert(town.serials[1] == 2 ^ 53 and town.serials[2] == "9007199254740993")
        assert(town.serials[3] == "-9007199254740993" and town.serials[4] == "123456789012345678901234567890")
        assert(#town.gaps == 3 and town.gaps[2] == sk.null and town.gaps[3].deep[1][1] == false)
        assert(sk.read_json("number.json") == 7)
        once(function() assert(town.gaps[1] + town.people == 421879) end)
    """, files={"town.json": text, "number.json": "7"})


@pytest.mark.parametrize("text, line, words", [
    ('{"a": 1,\n "b": 2,\n}', 3, "this is not JSON: unexpected '}'"),
    ('{"a": 1,\n "a": 2}', 2, 'this object has the key "a" twice'),
    ('{"a": null,\n "a": 2}', 2, 'this object has the key "a" twice'),
    ("[1,\nNaN]", 2, "there is no NaN or Infinity"),
    ("[1e999]", 1, "number overflow"),
    ('{"a": 1}\n{"a": 2}\n', 2, "expected end of input"),
    ("", 1, "unexpected end of input"),
    ("[" * 100000, 1, "JSON may nest at most 200 deep"),
], ids=lambda value: str(value)[:20])
def test_a_fault_names_its_line(agree, text, line, words):
    fault = agree('sk.read_json("bad.json")', files={"bad.json": text})["fault"]
    assert words in fault["cause"]
    assert (fault["file"], fault["line"]) == ("bad.json", line)


def test_it_is_not_for_ticks(refused):
    refused('once(function() sk.read_json("a.json") end, { compiled = false }) -- here', "only while the model loads")
