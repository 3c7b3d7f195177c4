import asyncio
import json
import os
import runpy
import subprocess
import urllib.request
from pathlib import Path

import pytest
from websockets.asyncio.client import connect

import ludo_rl


@pytest.fixture
def site(root, tmp_path):
    binary = Path(os.environ.get("CARGO_TARGET_DIR", root / "target")) / "release" / "ludo-server"
    words = [binary, "--port", "0", "--data", tmp_path, "--web", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        yield "http://" + server.stdout.readline().split("/")[2]
        server.kill()


def test_the_example_seats_any_agent_and_the_game_is_an_ordinary_record(site, root, ludo, tmp_path):
    play = runpy.run_path(root / "python/examples/online_bot.py")["play"]
    key = "the key of the host"
    wanted = {"key": key, "rules": "mobile", "seats": ["bot", "bot", "easy"], "password": "sesame"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    link = site + json.load(direct.open(f"{site}/tables", json.dumps(wanted).encode()))["link"]

    async def host():
        async with connect(link.replace("http", "ws") + "/socket", proxy=None) as socket:
            await socket.send(json.dumps({"type": "join", "key": key, "name": "Host", "role": "watcher"}))
            while not all(seat["name"] for seat in json.loads(await socket.recv()).get("seats", [{"name": None}])):
                pass
            await socket.send('{"type": "start"}')
            while (event := json.loads(await socket.recv()))["type"] != "ending":
                pass
            return event

    async def everyone():
        own = ludo_rl.Policy(lambda observations, masks: masks.argmax(axis=1))
        bots = play(link, own, "Own", "sesame"), play(link, "expert", "Strong", "sesame")
        return await asyncio.wait_for(asyncio.gather(host(), *bots), 120)

    ending, *orders = asyncio.run(everyone())
    assert orders == [ending["finishing_order"]] * 2
    (tmp_path / "game.jsonl").write_text(ending["record"])
    sides = json.loads(ludo("analyse", tmp_path / "game.jsonl", "--judge", "net@1", "--json"))["sides"]
    assert {side["agent"] for side in sides} == {"bot:Own", "bot:Strong", "easy"}
    with pytest.raises(SystemExit, match="not this table's password"):
        asyncio.run(play(link, "expert", "Late", "wrong"))
