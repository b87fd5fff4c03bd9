"""Kernels kept on disk between runs."""

import json
import os

import pytest

MODEL = """
local sk = require "skein"
local A = sk.kind("a", { x = 0 })
sk.setup(function() A:spawn(20) end)
sk.module "m" { each = A, compiled = true, run = function(me) me.x = me.x + me.id * 2 end }
"""
RUN = ("run", "m.lua", "--ticks", 2, "--json")


@pytest.fixture
def cache(skein, monkeypatch):
    skein.write("m.lua", MODEL)
    monkeypatch.setenv("SKEIN_CACHE", str(skein.folder / "cache"))
    return skein.folder / "cache"


def hash_of(skein, *more):
    return json.loads(skein(*RUN, *more).stdout.splitlines()[-1])["hash"]


def files_in(cache):
    return {path.name: (path.stat().st_ino, path.stat().st_size) for path in cache.iterdir()}


def test_a_second_run_compiles_nothing_and_a_changed_model_does(skein, cache):
    first, files = hash_of(skein), files_in(cache)
    assert files and hash_of(skein) == first and files_in(cache) == files
    skein.write("m.lua", MODEL.replace("* 2", "* 3"))
    assert first != hash_of(skein) == hash_of(skein, "--no-compile")
    assert len(files_in(cache)) == len(files) + 1


def test_a_second_start_of_the_battle_compiles_nothing(skein, cache, root):
    battle = ("run", root / "examples/battle/battle.lua", "--ticks", 30)
    skein(*battle)
    files = files_in(cache)
    skein(*battle, "--seed", 2)
    assert len(files) > 3 and files_in(cache) == files


@pytest.mark.parametrize("damage", [
    lambda own, other: b"", lambda own, other: own[:len(own) // 2], lambda own, other: other,
    lambda own, other: own[:200] + bytes(100) + own[300:], lambda own, other: own + b"\0"])
def test_a_damaged_file_is_made_again(skein, cache, damage):
    expected = hash_of(skein)
    whole = {path: path.read_bytes() for path in cache.iterdir()}
    for path, other in zip(whole, [*whole.values()][1:] + [*whole.values()][:1]):
        path.write_bytes(damage(whole[path], other))
        assert path.read_bytes() != whole[path]
    assert hash_of(skein) == expected
    assert {path: path.read_bytes() for path in cache.iterdir()} == whole


def test_runs_share_a_cache_at_the_same_time(skein, cache):
    runs = [skein.start(*RUN) for _ in range(6)]
    hashes = {json.loads(run.communicate()[0].splitlines()[-1])["hash"] for run in runs}
    assert hashes == {hash_of(skein, "--no-compile")}
    assert {path.suffix for path in cache.iterdir()} == {".kernel"}


def test_a_cache_that_cannot_be_written_is_done_without(skein, cache):
    expected = hash_of(skein)
    names = os.listdir(cache)
    for name in names:
        (cache / name).unlink()
        (cache / name).mkdir()
    assert hash_of(skein) == expected and os.listdir(cache) == names
    cache.rename(skein.folder / "old")
    cache.write_text("not a folder")
    assert hash_of(skein) == expected
