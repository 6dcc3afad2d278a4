import { type Edit, same, type Word } from "../words/word";

/**
 * Redo edits on words that may have changed since. Nobody's work is dropped: where both sides
 * changed one word, both versions stay, and a change outranks a deletion.
 */
export function merge(
  words: ReadonlyMap<string, Word | null>,
  edits: readonly Edit[],
): { edits: Edit[]; clashes: number } {
  const redone: Edit[] = [];
  let clashes = 0;
  for (const { id, before, after } of edits) {
    const theirs = words.get(id) ?? null;
    if (same(theirs, after)) continue;
    if (same(theirs, before)) {
      redone.push({ id, before, after });
      continue;
    }
    clashes += 1;
    // Ours keeps the id, as it may be selected and half typed.
    if (after) redone.push({ id, before: theirs, after });
    if (after && theirs) redone.push({ id: crypto.randomUUID(), before: null, after: theirs });
  }
  return { edits: redone, clashes };
}
