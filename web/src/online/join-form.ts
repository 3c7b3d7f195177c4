// The card that asks a newcomer for a name, and perhaps the password.

import { byId } from "../board/dom.js";
import { capitalised } from "../board/game.js";
import { keepName, recallName } from "./player.js";
import type { Refusal } from "./protocol.js";

const QUESTIONS = ["name_needed", "password_needed"];
const CORRECTIONS = ["bad_name", "wrong_password"];

export interface Introduction {
  name: string;
  password: string | null;
  role: string;
}

export function bindJoinForm(onJoin: (introduction: Introduction) => void): void {
  const name = byId<HTMLInputElement>("name");
  name.value = recallName();
  byId<HTMLFormElement>("join-form").onsubmit = (event): void => {
    event.preventDefault();
    const password = byId<HTMLInputElement>("password").value || null;
    if (password === null && !byId("password-field").hidden) {
      complain("Type the table's password. Whoever sent you the link has it.");
      return;
    }
    keepName(name.value);
    onJoin({ name: name.value, password, role: (event.submitter as HTMLButtonElement | null)?.value ?? "person" });
  };
}

function complain(text: string): void {
  byId("setup-error").textContent = text;
  byId("setup-error").hidden = text === "";
}

/** Shows the form, if something typed there can mend `refusal`. Returns whether it can. */
export function askToJoin({ code, message }: Refusal): boolean {
  if (![...QUESTIONS, ...CORRECTIONS].includes(code)) return false;
  if (code === "password_needed") byId("password-field").hidden = false;
  complain(CORRECTIONS.includes(code) ? `${capitalised(message)}.` : "");
  showJoinForm(true);
  byId(code === "wrong_password" ? "password" : "name").focus();
  return true;
}

export function showJoinForm(isShown: boolean): void {
  byId("join-form").hidden = !isShown;
  byId("table").hidden = isShown;
}
