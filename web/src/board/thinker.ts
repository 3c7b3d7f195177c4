// The page's side of the worker.

import { showProgress } from "./dom.js";
import type { Jobs } from "./worker.js";

const START_SECONDS = 10;

/** It has the event "judge" whenever the worker has got a network. */
export const arrivals = new EventTarget();

let running: Promise<Worker> | undefined;

/** A worker that fails to start is forgotten, so that the next job starts another. */
function worker(): Promise<Worker> {
  running ??= new Promise((resolve, reject) => {
    const started = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    const fail = (): void => {
      clearTimeout(timer);
      started.terminate();
      running = undefined;
      reject(new Error("the script that thinks for the computers, worker.js, could not be loaded"));
    };
    const timer = setTimeout(fail, 1000 * START_SECONDS);
    started.onerror = fail;
    started.onmessage = (): void => {
      clearTimeout(timer);
      started.onerror = null;
      started.onmessage = ({ data }): unknown =>
        data === "judge" ? arrivals.dispatchEvent(new Event(data)) : showProgress(data);
      resolve(started);
    };
  });
  return running;
}

export async function think<Job extends keyof Jobs>(
  job: Job,
  ...parameters: Parameters<Jobs[Job]>
): Promise<Awaited<ReturnType<Jobs[Job]>>> {
  const { port1, port2 } = new MessageChannel();
  (await worker()).postMessage({ job, parameters }, [port2]);
  return await new Promise<Awaited<ReturnType<Jobs[Job]>>>((resolve, reject) => {
    port1.onmessage = ({ data }): void => {
      port1.close();
      if ("error" in data) reject(new Error(data.error));
      else resolve(data.result);
    };
  });
}
