"""Runs each linter on the files that it knows: all of them, or those named on the command line."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
PASSED = ROOT / "build/clang-tidy-passed"
TIDY = ["clang-tidy-19", "-p", str(BUILD), "--quiet", f"--config-file={ROOT / '.clang-tidy'}",
        "--extra-arg=-Wno-unknown-warning-option"]
SKIPPED_FOLDERS = {".git", "build", "node_modules", "__pycache__"}
LONGEST_FUNCTION = 120

Check = Callable[[], str]  # Returns its complaints.


def project_files() -> list[str]:
    files = []
    for folder, folders, names in os.walk(ROOT):
        folders[:] = [name for name in folders if name not in SKIPPED_FOLDERS]
        files += [os.path.relpath(Path(folder, name), ROOT) for name in names]
    return sorted(files)


def complaints(*command: str) -> str:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return "" if done.returncode == 0 else f"{command[0]} failed:\n{done.stdout}"


def tidy(source: str, compile_command: str) -> str:
    """Runs clang-tidy, unless it has passed with the same settings on this source and all that it includes."""
    words = shlex.split(compile_command)
    listed = subprocess.run([*words[:words.index("-o")], "-MM", str(ROOT / source)], capture_output=True, text=True)
    if listed.returncode != 0:
        return listed.stderr
    digest = hashlib.sha256(repr([TIDY, words]).encode())
    for file in [str(ROOT / ".clang-tidy"), *shlex.split(listed.stdout.replace("\\\n", " "))[1:]]:
        digest.update(Path(file).read_bytes())
    stamp = PASSED / digest.hexdigest()
    found = "" if stamp.exists() else complaints(*TIDY, source)
    if not found:
        stamp.touch()
    return found


def sources_of(unit: str) -> set[Path]:
    """The files that one run of the compiler takes: a source, or those that a batch includes."""
    if Path(unit).parent.name != "Unity":
        return {Path(unit)}
    return {Path(name) for name in re.findall(r'#include "(.+)"', Path(unit).read_text())}


def tidy_checks(files: list[str]) -> list[Check]:
    PASSED.mkdir(exist_ok=True)
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    chosen = {ROOT / file for file in files}
    return [partial(tidy, entry["file"], entry["command"]) for entry in entries if chosen & sources_of(entry["file"])]


def long_functions(files: list[str]) -> str:
    """In formatted code, a body lasts while its lines are indented as far as its first.
    clang-tidy can count them too, but that takes a fifth of its time."""
    too_long = re.compile(rf"\).* {{\n( +)\S.*\n(?:(?:\1.*|#.*|)\n){{{LONGEST_FUNCTION}}}")
    found = []
    for file in files:
        text = (ROOT / file).read_text()
        for body in too_long.finditer(text):
            line = text.count("\n", 0, body.start()) + 1
            found.append(f"{file}:{line}: this body has over {LONGEST_FUNCTION} lines")
    return "\n".join(found)


def is_shell_script(file: str) -> bool:
    with open(ROOT / file, "rb") as stream:
        return stream.read(20) == b"#!/usr/bin/env bash\n"


def viewer_complaints() -> str:
    npm = ["npm", "--prefix", "viewer"]
    has_tools = (ROOT / "viewer/node_modules/.bin/eslint").exists()
    return ("" if has_tools else complaints(*npm, "ci", "--no-audit", "--no-fund")) or complaints(*npm, "run", "lint")


def checks(files: list[str]) -> list[Check]:
    def ending(*suffixes: str) -> list[str]:
        return [file for file in files if file.endswith(suffixes)]

    python, native = ending(".py"), ending(".c", ".cpp", ".h", ".hpp")
    batches = [
        (["clang-format-19", "--dry-run", "-Werror"], native),
        (["luacheck", "--quiet", "--no-color"], ending(".lua")),
        (["shellcheck"], [file for file in files if is_shell_script(file)]),
        ([sys.executable, "-m", "flake8"], python),
        ([sys.executable, "-m", "mypy"], [file for file in python if not file.startswith("tests/")]),
    ]
    found: list[Check] = [partial(complaints, *command, *batch) for command, batch in batches if batch]
    found.append(partial(long_functions, native))
    if any(file.startswith("viewer/") for file in files):
        found.append(viewer_complaints)
    return found + tidy_checks(files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="files or folders")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    chosen = [Path(name).resolve() for name in arguments.files] or [ROOT]
    files = [file for file in project_files() if any((ROOT / file).is_relative_to(path) for path in chosen)]
    if not files:
        parser.error("no file of the project is named")
    failures = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for future in [pool.submit(check) for check in checks(files)]:
            if found := future.result():
                print(found, flush=True)
                failures += 1
    print(f"lint: {len(files)} files, {failures} failed checks")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
