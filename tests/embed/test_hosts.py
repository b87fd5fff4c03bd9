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
