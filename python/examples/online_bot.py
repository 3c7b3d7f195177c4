"""Seats any agent at an online table that has a seat for a remote bot.

pip install websockets
python python/examples/online_bot.py LINK runs/run-001 --name Mine
"""

import argparse
import asyncio
import json
import secrets
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

import ludo_rl


async def play(link: str, agent: ludo_rl.Agent, name: str, key: str, password: str | None = None) -> list[str]:
    """Returns the players in finishing order. `agent` may also be your own `Policy` or `ValueFunction`."""
    join = {"type": "join", "role": "bot", "name": name, "password": password, "key": key}
    address = link.replace("http", "ws", 1).rstrip("/") + "/socket"
    # The loop connects again whenever the connection is lost, and the key brings back the seat.
    async for socket in connect(address):
        try:
            async with socket:
                await socket.send(json.dumps(join))
                return await answer(socket, agent, key)
        except ConnectionClosed:
            continue
    raise AssertionError("connect tries for ever")


async def answer(socket: ClientConnection, agent: ludo_rl.Agent, key: str) -> list[str]:
    table: dict[str, Any] = {}
    while not table.get("ending"):
        event = json.loads(await socket.recv())
        if event.get("op") == "choose":
            position = event["position"]
            arrays = [position["pieces"]], position["turn"], position["sixes"]
            [piece] = ludo_rl.choose(agent, event["roll"], *arrays, rules=event["rules"], seed=event["seed"])
            await socket.send(json.dumps({"id": event["id"], "piece": int(piece)}))
        elif event["type"] == "error":
            raise ValueError(event["message"])
        elif event["type"] in ("company", "ending"):
            table[event["type"]] = event
        elif event["type"] == "snapshot":
            if not table:
                print(f"Seated as {event['you']}. If this program stops, --key {key} brings the seat back.", flush=True)
                check(agent, event)
            table |= event
        if is_ours_to_start(table):
            table["game"] = "asked for"
            await socket.send('{"type": "start"}')
    return [table["company"]["seats"][seat]["name"] for seat in table["ending"]["finishing_order"]]


def check(agent: ludo_rl.Agent, snapshot: dict[str, Any]) -> None:
    """Fails now, and not in the middle of the game, if the agent cannot play at this table."""
    yard = [-1] * snapshot["rules"]["pieces"]
    ludo_rl.choose(agent, 6, [[yard for _ in snapshot["company"]["seats"]]], rules=snapshot["rules"])


def is_ours_to_start(table: dict[str, Any]) -> bool:
    if not table or table["game"] is not None:
        return False
    return table["company"]["host"] == table["you"] and all(seat["name"] for seat in table["company"]["seats"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("link", help="the table's whole link, such as http://127.0.0.1:8080/tables/...")
    parser.add_argument("agent", help="a name such as expert, an evaluator's file or a run's folder")
    parser.add_argument("--name", default="Bot", help="what the table and the results call it")
    parser.add_argument("--password", help="the table's, if it has one")
    parser.add_argument(
        "--key", default=secrets.token_hex(16), help="an earlier try's, or the host's: it then starts the game too"
    )
    arguments = parser.parse_args()
    try:
        order = asyncio.run(play(arguments.link, arguments.agent, arguments.name, arguments.key, arguments.password))
    except (ValueError, WebSocketException) as error:
        raise SystemExit(f"error: {error}") from None
    print(f"The game is over, and {order[0]} has won.")


if __name__ == "__main__":
    main()
