"""Plays examples/embed on a display of the test's own, and looks at the pictures that it saves."""

import os
import subprocess
import time

import numpy as np
import pytest
from matplotlib.image import imread

PLAYER, GLIDER, CUBE = (51, 255, 102), (94, 176, 255), (112, 128, 143)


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


def test_the_arena_is_drawn_and_the_keys_steer(build, tmp_path, display):
    game = subprocess.Popen([build / "tests/embed/game/arena_game", "gliders=300", "bumpers=1"], cwd=tmp_path,
                            env=display, stdout=subprocess.PIPE, text=True)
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
        xdotool("key", "Escape")
        assert game.communicate(timeout=60)[0].startswith("Played")
        assert game.returncode == 0
    finally:
        game.kill()
