"""The main job from each way that Skein is handed out, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

FLOCK_IN_C = r"""
#include <inttypes.h>
#include <skein.h>
#include <stdio.h>

int main(int argc, char** argv) {
  const char* params[] = {"birds=500", NULL};
  skein_options options = SKEIN_DEFAULTS;
  skein_simulation* flock = NULL;
  uint64_t hash = 0;
  options.params = params;
  if (skein_open(argv[argc - 1], &options, &flock) || skein_step(flock, 10) || skein_hash(flock, &hash)) return 1;
  skein_close(flock);
  return printf("%016" PRIx64 "\n", hash) < 0;
}
"""
FLOCK_IN_PYTHON = """
import skein, sys
flock = skein.Simulation(sys.argv[1], birds=500)
flock.step(10)
print(flock.hash, *{line.split(maxsplit=5)[5].strip() for line in open("/proc/self/maps") if "libskein" in line})
"""
CONSUMER = """
cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)
{}
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE skein::skein)
"""


def run(*command, cwd=None, **environment):
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("SKEIN_LIB", "PYTHON", "GIT_"))}
    clean["CXXFLAGS"] = "-DSKEIN_ASSERTS"  # As in the checkout, so that the compiler's cache has every object.
    done = subprocess.run(list(map(str, command)), cwd=cwd, env={**clean, **environment},
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def hash_from(program, flock):
    return json.loads(run(program, "run", flock, "--set", "birds=500", "--ticks", 10, "--json", cwd="/"))["hash"]


def write_consumer(folder, how):
    (folder / "CMakeLists.txt").write_text(CONSUMER.format(how))
    (folder / "main.c").write_text(FLOCK_IN_C)


@pytest.fixture(scope="module")
def expected(build, flock):
    return hash_from(build / "skein", flock)


@pytest.fixture(scope="module")
def deb(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, cwd=folder)
    (package,) = folder.glob("skein_*.deb")
    return package


@pytest.fixture(scope="module", params=["archive", "deb"])
def prefix(request, root, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    if request.param == "deb":
        run("dpkg-deb", "--extract", request.getfixturevalue("deb"), folder)
        return folder / "usr"
    run("tar", "--extract", "--file", run(root / "scripts/make-archive", build, folder), cwd=folder)
    (tree,) = (path for path in folder.iterdir() if path.is_dir())
    return tree.rename(folder / "moved")


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree as a commit of its own, since the checkout may have changes or no history."""
    folder = tmp_path_factory.mktemp("git") / "skein"
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".git", "build", "node_modules"))
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Snapshot", cwd=folder)
    return folder.as_uri()


def test_the_program_runs_its_own_examples(prefix, expected):
    assert hash_from(prefix / "bin/skein", prefix / "share/skein/examples/flock/flock.lua") == expected
    for file in ("man/man1/skein.1", "bash-completion/completions/skein", "doc/skein/docs/tutorial.md"):
        assert (prefix / "share" / file).stat().st_size > 100


def test_an_archive_has_its_own_libraries_and_their_licences(prefix):
    licences = prefix / "share/doc/skein/licences"
    assert all((licences / name).stat().st_size > 100 for name in ("viewer.txt", "nlohmann-json3-dev.txt"))
    if prefix.name == "usr":
        return
    _, *bundled = (line.split() for line in (licences / "bundled.txt").read_text().splitlines())
    assert all((licences / f"{package}.txt").exists() for _, package, _ in bundled)
    found = dict(re.findall(r"(\S+) => (\S+)", run("ldd", prefix / "bin/skein")))
    inside = {name for name, path in found.items() if path.startswith(str(prefix))}
    assert inside == {library for library, _, _ in bundled}
    assert found.keys() - inside == {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}


def test_the_conda_recipe_is_of_this_version(root, build):
    _, version = run(build / "skein", "--version").split()
    assert f"version: {version}\n" in (root / "packaging/conda/recipe.yaml").read_text()


def test_pkg_config_finds_the_library(prefix, flock, expected, tmp_path):
    (tmp_path / "main.c").write_text(FLOCK_IN_C)
    flags = run("pkg-config", "--cflags", "--libs", "skein", PKG_CONFIG_PATH=prefix / "lib/pkgconfig").split()
    run("gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out", flock, LD_LIBRARY_PATH=prefix / "lib") == expected


def test_cmake_finds_the_library(prefix, flock, expected, tmp_path):
    write_consumer(tmp_path, "find_package(skein 0.1 REQUIRED)")
    run("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    assert run(tmp_path / "out/consumer", flock) == expected


def test_python_finds_the_library(prefix, flock, expected):
    found, library = run(sys.executable, "-c", FLOCK_IN_PYTHON, flock, cwd="/",
                         PYTHONPATH=prefix / "lib/python3/dist-packages").split()
    assert found == expected and library.startswith(str(prefix))


def test_the_deb_depends_on_what_is_linked_and_on_no_build_tools(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libluajit", "libllvm19", "libtbb12", "libsqlite3-0"))
    assert "-dev" not in depends


@pytest.mark.parametrize("library", ["libskein.so", "libskein-runtime.so"])
def test_a_library_exports_its_header_and_nothing_else(root, build, library):
    exported = set(run("nm", "-Dj", "--defined-only", "--extern-only", build / library).split())
    header = (root / "include/skein.h").read_text()
    assert exported == {word.split("(")[0] for word in header.split() if word.startswith("skein_") and "(" in word}


def test_cmake_fetches_and_builds_it_from_git(repository, flock, expected, tmp_path):
    source = tmp_path / "skein"
    write_consumer(tmp_path, f"""include(FetchContent)
        FetchContent_Declare(skein GIT_REPOSITORY {repository} GIT_TAG main SOURCE_DIR {source})
        FetchContent_MakeAvailable(skein)""")
    run("cmake", "-G", "Ninja", "-B", "fetch", cwd=tmp_path)
    # Built at the same depth and with the same flags as the checkout, it is all in the compiler's cache.
    # That goes by the path of each batch of sources too, and takes the shortest that leads to it.
    out = source / "build/consumer"
    (out / "src").mkdir(parents=True)
    (out / "_deps/skein-build").mkdir(parents=True)
    (out / "_deps/skein-build/src").symlink_to(out / "src")
    run("cmake", "-G", "Ninja", "-B", out, f"-DFETCHCONTENT_SOURCE_DIR_SKEIN={source}", "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_CXX_FLAGS_RELEASE=-O2", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache", cwd=tmp_path)
    run("cmake", "--build", out, CCACHE_BASEDIR=source)
    assert run(out / "consumer", flock) == expected


def test_pip_builds_it_from_the_source_distribution(repository, flock, expected, tmp_path):
    """That holds less than git does, so it stands for `pip install git+...` too."""
    run("git", "clone", repository, tmp_path / "clone")
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", tmp_path, tmp_path / "clone", cwd="/")
    (source,) = tmp_path.glob("skein?sim-*.tar.gz")
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir", source)
    found, library = run(python, "-c", FLOCK_IN_PYTHON, flock, cwd="/").split()
    assert found == expected and library.startswith(str(tmp_path))
    assert "Name: skein-sim" in run(python, "-m", "pip", "show", "skein-sim")
