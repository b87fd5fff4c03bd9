"""The Lua library's requires run down its layers only and in no circle, and no file patches another's table."""

import graphlib
import re

import pytest

# From the top. `skein` itself gathers the public surface from the layers below, and is loaded by `host`.
PRIVATE = ["host", "state", "declare", "minds", "queries", "world", "values", "core"]
LIBRARIES = {"steer", "group"}
# What a model's `require` gives a public library, besides its own files.
DOORS = {"skein", "skein.private.host.placement", "skein.private.host.standing"}
FROM_CPP = {"skein.native", "ffi"}
REQUIRE = r"""\brequire\s*\(?\s*["']([\w.]+)["']"""


def layer_of(module):
    parts = module.split(".")
    if parts == ["skein"]:
        return "host"
    if parts[0] != "skein":
        return None
    if parts[1] == "private":
        return parts[2] if parts[2] in PRIVATE and len(parts) == 4 else None
    return parts[1] if parts[1] in LIBRARIES else None


def code_of(text):
    return re.sub(r"--.*", "", text)


def required(text):
    return re.findall(REQUIRE, code_of(text))


def may_require(module, used):
    layer, used_layer = layer_of(module), layer_of(used)
    if layer in LIBRARIES:
        return used in DOORS or used_layer == layer
    return used in FROM_CPP or used_layer in PRIVATE[PRIVATE.index(layer):]


def breaches(module, text):
    return [used for used in required(text) if not may_require(module, used)]


def patches(text):
    """What a file assigns to, as it loads, inside a table that it has required."""
    code = code_of(text)
    imported = re.findall(r"^local (\w+) = require\b", code, re.MULTILINE)
    assigned = re.findall(r"^(?!local |for |if |return )(\w[^=(\n]*(?:\([^=\n]*)?) = ", code, re.MULTILINE)
    defined = re.findall(r"^function ([\w.:]+)", code, re.MULTILINE)
    targets = [target.strip() for targets in assigned + defined for target in targets.split(",")]
    return [target for target in targets if re.split(r"[.:\[]", target)[0] in imported]


@pytest.fixture(scope="module")
def library(root):
    """The text of each module, by the name that requires it."""
    texts = {}
    for file in (root / "lua").rglob("*.lua"):
        name = ".".join(file.relative_to(root / "lua").with_suffix("").parts)
        texts[name.removesuffix(".init")] = file.read_text()
    assert len(texts) > 40
    return texts


def test_every_file_has_a_layer(library):
    assert [module for module in library if layer_of(module) is None] == []


def test_requires_run_down(library):
    found = {module: breaches(module, text) for module, text in library.items()}
    assert {module: used for module, used in found.items() if used} == {}


def test_requires_make_no_circle(library):
    graph = {module: required(text) for module, text in library.items()}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(library) | FROM_CPP


def test_no_file_patches_another(library):
    found = {module: patches(text) for module, text in library.items()}
    assert {module: targets for module, targets in found.items() if targets} == {}


def test_no_loop_is_over_luas_own_next(library):
    """LuaJIT's traces may skip such a loop: see src/script/script.cpp."""
    assert [module for module, text in library.items() if re.search(r"\bin next\b", text)] == []


def test_a_breach_is_seen():
    text = """
        local rows = require "skein.private.world.rows"
        local turn = require("skein.private.minds.turns").take_turns
        local sk = require 'skein' -- and not require "skein.private.declare.kinds"
        local geometry = require "skein.steer.geometry"
        local native = require "skein.native"
    """
    rows, turns, geometry = "skein.private.world.rows", "skein.private.minds.turns", "skein.steer.geometry"
    assert breaches("skein.private.host.keys", text) == [geometry]
    assert breaches("skein.private.world.fields", text) == [turns, "skein", geometry]
    assert breaches("skein.private.core.model", text) == [rows, turns, "skein", geometry]
    assert breaches("skein.steer.goals", text) == [rows, turns, "skein.native"]
    assert breaches("skein.group", text) == [rows, turns, geometry, "skein.native"]
    assert layer_of("skein.private.rows") is None


def test_a_patch_is_seen():
    lines = ['local effects = require "effects"', "M.die = effects.die", "M.x, effects.methods.die = 1, die",
             "effects.list[#effects.list + 1] = f", "function effects.die() end"]
    assert patches("\n".join(lines)) == ["effects.methods.die", "effects.list[#effects.list + 1]", "effects.die"]
