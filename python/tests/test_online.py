import asyncio
import json
import os
import re
import runpy
import sqlite3
import subprocess
import sys
import time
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


@pytest.mark.parametrize("rules", ["mobile", "master"])
def test_the_example_seats_any_agent_and_the_game_is_an_ordinary_record(rules, site, root, ludo, tmp_path):
    play = runpy.run_path(root / "python/examples/online_bot.py")["play"]
    key = "the key of the host"
    link = open_table(site, key=key, rules=rules, seats=["bot", "bot", "easy"], password="sesame")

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


def run_example(example, home, *words):
    command = [sys.executable, example, *words]
    environment = os.environ | {"HOME": str(home)}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, env=environment)


def test_the_example_names_a_mistake_at_once_and_gets_its_seat_back(site, root, tmp_path):
    def run(*words):
        return run_example(root / "python/examples/online_bot.py", tmp_path, *words)

    link = open_table(site, key="0123456789abcdef", rules={"pieces": 2}, seats=["bot", "easy"])
    mistaken = run(link, "exprt", "--name", "Mine")
    assert "Seated as Mine" in mistaken.stdout and "expert" in mistaken.stderr
    for failed in [mistaken, run(link, "expert", "--name", "Other"), run(link.removeprefix(site), "expert")]:
        assert failed.returncode == 1 and re.fullmatch(r"error: .*\n", failed.stderr), failed.stderr
    # Whoever opened the table never comes, so the bot becomes its host.
    assert re.search(r"(Mine|easy) has won", run(f"{link}/", "expert", "--name", "Mine").stdout)
    assert (tmp_path / ".ludo-rl-bot-secret").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("rules", ["classic", "german"])
def test_the_example_for_protocol_1_finishes_a_game(site, root, tmp_path, rules):
    key = "0123456789abcdef"
    link = open_table(site, key=key, rules=rules, seats=["bot", "easy"])
    played = run_example(root / "python/tests/fixtures/online-bot-v1.py.txt", tmp_path, link, "net@1", "--key", key)
    assert re.search(r"(Bot|easy) has won", played.stdout), played.stderr


def test_the_example_answers_while_it_thinks_and_outlasts_a_full_disk_and_its_clock(site, root, tmp_path):
    play = runpy.run_path(root / "python/examples/online_bot.py")["play"]
    key = "the key of the host"
    link = open_table(site, key=key, rules={"pieces_out": 4}, seats=["bot", "easy"], move_seconds=3, pace_ms=20)
    database = sqlite3.connect(tmp_path / "ludo.sqlite", isolation_level=None, check_same_thread=False)
    calls = []
    ticks = []

    def think(observations, masks):
        calls.append(len(ticks))
        if len(calls) == 3:
            time.sleep(3.3)
            assert len(ticks) > calls[-1]
        elif len(calls) == 6:
            database.execute("CREATE TRIGGER full BEFORE INSERT ON moves BEGIN SELECT raise(FAIL, 'full'); END")
        elif len(calls) == 7:
            database.execute("DROP TRIGGER full")
        return masks.argmax(axis=1)

    async def play_and_tick():
        game = asyncio.create_task(asyncio.wait_for(play(link, ludo_rl.Policy(think), "Slow", key), 120))
        while not game.done():
            ticks.append(await asyncio.sleep(0.05))
        return game.result()

    assert asyncio.run(play_and_tick()) and len(calls) > 10
