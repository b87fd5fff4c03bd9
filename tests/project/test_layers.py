"""Includes run down the layers only, and each heavy library stays in the room that hides it."""

import re

LAYERS = [
    {"cli", "capi"},
    {"live", "sweep", "packer"},
    {"run"},
    {"serve", "record"},
    {"engine"},
    {"script", "gpu"},
    {"codegen", "schedule"},
    {"device"},
    {"kernels"},
    {"lower"},
    {"ir"},
    {"runtime"},
    {"space", "minds", "places"},
    {"world", "syntax", "graph"},
    {"protocol"},
    {"data"},
    {"base"},
    {"platform"},
]
DEPTH = {room: depth for depth, rooms in enumerate(LAYERS) for room in rooms}
OUTSIDE = {"protocol", "data", "base", "platform"}
ONLY = {"serve": OUTSIDE, "record": OUTSIDE}
HOMES = {"llvm": "codegen", "llvm-c": "codegen", "CLI": "cli", "boost": "serve", "sqlite3.h": "record"}
# The system's and the processor's own headers.
HOMES |= dict.fromkeys(["sys", "linux", "unistd.h", "fcntl.h", "dlfcn.h", "link.h", "sched.h", "spawn.h", "poll.h",
                        "pthread.h", "termios.h", "malloc.h", "immintrin.h", "emmintrin.h", "xmmintrin.h"], "platform")
PROCESSOR_OR_SYSTEM = re.compile(
    r'__x86_64__|__aarch64__|__builtin_cpu_|__builtin_ia32|__float128|llvm\.x86|"/proc/|"/sys/')


def breaches(room, text):
    found = []
    for used in re.findall(r'^\s*#\s*include\s*["<]([^/">]+)', text, re.MULTILINE):
        if used in DEPTH and used != room:
            allowed = DEPTH[used] > DEPTH[room] and used in ONLY.get(room, DEPTH)
        else:
            allowed = used != ".." and HOMES.get(used, room) == room
        if not allowed:
            found.append(used)
    return found


def test_every_room_has_a_layer(root):
    assert {folder.name for folder in (root / "src").iterdir()} <= set(DEPTH)


def test_includes_run_down(root):
    sources = [file for file in (root / "src").rglob("*") if file.suffix in (".h", ".cpp")]
    assert len(sources) > 20
    found = {str(file): breaches(file.relative_to(root / "src").parts[0], file.read_text()) for file in sources}
    assert {file: used for file, used in found.items() if used} == {}


def test_only_the_platform_knows_the_processor_and_the_system(root):
    found = {file.relative_to(root / "src").parts[0] for file in (root / "src").rglob("*")
             if file.suffix in (".h", ".cpp") and PROCESSOR_OR_SYSTEM.search(file.read_text())}
    assert found == {"platform"}


def test_a_breach_is_seen():
    text = '#include "engine/runner.h"\n#include "base/fault.h"\n#include <llvm-c/Core.h>\n#include "syntax/tree.h"\n'
    assert breaches("world", text) == ["engine", "llvm-c", "syntax"]
    assert breaches("serve", text) == ["engine", "llvm-c", "syntax"]
    assert breaches("codegen", text) == ["engine"]
    assert breaches("kernels", "#include <sys/mman.h>\n#include <llvm-c/Core.h>\n") == ["sys", "llvm-c"]
