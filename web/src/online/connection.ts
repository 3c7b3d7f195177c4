// The WebSocket to a table, which comes back by itself whenever it is lost.

import type { Refusal, TableEvent } from "./protocol.js";

/** The server sends something at least every 15 seconds. */
const LONGEST_SILENCE_MS = 40_000;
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

  constructor(
    private readonly address: string,
    private readonly listener: Listener,
  ) {
    addEventListener("offline", () => this.socket && this.retry());
  }

  join(joining: object = this.joining): void {
    this.close();
    this.joining = joining;
    const socket = new WebSocket(this.address);
    let isIn = false;
    this.socket = socket;
    this.expectMore();
    socket.onopen = (): void => this.send({ type: "join", ...joining });
    socket.onclose = (): void => this.retry();
    socket.onmessage = ({ data }): void => {
      const event: TableEvent = JSON.parse(data);
      this.expectMore();
      if (isIn || event.type !== "error") {
        isIn = true;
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
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  close(): void {
    clearTimeout(this.timer);
    if (this.socket) Object.assign(this.socket, { onclose: null, onmessage: null }).close();
    this.socket = undefined;
  }

  private expectMore(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry(), LONGEST_SILENCE_MS);
  }

  private retry(cause?: string): void {
    this.close();
    this.listener.onLost(cause);
    // At random, so that a restarted server does not meet all its clients at once.
    this.timer = setTimeout(() => this.join(), this.retryMs * (0.5 + Math.random()));
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
  }
}
