"""Ships examples/embed, plays it on a display of the test's own, and looks at the pictures that it saves."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

PLAYER, GLIDER, CUBE = (51, 255, 102), (94, 176, 255), (112, 128, 143)


@pytest.fixture(scope="module")
def shipped(root, build, tmp_path_factory):
    """The folder that players get. Skein, the game's sources and its build are all gone."""
    folder = tmp_path_factory.mktemp("game")
    work = folder / "work"
    for example in ("embed", "arena"):
        shutil.copytree(root / "examples" / example, work / example)
    flags = f"-fsanitize={names}" if (names := os.environ.get("SKEIN_SANITIZE")) else ""

    def cmake(*words):
        return subprocess.check_output(["cmake", *words], cwd=work, text=True, env={**os.environ, "CXXFLAGS": flags})

    cmake("--install", build, "--prefix", "skein")
    cmake("-G", "Ninja", "-S", "embed", "-B", "out", f"-DCMAKE_PREFIX_PATH={work}/skein")
    assert "Packing" in cmake("--build", "out")
    assert "Packing" not in cmake("--build", "out")
    (work / "arena/arena.lua").touch()
    assert "Packing" in cmake("--build", "out")
    cmake("--install", "out", "--prefix", folder / "shipped")
    shutil.rmtree(work)
    return folder / "shipped"


@pytest.mark.skipif(os.geteuid() != 0 or bool(os.environ.get("SKEIN_SANITIZE")), reason="it needs chroot, and no /proc")
def test_it_needs_only_the_c_and_cxx_libraries(skein, root, build, shipped):
    """A host with no window stands in for the game, in a file system that has nothing else."""
    jail = shutil.copytree(shipped, skein.folder / "jail", symlinks=True)
    shutil.copy(build / "runtime_host", jail)
    listed = subprocess.check_output(["ldd", build / "runtime_host"], text=True)
    for library in re.findall(r"(/\S+/(?:ld-linux|lib(?:c|m|gcc_s|stdc\+\+)\.so)\S*) \(", listed):
        (jail / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, jail / library[1:])
    assert not list(jail.rglob("*LLVM*"))
    printed = subprocess.check_output(["chroot", jail, "/runtime_host", "open", "arena", "step", "20", "save", "a.sav"])
    assert printed.decode().strip() == skein.summary(root / "examples/arena/arena.lua", "--ticks", 20)["hash"]


@pytest.fixture
def display():
    server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                               "-screen", "0", "1280x800x24"], stdout=subprocess.PIPE, text=True)
    yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11",
           "LSAN_OPTIONS": "detect_leaks=0",  # D-Bus and the GL driver leak.
           "LP_NUM_THREADS": "0"}  # Mesa's own threads trip the thread sanitizer.
    server.terminate()
    server.wait()


def where(picture, colour):
    return np.argwhere(np.abs(picture[..., :3].astype(int) - colour).max(axis=2) <= 2)


def test_the_arena_is_drawn_and_the_keys_steer(shipped, tmp_path, display):
    game = subprocess.Popen([shipped / "arena_game", "gliders=300", "bumpers=1"], cwd=tmp_path, env=display,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    deadline = time.monotonic() + 120
    file = tmp_path / "arena.bmp"

    def xdotool(*arguments):
        subprocess.run(["xdotool", *arguments], env=display, check=True, timeout=60)

    def picture():
        file.unlink(missing_ok=True)
        while True:
            assert game.poll() is None and time.monotonic() < deadline
            if not file.exists():
                xdotool("key", "p")
            time.sleep(0.1)
            try:
                return imread(file)
            except (OSError, SyntaxError):  # Not written yet, or not all of it.
                continue

    try:
        xdotool("search", "--sync", "--onlyvisible", "--name", "Arena", "windowfocus")
        first = picture()
        assert len(where(first, GLIDER)) > 1000 and len(where(first, CUBE)) > 10_000
        height, width = first.shape[:2]
        # Left alone, a bumper does not end up in two opposite corners, one after the other.
        for keys, corner in ((["Left", "Up"], (0, 0)), (["Right", "Down"], (height, width))):
            xdotool("keydown", *keys)
            while np.abs(where(picture(), PLAYER).mean(axis=0) - corner).max() > 120:
                pass
            xdotool("keyup", *keys)
        last = picture()
        assert np.array_equal(where(first, CUBE).min(axis=0), where(last, CUBE).min(axis=0))
        assert not np.array_equal(where(first, GLIDER), where(last, GLIDER))
        loaded = Path(f"/proc/{game.pid}/maps").read_text()
        assert "libLLVM.so.19" not in loaded
        # A sanitizer's dlopen does not look beside the library that calls it.
        assert f"{shipped}/lib/libluajit" in loaded or os.environ.get("SKEIN_SANITIZE")
        xdotool("key", "Escape")
        printed, warnings = game.communicate(timeout=60)
        assert printed.startswith("Played") and "LuaJIT" not in warnings and game.returncode == 0
    finally:
        game.kill()
