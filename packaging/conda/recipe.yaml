# For rattler-build, after `make package`. It takes the archive as it is, so the package runs on the very LLVM, LuaJIT
# and SLEEF that its hashes were tested with. They stay in a folder of their own, out of other packages' way.
context:
  version: 0.2.0
  machine: ${{ "aarch64" if aarch64 else "x86_64" }}

package:
  name: skein-sim
  version: ${{ version }}

source:
  path: ../../build/release/skein-${{ version }}-linux-${{ machine }}.tar.zst

build:
  skip: not linux
  script: build.sh
  dynamic_linking:
    binary_relocation: false
  python:
    version_independent: true
    skip_pyc_compilation: ["**"]

requirements:
  host:
    - python >=3.11
  ignore_run_exports:
    from_package: [python]
  run:
    - __glibc >=2.36
    - libstdcxx >=12
    - python >=3.11
    - cffi
    - numpy
    - pandas
    - tqdm
    - zstandard

tests:
  - script:
      - skein run $PREFIX/libexec/skein/share/skein/examples/flock/flock.lua --set birds=500 --ticks 10
      - python -c "import skein; skein.Simulation('$PREFIX/libexec/skein/share/skein/examples/flock/flock.lua', birds=500).step(10)"

about:
  summary: Very many agents, scripted in plain Lua
  description: The skein program with its viewer, the C libraries, the Python package and the examples.
