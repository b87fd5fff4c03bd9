"""`skein view` over HTTP, as scripts use it."""

import json
import os
import re
import socket
import sys
from pathlib import Path

import pytest
from viewing import DRIFT

sys.path.append(str(Path(__file__).parents[2]))
from bench.stream_client import StreamClient  # noqa: E402


def ended(status):
    return status["state"] == "ended"


def test_keys_give_the_true_values(view, skein):
    server = view("--ticks", 10, "--rate", 0, "--dump", "dot=dots.csv")
    status = server.until(ended)
    assert (status["tick"], status["agents"]) == (10, {"dot": 5})
    header, first = (line.split(",") for line in skein.read("dots.csv").splitlines()[:2])
    assert server.get("keys/dot/1/luck") == float(first[header.index("luck")])
    assert server.get("keys/params/speed") == 0.05
    assert server.get("keys/metrics/%3Cb%3Ex%3C%2Fb%3E") == status["metrics"]["<b>x</b>"] == pytest.approx(10.5)
    assert server.request("/api/keys/dot/2/pal") == (200, None)
    for key in ("dot/1/lcuk", "dot/6/pos", "dto/1", "params/nope", "dot/x", "", "%FF"):
        assert server.request("/api/keys/" + key)[0] == 404, key
    assert server.command(set="params/speed", value=1) == 409


def test_commands_are_applied_or_refused_with_a_reason(view):
    server = view()
    assert server.command(set="params/speed", value=0.5) == 200
    server.until(lambda _: server.get("keys/params/speed") == 0.5)
    for wrong in ('{"set"', "[]", "", {"set": "params/nope", "value": 1}, {"set": "params/speed", "value": "fast"},
                  {"set": "params/dots", "value": 9}, {"spawn": "dto"}, {"set": "params/speed", "value": 1, "tick": 1}):
        status, answer = server.request("/api/commands", wrong)
        assert status == 400 and answer["error"], wrong
    assert server.request("/api/commands")[0] == 405
    answers = [server.command(set="params/speed", value=1, tick=10**9) for _ in range(1025)]
    assert answers == [200] * 1024 + [429]


def test_other_sites_are_turned_away(view):
    server = view()
    assert server.request("/api/status", Origin=f"http://127.0.0.1:{server.port}")[0] == 200
    for path in ("/", "/api/status", "/page/stream"):
        assert server.request(path, Origin="http://site.test")[0] == 403
        assert server.request(path, Host="site.test")[0] == 403
    assert server.request("/api/commands", {"set": "params/speed", "value": 1}, Origin="null")[0] == 403


def test_a_token_is_needed_once_there_is_one(view):
    server = view(env={**os.environ, "SKEIN_TOKEN": "open-sesame"})
    assert "/?token=open-sesame" in server.greeting
    for path in ("/", "/api/status", "/page/stream", "/api/status?token=open", "/api/status?token=open-sesame2"):
        assert server.request(path)[0] == 401, path
    assert server.request("/api/status?token=open-sesame", Host="workstation.test")[0] == 200
    assert server.request("/api/status", Authorization="Bearer open-sesame")[0] == 200


def test_a_public_url_lets_in_its_own_site_and_always_needs_the_token(view):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = view("--public-url", "https://portal.test/node/n12/7533", port=("--port", port), known_port=port)
    token = re.search(r"https://portal\.test/node/n12/7533/\?token=(\w{32}) ", server.greeting)[1]
    for prefix in ("/node/n12/7533", ""):
        status = f"{prefix}/api/status?token={token}"
        assert server.request(status, Host="n12:7533", Origin="https://portal.test")[0] == 200
        assert server.request(status, Authorization="Bearer the-proxys-own")[0] == 200
        assert server.request(f"{prefix}/main.js")[0] == 200
        for origin in ("http://portal.test", "https://portal.test:8443", "https://portal.test.site.test", ""):
            assert server.request(status, Origin=origin)[0] == 403, origin
        assert server.request(status, Origin="https://site.test", **{"X-Forwarded-Host": "site.test"})[0] == 403
        for path in ("/", "/api/status", "/page/stream", "/api/keys/main.js"):
            assert server.request(prefix + path, Origin="https://portal.test")[0] == 401, path
    assert server.request(f"/node/n12/7533?token={token}")[0] == 307
    assert server.request(f"/node/n13/7533/api/status?token={token}")[0] == 404


