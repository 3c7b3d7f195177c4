import asyncio
import json
import os
import re
import runpy
import subprocess
import sys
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


def open_table(site, **wanted):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return site + json.load(direct.open(f"{site}/tables", json.dumps(wanted).encode()))["link"]


def test_the_example_seats_any_agent_and_the_game_is_an_ordinary_record(site, root, ludo, tmp_path):
    play = runpy.run_path(root / "python/examples/online_bot.py")["play"]
    key = "the key of the host"
    link = open_table(site, key=key, rules="mobile", seats=["bot", "bot", "easy"], password="sesame")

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
        bots = play(link, own, "Own", "a" * 16, "sesame"), play(link, "expert", "Strong", "b" * 16, "sesame")
        return await asyncio.wait_for(asyncio.gather(host(), *bots), 120)

    ending, *orders = asyncio.run(everyone())
    assert orders[0] == orders[1] and len(orders[0]) == len(ending["finishing_order"])
    (tmp_path / "game.jsonl").write_text(ending["record"])
    sides = json.loads(ludo("analyse", tmp_path / "game.jsonl", "--judge", "net@1", "--json"))["sides"]
    assert {side["agent"] for side in sides} == {"bot:Own", "bot:Strong", "easy"}
    with pytest.raises(ValueError, match="not this table's password"):
        asyncio.run(play(link, "expert", "Late", "c" * 16, "wrong"))


def test_the_example_names_a_mistake_at_once_and_gets_its_seat_back(site, root):
    def run(*words):
        command = [sys.executable, root / "python/examples/online_bot.py", *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    key = "0123456789abcdef"
    link = open_table(site, key=key, rules={"pieces": 2}, seats=["bot", "easy"])
    mistaken = run(link, "exprt", "--name", "Mine", "--key", key)
    assert f"--key {key}" in mistaken.stdout and "expert" in mistaken.stderr
    for failed in [mistaken, run(link, "expert", "--name", "Other"), run(link.removeprefix(site), "expert")]:
        assert failed.returncode == 1 and re.fullmatch(r"error: .*\n", failed.stderr), failed.stderr
    assert re.search(r"(Mine|easy) has won", run(f"{link}/", "expert", "--key", key).stdout)
