# The program, the Python package and the examples, with no build tools. docs/installing.md says how to run it.
FROM debian:12 AS build
COPY . /skein
WORKDIR /skein
RUN scripts/install-packages build && make package SKEIN_MPI=no

FROM debian:12-slim
COPY --from=build /skein/build/release/skein_*.deb /tmp/
RUN apt-get update && \
    apt-get install --yes --no-install-recommends /tmp/skein_*.deb \
      python3 python3-cffi python3-numpy python3-pandas python3-tqdm python3-zstandard && \
    rm -rf /tmp/skein_*.deb /var/lib/apt/lists/*
WORKDIR /work
ENTRYPOINT ["skein"]
