import { breaches } from "../words/rules";
import type { Store } from "../words/store";
import type { Outline } from "../words/word";

/** How a word is shown. Each look differs in more than its colour. */
export type Look = "legible" | "unreadable" | "unfinished" | "commented" | "offered" | "ghost";

/** What is said about the words, by an auditor or a machine, and which of them matter now. */
export interface Notes {
  on(id: string): string;
  /** Drawn beside the words: earlier or right outlines and, with one point, pins. */
  marks(): readonly { points: Outline; caption: string }[];
  /** The words to list and step through, if not all of them in reading order. */
  arrange?(ids: readonly string[]): readonly string[];
}

export function lookOf(store: Store, notes: Notes, id: string): Look {
  const word = store.get(id);
  if (word?.pending) return "offered";
  if (notes.on(id)) return "commented";
  if (breaches(store, id).length) return "unfinished";
  return word?.legibility === "legible" ? "legible" : "unreadable";
}
