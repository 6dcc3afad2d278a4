/** Unsaved edits, kept in IndexedDB so that they outlive the page. */
import { type IDBPDatabase, openDB } from "idb";
import type { Unsaved } from "./outbox";

const STORE = "unsaved";
/** This page's part of a key, and the name of a lock that it holds until it ends, however it ends. */
const OWNER = `${Date.now()}-${crypto.randomUUID()}`;

export type Shelved = Readonly<{ key: string; job: number; page: string; unsaved: Unsaved }>;

let database: IDBPDatabase | null = null;
let opening: Promise<IDBPDatabase> | null = null;

async function open(): Promise<IDBPDatabase> {
  opening ??= openDB("textocr", 1, { upgrade: (db) => db.createObjectStore(STORE) });
  database ??= await opening;
  return database;
}

/** What pages that have ended left unsent, oldest first. `page` narrows it to one job or review. */
export async function leftBehind(user: number, page = ""): Promise<Shelved[]> {
  const prefix = `${user}${page || "/"}`;
  const all: Shelved[] = await (await open()).getAll(
    STORE,
    IDBKeyRange.bound(prefix, `${prefix}~`),
  );
  const hasEnded = (key: string) =>
    // Not at once: after a reload the last page may hold its lock a moment longer.
    navigator.locks
      .request(key.split("/").at(-1) ?? "", { signal: AbortSignal.timeout(1000) }, () => true)
      .catch(() => false);
  const ended = await Promise.all(all.map(({ key }) => hasEnded(key)));
  return all.filter((_, n) => ended[n]);
}

export async function forget(key: string): Promise<void> {
  await (await open()).delete(STORE, key);
}

let holding = false;

export function openShelf(user: number, job: number, page: string) {
  if (!holding) void navigator.locks.request(OWNER, () => new Promise(() => {}));
  holding = true;
  const key = `${user}${page}${OWNER}`;

  return {
    async put(unsaved: Unsaved | null): Promise<void> {
      const transaction = (database ?? (await open())).transaction(STORE, "readwrite");
      void (unsaved
        ? transaction.store.put({ key, job, page, unsaved }, key)
        : transaction.store.delete(key));
      // Without this it would wait for one more turn of a page that may be about to close.
      transaction.commit();
      await transaction.done;
    },

    /** Hand over what closed pages left. Each is forgotten once `take` resolves. */
    async collect(take: (unsaved: Unsaved) => Promise<void>): Promise<void> {
      // One page at a time, or two could take the same edits.
      await navigator.locks.request(`${user}${page}`, async () => {
        for (const left of await leftBehind(user, page)) {
          await take(left.unsaved);
          await forget(left.key);
        }
      });
    },
  };
}
