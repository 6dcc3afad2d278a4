import { rectangle } from "../src/words/geometry";
import { Store } from "../src/words/store";
import type { Word } from "../src/words/word";

export function word(text: string, left = 0, top = 0, width = 30): Word {
  const points = rectangle([left, top], [left + width, top + 10]);
  return { points, text, legibility: "legible", vertical: false };
}

/** Each word's id is its text. */
export function storeOf(...words: Word[]): Store {
  return new Store(new Map(words.map((one) => [one.text, one])));
}
