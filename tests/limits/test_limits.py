"""What goes past a limit of docs/limits.md is refused in words, by a process with little memory and time to use."""

import http.client
import json
import re
import resource
from urllib.parse import urlsplit

import pytest

MOST_BYTES, MOST_SECONDS = 1 << 30, 30
HEAD = 'local sk = require "skein"; local A = sk.kind("a", { n = 0 }); sk.setup(function() A:spawn(2) end)\n'


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def run(skein, source, *arguments, status):
    model = skein.write("model.lua", HEAD + source)
    return skein("run", model, "--ticks", 1, "--threads", 2, *arguments, status=status, preexec_fn=cap)


def module(body, options=""):
    return f'sk.module "m" {{ each = A, {options} run = function(me) {body} end }}'


def chain(depth, call):
    """Functions that each call the one before, as `call` says with F."""
    return f"local f = function(x) return x + 1 end; for _ = 1, {depth} do local F = f; f = function(x) {call} end end "


REFUSED = {
    "agents": ("sk.setup(function() A:spawn(1e8) end)", "100,?000,?000"),
    "agents that do not fit": ("sk.setup(function() A:spawn(9e7) end)", "not enough memory"),
    "agents one by one": ('local B = sk.kind("b", { x = sk.array("f64", 500) }) '
                          "sk.setup(function() while true do B:spawn() end end)", "not enough memory"),
    "cells": ('sk.cells("c", sk.space { size = { 10001, 10000 } })', "100,?000,?000"),
    "cells that do not fit": ('sk.cells("c", sk.space { size = { 10000, 10000 } }, { x = 0 })', "not enough memory"),
    "rows of a log": ('local L = sk.log("l", { x = sk.array("f64", 500) }) '
                      + module("while true do L:add {} end"), "not enough memory|too many"),
    "kinds": ('for i = 1, 1000 do sk.kind("k" .. i) end', "1,?000"),
    "fields": ('local t = {} for i = 1, 16384 do t["f" .. i] = 0 end sk.kind("b", t)', "16,?384"),
    "items": ('sk.kind("b", { x = sk.array(sk.array("f64", 1024), 1025) })', "1,?048,?576"),
    "a side": ("sk.space { size = { 1e16, 1 } }", "1e\\+?15"),
    "every": (module("", "every = 2 ^ 31,"), "every"),
    "passes": (module("me.n = me.n + 1", 'passes = "until_stable",'), "100,?000 passes"),
    "effects": (module('while true do sk.add(me, "n", 1) end'), "not enough memory|too many effects"),
    "births": (module("while true do A:spawn {} end"), "not enough memory|too many births"),
    "orders": ('A:mind { orders = { x = function() end } } ' + module('while true do me:order("x") end'),
               "not enough memory|too many orders"),
    "orders to itself": ('A:mind { idle = function(me) me:order("x") end, '
                         'orders = { x = function(me) me:order("x") end } }', "100,?000"),
    "a Lua table": ("local t = {} for i = 1, 1e10 do t[i] = { i } end", "not enough memory"),
    "a Lua string": ('local s = "x" while true do s = s .. s end', "not enough memory"),
    "recursion": ("local function f() return 1 + f() end f()", "recursion|stack overflow"),
    "brackets": ("local x = " + "(" * 100_000, "180 deep"),
    "blocks": ("do " * 100_000, "180 deep"),
    "terms": ("local x = 1" + " + 1" * 100_000, "2000 terms"),
    "fields of fields": ("local x = sk" + ".a" * 100_000, "2000 terms"),
    "branches": ("if false then " + "elseif false then " * 2000 + "end", "2000 branches"),
    "locals": ("local x " * 200, "200 local variables"),
}

NOT_COMPILED = {
    "calls": (chain(130, "return F(x) + 1") + module("me.n = f(0)"), 131),
    "operations": (chain(17, "return F(F(x))") + module("me.n = f(me.n)"), 1 << 17),
    "branches": (chain(14, "if x < 0 then return x end return F(F(x))") + module("me.n = f(me.n)"), 1 << 14),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_model_past_a_limit_fails_at_its_line(skein, case):
    source, words = REFUSED[case]
    complaint = run(skein, source, status=1).stderr
    assert re.search(words, complaint), complaint
    assert ("model.lua" if case.startswith("a Lua") else "model.lua:2") in complaint  # LuaJIT gives no line for these.


@pytest.mark.parametrize("case", NOT_COMPILED)
def test_a_rule_past_a_limit_of_the_compiler_still_runs(skein, case):
    source, result = NOT_COMPILED[case]
    done = run(skein, source + '\nsk.metric("n", function() return A:min("n") end)', "--json", status=0)
    assert json.loads(done.stdout)["metrics"]["n"] == result
    assert re.search("model.lua:2: warning: module 'm' (is not compiled|ran partly uncompiled)", done.stderr)


def test_a_model_at_the_limits_of_source_code_loads(skein):
    source = ("local x = " + "(" * 170 + "1" + ")" * 170 + " + 1" * 1990 + "\n"
              "if x == 0 then " + "elseif x == 0 then " * 1999 + "else print(x) end\n--" + "-" * (15 << 20))
    assert run(skein, source, status=0).stdout.startswith("1991\n")


@pytest.mark.parametrize("source, arguments, words", [
    ('require "huge"', (), "huge.lua.*16 MiB"), ('sk.read_csv "huge.lua"', (), "huge.lua.*256 MiB"),
    ("", ("--commands", "huge.lua"), "huge.lua.*256 MiB"),
])
def test_a_huge_file_is_not_read(skein, source, arguments, words):
    with open(skein.folder / "huge.lua", "wb") as file:
        file.truncate(4 * MOST_BYTES)
    assert re.search(words, run(skein, source, *arguments, status=1).stderr)


def test_a_huge_request_is_not_read(skein):
    with skein.start("view", skein.write("model.lua", HEAD), "--port", 0, "--no-open", "--threads", 1,
                     preexec_fn=cap) as viewer:
        try:
            address = urlsplit(re.search(r"http://\S+", viewer.stdout.readline())[0]).netloc
            for headers, status in ({"Content-Length": 4 * MOST_BYTES}, 413), ({"Padding": "x" * 20_000}, 431):
                connection = http.client.HTTPConnection(address, timeout=60)
                connection.request("POST", "/api/commands", headers=headers)
                assert connection.getresponse().status == status
                connection.close()
        finally:
            viewer.terminate()
