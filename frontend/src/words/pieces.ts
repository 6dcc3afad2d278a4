/** Split a line into words, and merge pieces into one. */
import {
  bounds,
  centre,
  corner,
  distanceToEdge,
  isSound,
  rectangle,
  rotated,
  rounded,
} from "./geometry";
import { along, depthOf, headingOf, joined, shares, sides } from "./ribbon";
import { type Outline, type Word, withText } from "./word";

/** Roughly as a sans-serif sets it, in widths of a usual letter. */
function widthOf(text: string): number {
  const width = (c: string) => (/[\s.,:;'!|Iijl]/.test(c) ? 0.5 : /[MWmw@]/.test(c) ? 1.4 : 1);
  return [...text].reduce((sum, c) => sum + width(c) * (/\p{Lu}/u.test(c) ? 1.2 : 1), 0);
}

function part(chain: Outline, from: number, to: number): Outline {
  const inner = shares(chain).map((share) => share > from + 0.02 && share < to - 0.02);
  return [along(chain, from), ...chain.filter((_, n) => inner[n]), along(chain, to)];
}

/** A word for each run of characters, each with its share of the outline. */
export function split(line: Word): Word[] {
  const whole = widthOf(line.text);
  // Stacked letters run down the outline, not along it.
  const turn = (points: Outline, by: number) => points.map((_, n) => corner(points, n + by));
  const stacked = line.vertical && line.points.length === 4 && isTall(line.points);
  const [top, bottom] = sides(stacked ? turn(line.points, 1) : line.points);
  return [...line.text.matchAll(/\S+/g)].map(({ 0: text, index }) => {
    const from = widthOf(line.text.slice(0, index)) / whole;
    const to = from + widthOf(text) / whole;
    const points = joined([part(top, from, to), part(bottom, from, to)]).map(rounded);
    return { ...line, text, points: stacked ? turn(points, -1) : points };
  });
}

function isTall(points: Outline): boolean {
  const { left, top, right, bottom } = bounds(
    points.map((p) => rotated(p, -headingOf(sides(points)))),
  );
  return bottom - top > right - left;
}

/** In the order in which they read. The result is a quadrilateral unless the pieces curve. */
export function merge(pieces: readonly [Word, ...Word[]]): Word {
  const angle = headingOf(sides(pieces[0].points));
  const level = (word: Word) => word.points.map((point) => rotated(point, -angle));
  const spread = bounds(pieces.map((word) => centre(level(word))));
  const axis =
    spread.bottom - spread.top > spread.right - spread.left && pieces[0].vertical ? 1 : 0;
  const ordered = pieces.toSorted((a, b) => centre(level(a))[axis] - centre(level(b))[axis]);
  const ribbons = ordered.map((word) => sides(word.points));
  const slack = 0.25 * depthOf(sides(pieces[0].points));
  const [top, bottom] = [ribbons.flatMap(([top]) => top), ribbons.flatMap(([, bottom]) => bottom)];
  const { left, top: above, right, bottom: below } = bounds(ordered.flatMap(level));
  const box = rectangle([left, above], [right, below]).map((point) => rotated(point, angle));
  const deepest = Math.max(...ribbons.map(depthOf));
  const curved = joined([simplified(top, slack), simplified(bottom, slack)]);
  const fitsBox = axis === 1 || below - above <= 1.2 * deepest || !isSound(curved);
  const word = { ...pieces[0], points: (fitsBox ? box : curved).map(rounded) };
  const unread = ordered.find((piece) => piece.legibility !== "legible");
  if (unread)
    return {
      ...word,
      text: "",
      legibility: ordered.every((p) => p.legibility === unread.legibility)
        ? unread.legibility
        : "untranscribed",
    };
  return withText(word, ordered.map((piece) => piece.text).join(""));
}

/** Without the points that lie within `slack` of the line between those that stay. */
function simplified(chain: Outline, slack: number): Outline {
  const [first, last] = [corner(chain, 0), corner(chain, -1)];
  const off = chain.map((point) => distanceToEdge(first, last, point));
  const worst = off.indexOf(Math.max(...off));
  if ((off[worst] ?? 0) <= slack) return [first, last];
  return [
    ...simplified(chain.slice(0, worst + 1), slack),
    ...simplified(chain.slice(worst), slack).slice(1),
  ];
}
