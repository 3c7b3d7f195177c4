// The page's side of the worker.

import type { Jobs } from "./worker.js";

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });

export function think<Job extends keyof Jobs>(
  job: Job,
  ...parameters: Parameters<Jobs[Job]>
): Promise<Awaited<ReturnType<Jobs[Job]>>> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ job, parameters }, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }): void => {
      port1.close();
      if ("error" in data) reject(new Error(data.error));
      else resolve(data.result);
    };
  });
}
