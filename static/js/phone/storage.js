// IndexedDB. Every record is keyed by its owner first, so one person never sees another's.

const STORES = ["people", "sites", "drafts", "queue", "files", "sheets"];
let connection;

function connect() {
  connection ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("inspector", 1);
    opening.onupgradeneeded = () => STORES.forEach((name) => opening.result.createObjectStore(name));
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      opening.result.onversionchange = () => opening.result.close();
      resolve(opening.result);
    };
  });
  return connection;
}

async function attempt(mode, work) {
  const transaction = (await connect()).transaction(STORES, mode, { durability: "strict" });
  return new Promise((resolve, reject) => {
    transaction.onabort = () => reject(transaction.error ?? new Error("aborted"));
    try {
      const request = work((name) => transaction.objectStore(name));
      // Not the request's success: nothing is saved until the transaction completes.
      transaction.oncomplete = () => resolve(request?.result);
    } catch (error) {
      reject(error);
      transaction.abort();
    }
  });
}

// Phones close the database behind a page's back, so a failure earns one fresh connection.
export async function transact(mode, work) {
  try {
    return await attempt(mode, work);
  } catch {
    connection = undefined;
  }
  return attempt(mode, work).catch((error) => {
    connection = undefined;
    const full = error?.name === "QuotaExceededError";
    throw new Error(full ? "This phone's storage is full." : "This phone's storage cannot be used.");
  });
}

export const ownedBy = (owner) => IDBKeyRange.bound([owner], [owner, []]);
export const lookUp = (name, owner, id) => transact("readonly", (of) => of(name).get([owner, id]));
export const listAll = (name, owner) => transact("readonly", (of) => of(name).getAll(ownedBy(owner)));

export async function listIds(name, owner) {
  return (await transact("readonly", (of) => of(name).getAllKeys(ownedBy(owner)))).map(([, id]) => id);
}

export function store(name, owner, id, value) {
  return transact("readwrite", (of) => of(name).put(value, [owner, id]));
}

export function drop(name, owner, ids) {
  return transact("readwrite", (of) => ids.forEach((id) => of(name).delete([owner, id])));
}

// Reads and writes in one transaction, and never brings back a record that has been dropped.
export function amend(name, owner, id, change) {
  return transact("readwrite", (of) => {
    const reading = of(name).get([owner, id]);
    reading.onsuccess = () => reading.result && of(name).put(change(reading.result), [owner, id]);
  });
}
