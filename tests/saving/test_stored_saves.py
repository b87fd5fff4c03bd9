"""The stored saves stand for every one that people have kept. Never make them again."""

import io
import re
import sqlite3
import struct

import zstandard

from skein import Simulation

LATE_ENTRY, PARTS, TABLE, THING = 255, 2, 4, 7


class Checkpoint:
    """A reader that follows docs/recording-format.md, and shares nothing with the engine's."""

    def __init__(self, file):
        query = sqlite3.connect(f"file:{file}?immutable=1", uri=True).execute("SELECT state FROM checkpoints")
        self.bytes = io.BytesIO(zstandard.ZstdDecompressor().decompress(query.fetchone()[0]))
        assert self.byte() == 1
        _, root = self.value()
        self.nodes = []
        while start := self.bytes.read(1):
            self.record(start[0])
        self.root = self.nodes[root]

    def byte(self):
        return self.bytes.read(1)[0]

    def count(self):
        group = self.byte()
        return group if group < 128 else group - 128 + 128 * self.count()

    def text(self):
        return self.bytes.read(self.count()).decode()

    def value(self):
        readers = [lambda: None, lambda: False, lambda: True, self.count,
                   lambda: struct.unpack("<d", self.bytes.read(8))[0], self.text,
                   lambda: ("agent", self.count(), self.count()), lambda: ("node", self.count())]
        return readers[self.byte()]()

    def record(self, form):
        if form == LATE_ENTRY:
            self.nodes[self.count()]["entries"].update([(self.value(), self.value())])
            return
        self.nodes.append({"form": form, "text": self.text(), "items": [self.value() for _ in range(self.count())],
                           "entries": {self.value(): self.value() for _ in range(self.count())}})
        if form == TABLE:
            self.nodes[-1].update(metatable=self.value(), walk=self.value(), border=self.count())


def test_minds_that_were_paused_in_every_way_go_on(root):
    stored = root / "tests/record/format-2"
    for compile in (True, False):
        run = Simulation.load(stored / "paused.sav", compile=compile)
        run.step(97)
        assert run.metrics().to_csv() == (stored / "paused.csv").read_text()


def test_the_manual_has_every_part_of_a_checkpoint(root, tmp_path):
    Simulation.load(root / "tests/record/format-2/paused.sav").save(tmp_path / "again.sav")
    checkpoint = Checkpoint(tmp_path / "again.sav")
    assert checkpoint.root["entries"]["tick"] == 3

    things = [node for node in checkpoint.nodes if node["form"] == THING]
    frames = [node for node in checkpoint.nodes if node["form"] == PARTS and "(engine)" in node["entries"]]
    sorts = {node["text"] for node in things} | {node["entries"]["(engine)"] for node in frames}
    keys = {key for node in [checkpoint.root, *things, *frames] for key in node["entries"]}
    _, manual = (root / "docs/recording-format.md").read_text().split("## Checkpoints")
    described = set(re.findall("`([^`\n]+)`", manual))
    assert len(sorts) >= 18 and (sorts | keys) - described == set()
