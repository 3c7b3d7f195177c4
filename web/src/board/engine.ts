// Starting the engine on the page.

import { Ludo } from "../index.js";
import { byId, messageOf, notify, showProgress } from "./dom.js";
import { download, downloadEngine } from "./download.js";
import { capitalised } from "./game.js";
import { ignoreSecondTaps } from "./taps.js";
import { Teller } from "./teller.js";

/** The rules, and the words for them. */
export interface Engine {
  ludo: Ludo;
  teller: Teller;
}

/** The engine, after as many tries as the person asks for. */
export async function startEngine(): Promise<Engine> {
  ignoreSecondTaps();
  for (;;) {
    try {
      const [ludo, teller] = await Promise.all([
        downloadEngine(showProgress).then(Ludo.load),
        download(new URL("words.wasm", import.meta.url), "the rules", showProgress).then(Teller.load),
      ]);
      return { ludo, teller };
    } catch (error) {
      document.body.dataset.waiting = "stuck";
      byId("status").textContent = "Not loaded";
      await new Promise<void>((run) => notify(`${capitalised(messageOf(error))}.`, { label: "Retry", run }));
    }
  }
}
