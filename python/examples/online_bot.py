"""Seats any agent at an online table that has a seat for a remote bot.

pip install websockets
python python/examples/online_bot.py LINK runs/run-001 --name Mine
"""

import argparse
import asyncio
import json
import secrets

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

import ludo_rl


async def play(link: str, agent: ludo_rl.Agent, name: str, password: str | None = None) -> list[int]:
    """Returns the seats in finishing order. `agent` may also be your own `Policy` or `ValueFunction`."""
    join = {"type": "join", "role": "bot", "name": name, "password": password, "key": secrets.token_hex(16)}
    # The loop connects again whenever the connection is lost, and the key brings back the seat.
    async for socket in connect(link.replace("http", "ws", 1) + "/socket"):
        try:
            await socket.send(json.dumps(join))
            async for text in socket:
                event = json.loads(text)
                if event.get("op") == "choose":
                    position = event["position"]
                    arrays = [position["pieces"]], position["turn"], position["sixes"]
                    [piece] = ludo_rl.choose(agent, event["roll"], *arrays, rules=event["rules"], seed=event["seed"])
                    await socket.send(json.dumps({"id": event["id"], "piece": int(piece)}))
                elif event["type"] == "error":
                    raise SystemExit(f"error: {event['message']}")
                elif ending := event if event["type"] == "ending" else event.get("ending"):
                    return list(ending["finishing_order"])
        except ConnectionClosed:
            continue
    raise AssertionError("connect tries for ever")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("link", help="the table's link")
    parser.add_argument("agent", help="a name such as expert, an evaluator's file or a run's folder")
    parser.add_argument("--name", default="Bot", help="what the table and the results call it")
    parser.add_argument("--password", help="the table's, if it has one")
    arguments = parser.parse_args()
    order = asyncio.run(play(arguments.link, arguments.agent, arguments.name, arguments.password))
    print(f"The game is over, and seat {order[0]} has won.")


if __name__ == "__main__":
    main()
