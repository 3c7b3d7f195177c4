// The cards about oneself: the tables at which one sits, and the private link to one's key.

import { byId, html } from "../board/dom.js";
import { capitalised } from "../board/game.js";
import { listed, playerName } from "./names.js";
import { isRemembered, keys, ownKey, privateLink, useKey } from "./player.js";
import { ask, type OwnTable, siteForOthers } from "./server.js";

interface Own {
  tag: string;
  tables: OwnTable[];
}

/** A text that cannot be edited, and a button that copies it. */
export function copyable(text: string, attributes: Record<string, string>): HTMLElement[] {
  const field = html("input", { type: "text", readonly: "", value: text, ...attributes });
  const button = html("button", { type: "button" }, "Copy");
  button.onclick = (): void => {
    field.select();
    // Unlike the clipboard's own interface, it also works over plain http.
    if (document.execCommand("copy")) button.textContent = "Copied";
  };
  return [field, button];
}

export async function showOwnTables(): Promise<void> {
  // The page's own job says so if the server is down.
  const own = await ask<Own>("/player.json", { key: ownKey() }).catch(() => undefined);
  const line = ({ link, rules, seats, started }: OwnTable): HTMLElement => {
    const company = listed(seats.map((seat) => (seat ? playerName(seat) : "an open seat")));
    const way = html("a", { href: link }, started ? "Back to the game" : "Back to the table");
    return html(
      "li",
      {},
      html("span", {}, html("bdi", {}, company), html("small", {}, `${capitalised(rules)} rules`)),
      way,
    );
  };
  byId("own-tables").replaceChildren(...(own?.tables.map(line) ?? []));
  byId("own-tables-card").hidden = !own?.tables.length;
}

/** Fills the card when it is opened, so that the key is on no screen by chance. `path` is where its link leads. */
export function bindKeyCard(path: string, keyHere = ownKey): void {
  const card = byId<HTMLDetailsElement>("key-card");
  card.ontoggle = async (): Promise<void> => {
    byId("key").replaceChildren(...(card.open ? await keyCard(path, keyHere()) : []));
  };
}

async function keyCard(path: string, key: string): Promise<HTMLElement[]> {
  const link = privateLink(`${(await siteForOthers()) ?? location.origin}${path}`, key);
  const field = copyable(link, { id: "private-link", "aria-label": "Your private link" });
  const warning = "Open this link on another device to play there, in the same seats. Whoever has it can play as you.";
  const unkept = "This browser stores nothing, so this link is your only way back once the tab is closed.";
  return [
    html(
      "small",
      {},
      `Your seats and results belong to a secret key, not to your name. Its tag is ${await tagOf(key)}.`,
    ),
    html("div", { class: "controls" }, ...field),
    html("small", {}, isRemembered() ? warning : `${warning} ${unkept}`),
    ...(await Promise.all(keys().slice(1).map(switchButton))),
  ];
}

async function tagOf(key: string): Promise<string> {
  return ask<Own>("/player.json", { key }).then(
    ({ tag }) => `#${tag}`,
    () => "unknown while the server is down",
  );
}

async function switchButton(key: string): Promise<HTMLElement> {
  const button = html("button", { type: "button" }, `Switch to ${await tagOf(key)}`);
  button.onclick = (): void => {
    useKey(key);
    location.reload();
  };
  return button;
}
