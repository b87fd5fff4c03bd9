"""A client of `skein view`."""

import http.client
import json
import re
import signal
import time
from pathlib import Path

DRIFT = Path(__file__).with_name("drift.lua").read_text()


class Server:
    def __init__(self, process, port=None):
        self.process = process
        self.greeting = process.stdout.readline()
        self.port = port or int(re.search(r"127\.0\.0\.1:(\d+)/", self.greeting or process.stderr.read())[1])

    def request(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("GET" if body is None else "POST", path,
                           json.dumps(body) if isinstance(body, dict) else body, headers)
        with connection.getresponse() as response:
            text = response.read()
        connection.close()
        return response.status, json.loads(text) if response.headers["Content-Type"] == "application/json" else text

    def get(self, path):
        status, value = self.request("/api/" + path)
        assert status == 200, value
        return value

    def command(self, **command):
        return self.request("/api/commands", command)[0]

    def control(self, action, **more):
        assert self.request("/page/control", {"action": action, **more})[0] == 200

    def until(self, holds):
        deadline = time.monotonic() + 30
        while not holds(status := self.get("status")):
            assert time.monotonic() < deadline, status
            time.sleep(0.01)
        return status

    def page(self, route):
        status, value = self.request("/page/" + route)
        assert status == 200, value
        return value

    def state(self, holds=lambda state: True):
        """What the page is told, once all that has been asked for is done and `holds` is true of it."""
        deadline = time.monotonic() + 30
        while True:
            self.request("/api/keys/params")  # It takes its turn.
            self.request("/api/keys/params")  # And the state is told after each round of turns.
            if holds(state := self.page("state")):
                return state
            assert time.monotonic() < deadline, state
            time.sleep(0.01)

    def tick(self):
        self.state()
        return self.get("status")["tick"]

    def go_to(self, tick):
        """Pauses there, and runs on to it if need be."""
        self.control("seek", value=tick)
        for _ in range(tick - self.tick()):
            self.control("step")
        assert self.tick() == tick

    def stop(self, status=0):
        self.process.send_signal(signal.SIGINT)
        output, errors = self.process.communicate(timeout=30)
        assert self.process.returncode == status, errors
        return output
