import pytest
from viewing import DRIFT, Server


@pytest.fixture
def view(skein):
    skein.write("drift.lua", DRIFT)
    processes = []

    def start(*arguments, file="drift.lua", port=("--port", 0), known_port=None, **options):
        processes.append(skein.start("view", file, "--no-open", *port, *arguments, **options))
        return Server(processes[-1], known_port)

    yield start
    for process in processes:
        process.kill()
        process.wait()
