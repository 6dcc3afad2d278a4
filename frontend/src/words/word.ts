export type Point = readonly [x: number, y: number];
export type Outline = readonly Point[];
export type Legibility = "legible" | "illegible" | "non_latin" | "untranscribed";

export type Word = Readonly<{
  /** Photo pixels, clockwise from the word's own top-left: the first edge is the reading direction. */
  points: Outline;
  text: string;
  legibility: Legibility;
  vertical: boolean;
  /** Its outline or its text came from a machine. */
  suggested?: boolean;
  /** It is only on offer: nobody has accepted it, so it is never saved. */
  pending?: boolean;
}>;

/** A null `before` draws a word; a null `after` deletes it. */
export type Edit = Readonly<{ id: string; before: Word | null; after: Word | null }>;

/** As the API has it, with flat points. */
export type WireWord = Omit<Word, "points"> & { points: number[] };
export type WireWords = readonly { id: string; word: WireWord }[];

export function toWire({ pending: _, ...word }: Word): WireWord {
  return { ...word, points: word.points.flat() };
}

export function pairs(flat: readonly number[]): Point[] {
  return Array.from({ length: flat.length / 2 }, (_, n) => [
    flat[2 * n] ?? 0,
    flat[2 * n + 1] ?? 0,
  ]);
}

export function fromWire(word: WireWord): Word {
  return { ...word, points: pairs(word.points) };
}

export function wordsOf(words: WireWords): Map<string, Word> {
  return new Map(words.map(({ id, word }) => [id, fromWire(word)]));
}

export function withText(word: Word, typed: string): Word {
  const text = typed.trim();
  return { ...word, text, legibility: text ? "legible" : "untranscribed" };
}

/** Marking a word that is already so marked takes the mark off. */
export function withMark(word: Word, mark: "illegible" | "non_latin"): Word {
  const off = word.legibility === mark && !word.pending;
  return { ...word, text: "", legibility: off ? "untranscribed" : mark };
}

export function same(a: Word | null, b: Word | null): boolean {
  const spelt = (w: Word | null) =>
    JSON.stringify(w && [w.points, w.text, w.legibility, w.vertical, !w.pending]);
  return a === b || spelt(a) === spelt(b);
}

/** One edit per word, with the effect of them all. */
export function squash(edits: readonly Edit[]): Edit[] {
  const net = new Map<string, Edit>();
  for (const edit of edits)
    net.set(edit.id, { ...edit, before: (net.get(edit.id) ?? edit).before });
  return [...net.values()].filter(({ before, after }) => !same(before, after));
}

export function caption(word: Pick<Word, "text" | "legibility">): string {
  const { text: legible } = word;
  return { legible, illegible: "illegible", non_latin: "non-Latin", untranscribed: "no text yet" }[
    word.legibility
  ];
}
