"""Builds libskein with CMake, and puts it inside the Python package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build/wheel"
VERSION = re.findall(r"project\(skein VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
LIBRARY = f"libskein.so.{VERSION.split('.')[0]}"


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        configure = ["cmake", "--preset", "release", "-B", str(BUILD), "-DSKEIN_TESTS=OFF", "-DSKEIN_PROGRAM=OFF"]
        if not shutil.which("cmake") or subprocess.run(configure, cwd=ROOT).returncode != 0:
            raise SystemExit("Skein's library cannot be built. On Debian 12, `scripts/install-packages build` in a "
                             "checkout installs what it needs.")
        subprocess.run(["cmake", "--build", BUILD, "--target", "skein_library",
                        "--parallel", str(len(os.sched_getaffinity(0)))], check=True)
        self.mkpath(f"{self.build_lib}/skein")
        shutil.copy(BUILD / LIBRARY, f"{self.build_lib}/skein")


class BinaryDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(version=VERSION, cmdclass={"build_py": BuildWithLibrary}, distclass=BinaryDistribution)
