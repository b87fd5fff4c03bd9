import json
import re
import subprocess

import pytest

PUBLIC_NAMES = """
local library, names = require "%s", {}
for name in pairs(library) do names[#names + 1] = name end
print(table.concat(names, " "))
"""


def test_a_new_model_runs_compiled_and_does_something(skein):
    assert "skein view ants/ants.lua" in skein("new", "ants").stdout
    done = skein("run", "ants/ants.lua", "--ticks", 100, "--json")
    summary = json.loads(done.stdout)
    assert done.stderr == ""
    assert all(module["compiled"] for module in summary["modules"])
    assert summary["metrics"]["knowing"] > 10


def test_new_overwrites_nothing(skein):
    skein("new", "work/ants/")
    skein.write("work/ants/ants.lua", "mine")
    assert "exists" in skein("new", "work/ants", status=1).stderr
    assert skein.read("work/ants/ants.lua") == "mine"
    assert "work/ants/ants.lua/x" in skein("new", "work/ants/ants.lua/x", status=1).stderr
    skein("new", "..", status=2)


@pytest.mark.parametrize("library", ["skein", "skein.steer", "skein.group"])
def test_the_annotations_name_all_that_the_library_has(skein, library):
    skein("new", "ants")
    (folder,) = json.loads(skein.read("ants/.luarc.json"))["workspace.library"]
    path = f"ants/{folder}/{library.replace('.', '/')}.lua"
    annotated = re.findall(r"---@field (\w+)", skein.read(path).split(f"---@class {library}\n")[1])
    skein("run", path, "--ticks", 0)  # It is valid Lua.
    done = skein("run", skein.write("names.lua", PUBLIC_NAMES % library), "--ticks", 0)
    names = set(done.stdout.splitlines()[0].split())
    assert len(names) > 5 and names == set(annotated)


def test_the_annotations_define_each_type_that_they_name(skein):
    skein("new", "ants")
    text = "".join(file.read_text() for file in (skein.folder / "ants/.annotations").rglob("*.lua"))
    defined = set(re.findall(r"---@(?:class|alias) (sk\.\w+)", text))
    assert set(re.findall(r"sk\.[A-Z]\w*", text)) == defined
    assert "---@field sum fun(self: sk.Kind, of: sk.Measure, test?: sk.Test, zero?: " in text


@pytest.mark.parametrize("typed, offered", [("ex", "explain"), ("run m.lua --no-c", "--no-compile"),
                                            ("explain --d", "--dot"), ("run --ticks -", "")])
def test_bash_completes(skein, typed, offered):
    ask = f'COMP_WORDS=(skein {typed}); COMP_CWORD={len(typed.split())}; _skein; echo "${{COMPREPLY[@]}}"'
    shown = subprocess.check_output(["bash", "-c", skein("generate", "bash").stdout + ask], text=True)
    assert offered in shown.split() if offered else shown == "\n"


@pytest.mark.parametrize("what", ["man", "bash", "zsh", "fish"])
def test_generated_files_have_every_option(skein, what):
    text = skein("generate", what).stdout.replace("\\-", "-").replace("-l ", "--")
    options = set(re.findall(r"--[a-z-]+", skein("run", "--help").stdout)) - {"--help"}
    assert len(options) > 10
    assert [option for option in options if option not in text] == []
