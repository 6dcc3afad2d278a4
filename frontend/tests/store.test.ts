import { expect, test } from "vitest";
import { readingOrder } from "../src/words/order";
import type { Store } from "../src/words/store";
import { pairs } from "../src/words/word";
import { storeOf, word } from "./words";

const texts = (store: Store) => store.entries.map(([, { text }]) => text).sort();

test("a change to several words undoes as one", () => {
  const store = storeOf(word("a"), word("b", 40), word("c", 80));
  store.select("a", "b");
  store.edit(() => null);
  store.undo();
  expect([texts(store), store.selection, store.at([45, 5])]).toEqual([
    ["a", "b", "c"],
    ["a", "b"],
    "b",
  ]);
  store.redo();
  expect([texts(store), store.selection, store.at([45, 5])]).toEqual([["c"], [], null]);
});

test("a run of typing is one step, until the word is left", () => {
  const store = storeOf(word("a"));
  store.select("a");
  for (const text of ["o", "op"]) store.change([["a", word(text)]], "typing");
  store.select();
  store.change([["a", word("open")]], "typing");
  store.undo();
  expect(texts(store)).toEqual(["op"]);
  store.undo();
  expect([texts(store), store.canUndo]).toEqual([["a"], false]);
});

test("a click picks the smallest word under it", () => {
  const store = storeOf(word("large", 0, 0, 500), word("small"));
  expect([store.at([5, 5]), store.at([400, 5]), store.at([900, 9])]).toEqual([
    "small",
    "large",
    null,
  ]);
});

test("a drawn word displaces the suggestions under it, until it is undone", () => {
  const store = storeOf(word("there", 100));
  store.offer(
    new Map([word("under"), word("beside", 40), word("taken", 101)].map((one) => [one.text, one])),
  );
  store.change([["mine", word("mine", 2)]]);
  expect(texts(store)).toEqual(["beside", "mine", "there"]);
  store.undo();
  expect(texts(store)).toEqual(["beside", "there", "under"]);
});

test("words are read along each line, however it slants, and the lines from the top", () => {
  const slanted = (text: string, n: number) => ({
    ...word(text),
    points: pairs(
      [0, 0, 30, -15, 34, -6, 4, 9].map((value, at) => value + (at % 2 ? 200 - 18 * n : 36 * n)),
    ),
  });
  const store = storeOf(
    slanted("6", 1),
    word("3", 300, -2),
    word("2", 36, 1),
    word("4", 0, 14),
    slanted("7", 2),
    word("1"),
    slanted("5", 0),
  );
  expect(readingOrder(store).join("")).toBe("1234567");
});
