"""Runs every code sample in the manual. docs/developing.md says how samples are marked."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]
FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
SHOWN_ONLY = {"text", "mermaid"}
SANITIZE = [f"-fsanitize={names}"] if (names := os.environ.get("SKEIN_SANITIZE")) else []

# `view` would wait for ever, so it is stopped once it says where it listens. `make` only shows what it would do.
SHIMS = {
    "skein": """[ "$1" = view ] || exec {skein} "$@"
        coproc server {{ exec {skein} "$@" --no-open --port 0 2>&1; }}
        pid=$server_PID
        while read -r line; do
          echo "$line"
          [[ $line == *http://* ]] && {{ kill $pid; exit 0; }}
        done <&"${{server[0]}}"
        exit 1""",
    "make": 'exec /usr/bin/make --dry-run -C {root} "$@"',
    "python3": 'LD_PRELOAD=$SKEIN_PRELOAD LSAN_OPTIONS=detect_leaks=0 exec {python} "$@"',
}


@dataclass
class Sample:
    line: int
    language: str
    marks: dict
    code: str


def samples(text):
    for found in FENCE.finditer(text):
        language, *words = found[2].split() or [""]
        marks = dict(word.partition("=")[::2] for word in words)
        code = re.sub(f"^{found[1]}", "", found[3], flags=re.MULTILINE)
        yield Sample(text.count("\n", 0, found.start()) + 1, language, marks, code)


class Reader:
    """Follows one page from top to bottom, in a folder that looks like a checkout after `make`."""

    def __init__(self, folder, build):
        self.folder, self.build, self.model, self.python = folder, build, None, ""
        for name, target in {"examples": ROOT / "examples", "include": ROOT / "include", "python": ROOT / "python",
                             "build/release": build}.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(target)
        shims = folder / ".shims"
        shims.mkdir()
        for name, script in SHIMS.items():
            script = script.format(skein=build / "skein", root=ROOT, python=sys.executable)
            (shims / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
            (shims / name).chmod(0o755)
        self.environment = {
            "CFLAGS": " ".join(SANITIZE),
            **os.environ, "PATH": f"{shims}:{os.environ['PATH']}", "PYTHONPATH": ROOT / "python/src",
            "PYTHONDONTWRITEBYTECODE": "1", "MPLBACKEND": "agg", "SKEIN_LIBRARY": build / "libskein.so",
            "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1"}

    def follow(self, sample):
        """Returns what went wrong, if anything did."""
        if unknown := set(sample.marks) - {"file", "fails", "no-run"}:
            return f"unknown mark {unknown}"
        if "file" in sample.marks:
            self.save(sample.marks["file"], sample.code)
        if "no-run" in sample.marks or sample.language in SHOWN_ONLY:
            return None
        run = getattr(self, f"run_{sample.language}", None)
        if run is None:
            return None if "file" in sample.marks else f"nothing runs ```{sample.language}; is it ```text?"
        done = run(sample)
        if done is not None and (done.returncode != 0) != ("fails" in sample.marks):
            return f"exit status {done.returncode}\n{done.stdout}"
        return None

    def save(self, name, code):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(code)
        return name

    def execute(self, *command):
        return subprocess.run(list(map(str, command)), cwd=self.folder, env=self.environment, timeout=200, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def run_lua(self, sample):
        if re.search(r"""require\s*\(?["']skein["']""", sample.code):
            model = (sample.marks.get("file", "sample.lua"), sample.code)
        elif "file" in sample.marks:
            return None
        else:
            name, so_far = self.model or ("sample.lua", 'local sk = require "skein"\n')
            model = (name, f"{so_far}\n{sample.code}")
        done = self.execute("skein", "run", self.save(*model), "--ticks", 3)
        if "fails" not in sample.marks:
            self.model = model
        elif self.model and self.model[0] == model[0]:
            self.save(*self.model)
        return done

    def run_sh(self, sample):
        code = sample.code.replace("build/release/skein ", "skein ")
        return self.execute("bash", "-e", "-o", "pipefail", "-c", code)

    def run_python(self, sample):
        """Goes on from the page's earlier Python, unless it starts with an import."""
        code = sample.code if re.match("import|from", sample.code) else self.python + sample.code
        if "fails" not in sample.marks:
            self.python = code
        return self.execute("python3", self.save(".sample.py", code))

    def run_c(self, sample, compiler=("gcc", "-std=c99")):
        source = self.save(f".sample.{sample.language}", sample.code)
        built = self.execute(*compiler, *SANITIZE, "-Wall", "-Werror", source, "-Iinclude", "-Lbuild/release",
                             "-lskein", f"-Wl,-rpath,{self.build}", "-o", ".sample")
        return built if built.returncode != 0 else self.execute("./.sample")

    def run_cpp(self, sample):
        return self.run_c(sample, ("g++", "-std=c++17"))

    def run_json(self, sample):
        rest = sample.code.strip()
        while rest:
            rest = rest[json.JSONDecoder().raw_decode(rest)[1]:].strip()

    run_jsonl = run_json


def problems(text, folder, build):
    reader = Reader(folder, build)
    return [f"line {sample.line}: {found}" for sample in samples(text) if (found := reader.follow(sample))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_samples_run(page, tmp_path, build):
    text = page.read_text()
    assert 2 * len(list(samples(text))) == len(re.findall("^ *```", text, re.MULTILINE))
    found = problems(text, tmp_path, build)
    assert not found, "\n".join(found)


def leads_somewhere(page, file, anchor):
    target = page.parent / file if file else page
    if not target.exists() or not anchor:
        return target.exists()
    headings = re.findall("^#+ (.*)", FENCE.sub("", target.read_text()), re.MULTILINE)
    return anchor in (re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", re.sub("`[^`\n]*`", "", FENCE.sub("", page.read_text())))
    assert [link for link in links if not leads_somewhere(page, *link)] == []


@pytest.mark.parametrize("fence, code", [("lua", "sk.knid()"), ("lua fails", "local x = 1"), ("sh", "false\ntrue"),
                                         ("sh", "skein view --tiks 3"), ("sh", "make nonsense"), ("c", "int x = ;"),
                                         ("python", "1 / 0"), ("cobol", "STOP RUN.")])
def test_a_broken_sample_is_caught(fence, code, tmp_path, build):
    assert len(problems(f"```{fence}\n{code}\n```\n", tmp_path, build)) == 1
