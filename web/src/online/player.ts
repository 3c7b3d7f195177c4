// The person at this browser: the secret key by which the server knows them, and the name that they last gave.

import { notify } from "../board/dom.js";
import { peek, restore, store } from "../board/storage.js";

const PLAYER = "ludo-rl.online.player";
const NAME = "ludo-rl.online.name";
/** What the server takes, and a header can carry. */
const WHOLE_KEY = /^[!-~][ -~]{14,126}[!-~]$/;

export function storedText(value: unknown): string {
  if (typeof value !== "string") throw new Error("it holds no text");
  return value;
}

/** The key in use, and then any that a private link has displaced. None is ever thrown away. */
export function keys(): string[] {
  const stored = restore(PLAYER, "player", ({ keys }) => (keys as unknown[]).map(storedText));
  if (stored?.length) return stored;
  const made = [history.state?.key ?? newKey()];
  keepKeys(made);
  return made;
}

export function ownKey(): string {
  return keys()[0];
}

export function useKey(key: string): void {
  const others = isRemembered() ? keys().filter((other) => other !== key) : [];
  keepKeys([key, ...others]);
}

/** Without storage the key lives in the tab's history, which a reload keeps. */
function keepKeys(all: string[]): void {
  if (!store(PLAYER, { keys: all })) history.replaceState({ ...history.state, key: all[0] }, "");
}

export function isRemembered(): boolean {
  return peek(PLAYER) !== null;
}

function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function recallName(): string {
  return restore(NAME, "name", ({ name }) => storedText(name)) ?? "";
}

export function keepName(name: string): void {
  store(NAME, { name });
}

/** `address` with the key in its fragment, which a browser sends to no server. */
export function privateLink(address: string, key = ownKey()): string {
  return `${address}#${new URLSearchParams({ key, name: recallName() })}`;
}

/** Takes up the key of a private link, and clears it from the address bar. Returns whether there was one. */
export function followPrivateLink(): boolean {
  // Pasting such a link where its page is open changes only the fragment.
  window.onhashchange = (): void => location.reload();
  const link = new URLSearchParams(location.hash.slice(1));
  const key = link.get("key");
  if (key === null) return false;
  history.replaceState(history.state, "", location.pathname);
  if (!WHOLE_KEY.test(key)) {
    notify("That private link is not whole. Copy all of it, and open it again.");
    return false;
  }
  const name = link.get("name");
  const hasPlayedAsAnother = isRemembered() && ownKey() !== key && recallName() !== "";
  if (hasPlayedAsAnother)
    notify(`You now play as ${name || "that link's player"}. Under "Your key" you can switch back.`);
  useKey(key);
  if (name) keepName(name);
  return true;
}

/** Opens another of the server's pages as the same player. */
export function goTo(path: string): void {
  location.assign(isRemembered() ? path : privateLink(path));
}

/** Without storage, a link must carry the key. It is added at the click, so that copying the link gives nothing away. */
export function carryKeyAcrossLinks(): void {
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    if (isRemembered() || link === null || link.pathname.startsWith("/static/")) return;
    event.preventDefault();
    goTo(link.pathname);
  });
}
