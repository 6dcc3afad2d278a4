/** The paper's rules for a word. tests/fixtures/rules.json pins this to textocr/rules.py. */
import { area, bounds, isSound, sharedArea } from "./geometry";
import type { Store } from "./store";
import type { Outline, Word } from "./word";

export type Breach = keyof typeof ADVICE;

export const ADVICE = {
  unsound: "Its outline crosses itself or has no area.",
  untranscribed: "It has no text yet.",
  space: "It holds a space. Split it into words with Shift+Enter.",
  non_latin: "Only Latin words are typed. Mark it as non-Latin.",
  doubled: "Another outline covers the same word.",
};
/** The others are pointed out, and may be submitted all the same. */
export const BLOCKING: readonly Breach[] = ["unsound", "untranscribed"];

const DOUBLED = 0.7;
const FOREIGN = /(?![\p{Script=Latin}µʹʻʼℓ])\p{L}/u;

const soundness = new WeakMap<Outline, boolean>();

function doubledIn(store: Store): Set<string> {
  const doubled = new Set<string>();
  for (const [id, { points, pending }] of store.entries) {
    for (const otherId of pending ? [] : store.near(points)) {
      const other = store.get(otherId) as Word;
      if (otherId <= id || other.pending) continue;
      const least =
        (DOUBLED / (1 + DOUBLED)) * (Math.abs(area(points)) + Math.abs(area(other.points)));
      if (
        least > 0 &&
        sharedBox(points, other.points) >= least &&
        sharedArea(points, other.points) >= least
      ) {
        doubled.add(id).add(otherId);
      }
    }
  }
  return doubled;
}

function sharedBox(a: Outline, b: Outline): number {
  const [one, other] = [bounds(a), bounds(b)];
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  return width * (Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top));
}

export function breaches(store: Store, id: string): Breach[] {
  const word = store.get(id);
  if (!word || word.pending) return [];
  if (!soundness.has(word.points)) soundness.set(word.points, isSound(word.points));
  const found: Breach[] = [];
  if (!soundness.get(word.points)) found.push("unsound");
  if (word.legibility === "untranscribed") found.push("untranscribed");
  if (/\S\s+\S/.test(word.text)) found.push("space");
  if (FOREIGN.test(word.text)) found.push("non_latin");
  if (store.byShape(doubledIn).has(id)) found.push("doubled");
  return found;
}
