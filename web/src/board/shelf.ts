// Where evaluator files are kept. They are too large for localStorage, so this is IndexedDB.

function opened(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("ludo-rl", 1);
    opening.onupgradeneeded = (): unknown => opening.result.createObjectStore("evaluators");
    opening.onsuccess = (): void => resolve(opening.result);
    opening.onerror = (): void => reject(opening.error);
  });
}

/** It waits for the whole transaction, since a full disk shows only after the request has succeeded. */
export async function onShelf<T>(act: (shelf: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const database = await opened();
  return await new Promise<T>((resolve, reject) => {
    const transaction = database.transaction("evaluators", "readwrite");
    const request = act(transaction.objectStore("evaluators"));
    transaction.oncomplete = (): void => resolve(request.result);
    transaction.onabort = (): void => reject(transaction.error);
  }).finally(() => database.close());
}