def test_requests_have_limits_of_size_and_time(view):
    server = view()
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as dawdler:
        dawdler.sendall(b"GET /api/status HTTP/1.1\r\nHo")
        assert server.request("/api/commands", "x" * 1_000_000)[0] == 413
        assert server.request("/api/status", Cookie="x" * 20_000)[0] == 431
        assert server.request("/api/keys/%zz")[0] == 400
        assert dawdler.recv(1) == b""
    assert server.get("status")["state"] == "running"


def test_only_shapes_in_the_models_folder_are_served(view, skein):
    (skein.folder / "model").mkdir()
    for name in ("model/drift.lua", "model/in.obj", "out.obj"):
        skein.write(name, DRIFT)
    (skein.folder / "model/link.obj").symlink_to("../out.obj")
    server = view(file="model/drift.lua")
    assert server.request("/page/shapes/in.obj") == (200, DRIFT.encode())
    for name in ("drift.lua", "../out.obj", "%2e%2e/out.obj", skein.folder / "out.obj", "link.obj", "no.obj"):
        assert server.request(f"/page/shapes/{name}")[0] == 404, name


def test_a_busy_port_is_passed_over_unless_it_was_asked_for(view, skein):
    first, second = view(port=()), view(port=())
    assert second.port > first.port
    assert "--port" in skein("view", "drift.lua", "--no-open", "--port", first.port, status=1).stderr


def test_what_no_edit_can_mend_ends_it(view, skein):
    assert "nowhere.lua" in skein("view", "nowhere.lua", "--no-open", "--port", 0, status=1).stderr
    assert "speed" in skein("view", "drift.lua", "--no-open", "--port", 0, "--set", "sped=1", status=1).stderr


def test_watching_and_inspecting_leave_the_hash_alone(view, skein):
    server = view("--ticks", 60, "--json", "--rate", 1)
    keen, stuck = StreamClient(server.port), StreamClient(server.port)
    server.control("pause")
    ticks = set()
    while (tick := keen.draw()) < 50:
        ticks.add(tick)
        server.get("keys/dot/1")
        server.control("step")
    server.control("rate", value=0)
    server.control("play")
    watched = json.loads(server.process.communicate(timeout=30)[0])
    stuck.close()
    assert len(ticks) > 20
    assert watched["hash"] == skein.summary("drift.lua", "--ticks", 60)["hash"]
    assert watched["hash"] != skein.summary("drift.lua", "--ticks", 59)["hash"]


def test_a_fault_waits_for_a_save_of_any_file_of_the_model(view, skein):
    skein.write("part.lua", "return +")
    skein.write("drift.lua", 'require "part"\n' + DRIFT)
    server = view()
    assert "part.lua:1" in server.until(lambda status: status["state"] == "failed")["error"]
    assert server.request("/api/keys/dot/1")[0] == 409
    skein.write("part.lua", "return 1 + 1")
    assert server.until(lambda status: status["tick"] > 0)["error"] is None
    server.stop()


def test_a_run_steered_by_hand_replays_and_plays_back(view, skein):
    server = view("--record", "run.skein")
    assert server.command(set="params/speed", value=0.25) == 200
    assert server.command(set="dot/1/mood", value="<i>wild</i>") == 200
    steered = server.get("status")["tick"]
    server.until(lambda status: status["tick"] > steered + 5)
    server.control("pause")
    keys = ("dot/1", "dot/1/pos", "dot/1/pal", "dot/2/pal", "params/speed", "metrics/%3Cb%3Ex%3C%2Fb%3E")
    live = [server.get("keys/" + key) for key in keys]
    last = server.get("status")["tick"]
    server.control("restart", seed="2", params={"dots": 3})
    server.until(lambda status: status["agents"] == {"dot": 3})
    server.stop()
    skein("replay", "run.skein")
    skein("replay", "run-2.skein")

    player = view(file="run.skein")
    player.control("seek", value=10**6)
    player.until(lambda status: status["tick"] == last)
    assert [player.get("keys/" + key) for key in keys] == live
    assert player.request("/api/keys/dot/9")[0] == 404
    assert player.command(set="params/speed", value=1) == 409
