"""Seats any agent at an online table that has a seat for a remote bot.

pip install websockets
python python/examples/online_bot.py LINK runs/run-001 --name Mine
"""

import argparse
import asyncio
import contextlib
import hmac
import json
import os
import secrets
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

import ludo_rl

SECRET_FILE = Path.home() / ".ludo-rl-bot-secret"
# Trying again may mend these refusals.
PASSING = ("not_saved", "too_fast", "server_full")
RETRY_SECONDS = 1


class Interrupted(Exception):
    """The server cannot serve us just now."""


async def play(link: str, agent: ludo_rl.Agent, name: str, key: str, password: str | None = None) -> list[str]:
    """Returns the players in finishing order. `agent` may also be your own `Policy` or `ValueFunction`."""
    join = {"type": "join", "role": "bot", "name": name, "password": password, "key": key}
    address = link.replace("http", "ws", 1).rstrip("/") + "/socket"
    # The loop connects again whenever the connection is lost, and the key brings back the seat.
    async for socket in connect(address):
        try:
            async with socket:
                await socket.send(json.dumps(join))
                return await answer(socket, agent)
        except (ConnectionClosed, Interrupted):
            await asyncio.sleep(RETRY_SECONDS)
    raise AssertionError("connect tries for ever")


async def answer(socket: ClientConnection, agent: ludo_rl.Agent) -> list[str]:
    table: dict[str, Any] = {}
    while not table.get("ending"):
        event = json.loads(await socket.recv())
        if event.get("op") == "choose":
            # In a thread, so that the connection answers the server's pings however long the agent thinks.
            piece = await asyncio.to_thread(choose, agent, event)
            await socket.send(json.dumps({"id": event["id"], "piece": piece}))
        elif event["type"] == "error" and event["code"] in PASSING:
            raise Interrupted
        elif event["type"] == "error" and event["code"] not in ("already_played", "not_now", "not_host"):
            # Those three only say that the table has moved on.
            raise ValueError(event["message"])
        elif event["type"] in ("company", "ending"):
            table[event["type"]] = event
        elif event["type"] == "snapshot":
            if not table:
                print(f"Seated as {event['you']}. If this stops, the same command brings the seat back.", flush=True)
                check(agent, event)
            table |= event
        if is_ours_to_start(table):
            # Until the next news of the company, which comes with a snapshot if the game has begun.
            table["company"]["host"] = None
            await socket.send('{"type": "start"}')
    return [table["company"]["seats"][seat]["name"] for seat in table["ending"]["finishing_order"]]


def choose(agent: ludo_rl.Agent, question: dict[str, Any]) -> int:
    position = ludo_rl.Position(**question["position"], rules=question["rules"])
    return int(ludo_rl.choose(agent, question["roll"], position, seed=question["seed"])[0])


def check(agent: ludo_rl.Agent, snapshot: dict[str, Any]) -> None:
    """Fails now, and not in the middle of the game, if the agent cannot play at this table."""
    rules = snapshot["rules"]
    out = rules.get("pieces_out", 0)
    side = [0] * out + [-1] * (rules["pieces"] - out)
    ludo_rl.choose(agent, 6, [[side for _ in snapshot["company"]["seats"]]], rules=rules)


def is_ours_to_start(table: dict[str, Any]) -> bool:
    if not table or table["game"] is not None:
        return False
    is_everyone_here = all(seat["connected"] for seat in table["company"]["seats"])
    return is_everyone_here and table["company"]["host"] == table["you"]


def usual_key(link: str, name: str) -> str:
    """The same at each run, so that a bot's results add up, and another for each server, so that none can use it."""
    if not SECRET_FILE.exists():
        # A temporary file is private. Linking it is atomic, and leaves the secret of a bot that was quicker.
        with tempfile.NamedTemporaryFile(dir=SECRET_FILE.parent) as file, contextlib.suppress(FileExistsError):
            file.write(secrets.token_hex(32).encode())
            file.flush()
            os.link(file.name, SECRET_FILE)
    return hmac.new(SECRET_FILE.read_bytes(), f"{urlsplit(link).netloc} {name}".encode(), "sha256").hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("link", help="the table's whole link, such as http://127.0.0.1:8080/tables/...")
    parser.add_argument("agent", help="a name such as expert, an evaluator's file or a run's folder")
    parser.add_argument("--name", default="Bot", help="what the table and the results call it")
    parser.add_argument("--password", help="the table's, if it has one")
    parser.add_argument("--key", help=f"who it is; by default one that follows from its name and {SECRET_FILE}")
    arguments = parser.parse_args()
    try:
        key = arguments.key or usual_key(arguments.link, arguments.name)
        order = asyncio.run(play(arguments.link, arguments.agent, arguments.name, key, arguments.password))
    except (OSError, ValueError, WebSocketException) as error:
        raise SystemExit(f"error: {error}") from None
    print(f"The game is over, and {order[0] if order else 'nobody'} has won.")


if __name__ == "__main__":
    main()
