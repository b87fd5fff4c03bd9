"""What `skein view` writes as it is paused and restarted, and how it ends."""

import http.client
import json
import re
import signal
import time

import pytest

MODEL = """local sk = require "skein"
local p = sk.params { by = 1 }
sk.metric("tick_squared", function() return sk.tick() * sk.tick() * p.by end)
"""


def wait_for(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def view(skein):
    processes = []

    def start(*arguments):
        process = skein.start("view", skein.write("m.lua", MODEL), "--no-open", "--port", 0, *arguments)
        processes.append(process)
        port = int(re.search(r":(\d+)/", process.stdout.readline())[1])

        def ask(path, **body):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
            response = connection.getresponse()
            text = response.read()
            connection.close()
            assert response.status == 200, text
            return json.loads(text or "null")

        return process, ask

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_a_restart_takes_the_next_number_that_is_free_for_every_file(skein, view):
    skein.write("ws-2.csv", "older")
    skein.write("run-3.skein", "older")
    process, ask = view("--ticks", 2, "--metrics", "ws.csv", "--record", "run.skein", "--trace", "t.json")
    wait_for(lambda: ask("/api/status")["state"] == "ended")
    ask("/page/control", action="restart", seed="1", params={"by": 10})
    wait_for(lambda: (skein.folder / "run-4.skein").exists() and ask("/api/status")["state"] == "ended")
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 0
    assert (skein.read("ws-2.csv"), skein.read("run-3.skein")) == ("older", "older")
    assert (skein.read("ws.csv").split()[-1], skein.read("ws-4.csv").split()[-1]) == ("2,4", "2,40")
    assert [event["name"] for event in json.loads(skein.read("t.json"))].count("tick") == 4


def test_a_paused_run_has_every_row_in_its_file(skein, view):
    _, ask = view("--rate", 1000, "--metrics", "ws.csv")
    wait_for(lambda: ask("/api/status")["tick"] > 20)
    ask("/page/control", action="pause")
    square = ask("/api/keys/metrics/tick_squared")  # Answered between ticks, so the run is at rest.
    wait_for(lambda: skein.read("ws.csv").endswith(f",{square}\n"))
