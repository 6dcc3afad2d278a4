import { beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../src/api";
import { type Batch, Outbox, type Unsaved } from "../src/editor/outbox";
import { Store } from "../src/words/store";
import { toWire, type Word } from "../src/words/word";
import { word } from "./words";

beforeEach(() => {
  vi.useFakeTimers();
});

/** The server's rules for batches, with a network that can drop a request or its answer. */
class Server {
  words = new Map<string, Word>();
  revision = 0;
  seen = new Map<string, number>();
  drops: () => "request" | "answer" | null = () => null;

  async save({ id, base, edits }: Batch): Promise<number> {
    const dropped = this.drops();
    if (dropped !== "request" && !this.seen.has(id)) {
      if (base !== this.revision) throw new ApiError(409, "stale_revision", "");
      for (const { id, after } of edits) after ? this.words.set(id, after) : this.words.delete(id);
      this.seen.set(id, ++this.revision);
    }
    if (dropped) throw new ApiError(0, "offline", "");
    return this.seen.get(id) as number;
  }

  get texts(): string[] {
    return [...this.words.values()].map(({ text }) => text).sort();
  }

  open() {
    const tab = { store: new Store(this.words), shelved: null as Unsaved | null, clashes: 0 };
    const outbox = new Outbox(tab.store, this.revision, {
      save: (batch) => this.save(batch),
      load: async () => {
        const words = [...this.words].map(([id, word]) => ({ id, word: toWire(word) }));
        return { revision: this.revision, words };
      },
      shelve: async (unsaved) => {
        tab.shelved = structuredClone(unsaved);
      },
      status: () => {},
      merged: (clashes) => {
        tab.clashes += clashes;
      },
    });
    return Object.assign(tab, { outbox });
  }
}

test("two tabs that change one word both keep their version", async () => {
  const server = new Server();
  server.words.set("a", word("old")).set("b", word("old"));
  const [one, two] = [server.open(), server.open()];
  one.store.change([["a", word("one")]]);
  one.store.change([["b", word("changed")]]);
  two.store.change([["a", word("two")]]);
  two.store.change([["b", null]]);
  await one.outbox.flush();
  await two.outbox.flush();
  expect([server.texts, two.clashes]).toEqual([["changed", "one", "two"], 2]);
});

test("drawing a word and undoing it sends nothing", async () => {
  const server = new Server();
  const tab = server.open();
  tab.store.change([["a", word("a")]]);
  tab.store.undo();
  await tab.outbox.flush();
  expect([server.revision, tab.shelved]).toEqual([0, null]);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])(
  "no edit is lost or doubled by drops and crashes (seed %i)",
  async (seed) => {
    let state = seed;
    const below = (n: number) => {
      state = (state * 48271) % 2147483647;
      return state % n;
    };
    const server = new Server();
    const meant = new Map<string, string>();
    let tab = server.open();
    server.drops = () => (["request", "answer", null] as const)[below(3)];
    for (let step = 0; step < 150; step++) {
      const id = `word${below(6)}`;
      const text = below(5) ? `text${step}` : null;
      tab.store.change([[id, text ? word(text) : null]]);
      text ? meant.set(id, text) : meant.delete(id);
      if (!below(3)) await tab.outbox.flush().catch(() => {});
      if (!below(8)) {
        const left = tab.shelved;
        tab = server.open();
        if (left) await tab.outbox.adopt(left);
      }
    }
    server.drops = () => null;
    await tab.outbox.flush();
    expect([server.texts, tab.shelved]).toEqual([[...meant.values()].sort(), null]);
  },
);

test("a suggestion is saved only while it is accepted", async () => {
  const server = new Server();
  const tab = server.open();
  tab.store.offer(new Map([["a", word("offered")]]));
  tab.store.select("a");
  const saved = [];
  for (const act of [() => {}, () => tab.store.edit((same) => same), () => tab.store.undo()]) {
    act();
    await tab.outbox.flush();
    saved.push(server.texts);
  }
  expect([saved, tab.store.get("a")?.pending]).toEqual([[[], ["offered"], []], true]);
});
