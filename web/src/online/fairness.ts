// Checking, once a game has ended, that its dice were fixed beforehand.
//
// Browsers lend their own hashes only to pages that came over https, so the build bundles a library into this module.

import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Game as Played } from "../index.js";
import type { Pledge } from "./visit.js";

const FACES = 6;

export interface Finding {
  /** `false` if the server broke its word, and `undefined` if this page saw too little to tell. */
  isFair: boolean | undefined;
  words: string;
}

function draw(secret: string, label: string, count: number): number {
  const digest = hmac(sha256, utf8ToBytes(secret), utf8ToBytes(label));
  return digest.reduce((rest, byte) => (rest * 256 + byte) % count, 0);
}

/** `played` is the game as this page was told it, roll by roll. */
export function checkDice(played: Played, { secretHash, firstRoll, rollsKnown }: Pledge, secret: string): Finding {
  const unfair = (cause: string): Finding => ({ isFair: false, words: `The dice FAILED the check: ${cause}.` });
  if (bytesToHex(sha256(utf8ToBytes(secret))) !== secretHash) {
    return unfair("the secret is not the one whose hash the server gave");
  }
  if (firstRoll === 0 && played.positions[0].turn !== draw(secret, "starter", played.agents.length)) {
    return unfair("the secret gives another starter");
  }
  const isWrong = (roll: number, number: number): boolean =>
    // A bonus takes the place of the roll that has its number.
    number >= firstRoll && !played.positions[number].bonus && roll !== 1 + draw(secret, `roll ${number}`, FACES);
  const wrong = played.rolls.findIndex(isWrong);
  if (wrong >= 0) return unfair(`roll ${wrong + 1} is not the one that the secret gives`);

  const firstProved = Math.max(firstRoll, rollsKnown);
  if (firstProved === 0) return { isFair: true, words: "Dice checked: every roll was fixed before the game." };
  if (firstProved >= played.rolls.length) {
    return {
      isFair: undefined,
      words: "This page got the dice's hash after the last roll, so it cannot vouch for them.",
    };
  }
  const words = `Dice checked from roll ${firstProved + 1}, when this page got their hash: each was fixed by then.`;
  return { isFair: true, words };
}
