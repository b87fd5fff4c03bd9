"""C hosts that bring surroundings of their own, none of which may reach a simulation."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SANITIZER = os.environ.get("SKEIN_SANITIZE")
# A sanitizer looks for the C++ runtime as the process starts, which is too early for dlopen.
SANITIZE = [f"-fsanitize={SANITIZER}", "-Wl,--no-as-needed", "-lstdc++"] if SANITIZER else []


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def gcc(root, build, tmp_path):
    return lambda *arguments: output_of("gcc", *SANITIZE, f"-I{root}/include", f"-L{build}", f"-L{tmp_path}",
                                        f"-Wl,-rpath,{build}:{tmp_path}", *arguments, cwd=tmp_path)


@pytest.mark.parametrize("version", ["5.4", "5.1"])
def test_a_host_with_its_own_lua(skein, zoo, gcc, build, version):
    expected = f"{skein.summary(zoo, '--ticks', 3, '--set', 'fail_at=4', '--no-compile')['hash']} Lua {version} fault\n"
    source = [f"-I/usr/include/lua{version}", HERE / "lua_host.c"]
    shared, static = f"-llua{version}", f"-l:liblua{version}.a"
    # The game's code in a library, whose Lua the loader meets after all that the program itself needs.
    gcc("-shared", "-fPIC", *source, "-lskein", shared, "-o", "libgame.so")
    for way in ([*source, shared, "-lskein"],
                [*source, "-lskein", shared],
                [*source, static, "-lskein", "-lm", "-rdynamic"],
                [*source, "-lskein", static, "-lm"],
                [*source, "-DOPENS_SKEIN", shared],
                [*source, "-DOPENS_SKEIN", static, "-lm", "-rdynamic"],
                ["-Wl,--no-as-needed", "-lskein", "-lgame"]):
        gcc(*way, "-o", "host")
        assert output_of(skein.folder / "host", zoo, build / "libskein.so") == expected, way


def test_a_host_with_its_own_rounding_and_a_decimal_comma(skein, gcc):
    model = skein.write("m.lua", """local sk = require "skein"
local p = sk.params { step = 1 }
local g = sk.globals { given = 0, total = 0, text = "string" }
local rows = sk.read_csv "data.csv"
sk.module "compiled" { run = function() g.total = g.total / 3 + g.given * p.step + "0.1" + 0x0.1p0 end }
sk.module "on LuaJIT" { compiled = false, run = function()
  g.total = g.total + tonumber("0.7") + rows[1].w + g.given % 0.07 + math.fmod(10.1, 0.3) + 0.3 ^ 1.7
  g.text = ("%.3f "):format(g.total) .. g.total
end }
""")
    skein.write("data.csv", "w\n0.3\n")
    skein.write("c.jsonl", '{"set": "globals/given", "value": 0.3}\n{"tick": 2, "set": "params/step", "value": 0.1}')
    expected = skein.summary(model, "--set", "step=0.7", "--commands", "c.jsonl", "--ticks", 3)["hash"]
    gcc(HERE / "odd_host.c", "-lskein", "-lm", "-o", "host")
    output_of("localedef", "-i", "de_DE", "-f", "ISO-8859-1", skein.folder / "comma")
    for rounding, (locale, half) in enumerate([("comma", "0,5"), ("C", "0.5"), ("comma", "0,5"), ("C", "0.5")]):
        environment = {**os.environ, "LOCPATH": str(skein.folder), "LC_ALL": locale}
        assert output_of("./host", model, rounding, cwd=skein.folder, env=environment) == f"{expected} {half}\n"
