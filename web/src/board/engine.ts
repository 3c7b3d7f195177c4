// Starting the engine on the page.

import { Ludo } from "../index.js";
import { byId, messageOf, notify } from "./dom.js";
import { downloadEngine } from "./download.js";
import { capitalised } from "./game.js";

/** The engine, after as many tries as the person asks for. */
export async function startEngine(): Promise<Ludo> {
  for (;;) {
    try {
      return await Ludo.load(await downloadEngine());
    } catch (error) {
      document.body.dataset.waiting = "stuck";
      byId("status").textContent = "Not loaded";
      await new Promise<void>((run) => notify(`${capitalised(messageOf(error))}.`, { label: "Retry", run }));
    }
  }
}
