// Checking, once a game has ended, that its dice were fixed before it began.

import type { Ludo, Game as Played } from "../index.js";
import type { Ending } from "./protocol.js";

/** What the check found, in words. `promised` is the hash that the server gave at the start. */
export async function checkDice(ludo: Ludo, played: Played, promised: string, { seed, salt }: Ending): Promise<string> {
  const start = ludo.start(played.agents.length, seed, played.rules);
  const areSeeds = played.rolls.every((roll, number) => roll === ludo.roll(seed, number));
  if (!areSeeds || start.turn !== played.positions[0].turn) return `The rolls were NOT those of the seed ${seed}.`;
  // Browsers hash only for pages that came over https, or from this machine.
  if (!isSecureContext) return `The rolls were those of the seed ${seed}. Its hash is that of "${seed}:${salt}".`;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`${seed}:${salt}`));
  const hash = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (hash !== promised) return `The seed ${seed} does NOT match the hash given at the start.`;
  return `The seed was ${seed}. It gives every roll, and matches the hash given at the start.`;
}
