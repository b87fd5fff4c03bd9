"""The constants of edition 2's maths are those that their script derives."""

import subprocess
import sys


def test_the_header_is_what_the_script_prints(root):
    printed = subprocess.check_output([sys.executable, root / "scripts/own_maths_constants.py"], text=True)
    assert printed == (root / "src/base/own_maths_constants.h").read_text()
