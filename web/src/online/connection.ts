// The WebSocket to a table, which comes back by itself whenever it is lost.

import type { Refusal, TableEvent } from "./protocol.js";

/** The server sends something at least every 15 seconds. */
const LONGEST_SILENCE_MS = 40_000;
/** It answers whatever is sent at once. */
const LONGEST_ANSWER_MS = 4000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
/** Trying again may mend these. */
const PASSING = ["too_fast", "server_full", "not_saved"];

export interface Listener {
  onEvent: (event: TableEvent) => void;
  onLost: (cause?: string) => void;
  /** The table will not have us like this. It tries no more until `join` is called again. */
  onTurnedAway: (refusal: Refusal) => void;
}

export class Connection {
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  private retryMs = FIRST_RETRY_MS;
  private joining = {};
  private isIn = false;

  constructor(
    private readonly address: string,
    private readonly listener: Listener,
  ) {
    addEventListener("offline", () => this.socket && this.retry());
    // A socket that died while the device slept looks open until something is sent.
    addEventListener("online", () => this.check());
    addEventListener("pageshow", () => this.check());
    document.addEventListener("visibilitychange", () => document.hidden || this.check());
  }

  get isOpen(): boolean {
    return this.isIn && this.socket?.readyState === WebSocket.OPEN;
  }

  /** Without `joining` it connects again as before, which does not show that the person is there. */
  join(joining: object = { ...this.joining, take_back: false }): void {
    this.close();
    this.joining = joining;
    const socket = new WebSocket(this.address);
    this.socket = socket;
    this.expectMore();
    socket.onopen = (): void => socket.send(JSON.stringify({ type: "join", ...joining }));
    socket.onclose = (): void => this.retry();
    socket.onmessage = ({ data }): void => {
      const event: TableEvent = JSON.parse(data);
      this.expectMore();
      if (this.isIn || event.type !== "error") {
        this.isIn = true;
        this.retryMs = FIRST_RETRY_MS;
        this.listener.onEvent(event);
      } else if (PASSING.includes(event.code)) {
        this.retry(event.message);
      } else {
        this.close();
        this.listener.onTurnedAway(event);
      }
    };
  }

  /** What cannot be sent now is dropped. The next snapshot shows what is still wanted. */
  send(message: object): void {
    if (!this.isOpen) return;
    this.socket?.send(JSON.stringify(message));
    this.expectMore(LONGEST_ANSWER_MS);
  }

  close(): void {
    clearTimeout(this.timer);
    if (this.socket) Object.assign(this.socket, { onclose: null, onmessage: null }).close();
    this.socket = undefined;
    this.timer = undefined;
    this.isIn = false;
  }

  private check(): void {
    const isBetweenTries = this.socket === undefined && this.timer !== undefined;
    if (isBetweenTries) this.join();
    else this.send({ type: "ping" });
  }

  private expectMore(within = LONGEST_SILENCE_MS): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry(), within);
  }

  private retry(cause?: string): void {
    this.close();
    this.listener.onLost(cause);
    // At random, so that a restarted server does not meet all its clients at once.
    this.timer = setTimeout(() => this.join(), this.retryMs * (0.5 + Math.random()));
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
  }
}
