"""The page's end of the viewer's stream, with no drawing: for benchmarks and tests."""

import json
import socket
import struct
from typing import Any

HANDSHAKE = ("GET /page/stream HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
             "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n")
TEXT, BINARY, PING, PONG = 1, 2, 9, 10


class StreamClient:
    """Watches every field of the first kind."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.sendall(HANDSHAKE.encode())
        self.stream = self.socket.makefile("rb")
        while self.stream.readline().strip():
            pass
        run: dict[str, Any] = {}
        while run.get("type") != "run":
            run = json.loads(self.receive()[1])
        fields = list(range(len(run["kinds"][0]["fields"])))
        self.say({"run": run["run"], "watches": [{"kind": 0, "fields": fields, "whole": False}]})

    def say(self, message: object) -> None:
        self.send(TEXT, json.dumps(message).encode())

    def send(self, opcode: int, payload: bytes) -> None:
        length = bytes([0x80 | len(payload)]) if len(payload) < 126 else struct.pack(">BH", 0x80 | 126, len(payload))
        self.socket.sendall(bytes([0x80 | opcode]) + length + bytes(4) + payload)

    def receive(self) -> tuple[int, bytes]:
        head = self.stream.read(2)
        if len(head) < 2:
            raise ConnectionError("the stream has ended")
        size = head[1] if head[1] < 126 else int.from_bytes(self.stream.read(2 if head[1] == 126 else 8), "big")
        return head[0] & 15, self.stream.read(size)

    def draw(self) -> int:
        """Takes the next frame whole, acknowledges it, and returns its tick."""
        while True:
            opcode, payload = self.receive()
            if opcode == PING:
                self.send(PONG, payload)
            if opcode == BINARY:
                self.say({"drawn": 1})
                return int(json.loads(payload[4:4 + int.from_bytes(payload[:4], "little")])["tick"])

    def close(self) -> None:
        self.stream.close()
        self.socket.close()
