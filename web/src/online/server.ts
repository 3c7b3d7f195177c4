// Asking the server over plain HTTP.

import type { Player } from "./protocol.js";

const PATIENCE_MS = 15_000;
const THIS_MACHINE = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

export interface OwnTable {
  link: string;
  rules: string;
  seats: (Player | null)[];
  started: boolean;
}

/** The server's answer. Whatever goes wrong is thrown in a player's words. */
export async function ask<T>(path: string, options: { key?: string; body?: object } = {}): Promise<T> {
  const { key, body } = options;
  const request: RequestInit = {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: key ? { Authorization: `Bearer ${key}` } : {},
    // Back would otherwise show the answer from before.
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MS),
  };
  const response = await fetch(path, request).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (answer === undefined)
    throw new Error("the server does not answer; check that it is running, and your connection");
  if (!response?.ok) throw new Error(answer.message);
  return answer;
}

let site: Promise<string | null> | undefined;

/** This site as another device reaches it; `null` if none can. */
export function siteForOthers(): Promise<string | null> {
  if (!THIS_MACHINE.test(location.hostname)) return Promise.resolve(location.origin);
  site ??= ask<{ site: string | null }>("/site.json").then(
    (answer) => answer.site,
    () => null,
  );
  return site;
}
