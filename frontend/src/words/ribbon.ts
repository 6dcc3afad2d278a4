/** A word as a top and a bottom, as textocr/crops.py sees it. */
import { bend, between, corner, distance, heading } from "./geometry";
import type { Outline, Point } from "./word";

export type Sides = readonly [top: Outline, bottom: Outline];

/** Both in reading order. The word ends at the squarest edge that leaves them most alike. */
export function sides(outline: Outline): Sides {
  let points = [...outline];
  if (points.length > 4) {
    points = points.filter((p, n) => n === 0 || distance(p, corner(outline, n - 1)) > 0);
    if (points.length > 4 && distance(corner(points, 0), corner(points, -1)) === 0) points.pop();
  }
  while (points.length < 4) points.push(corner(points, -1));
  const run = distances(points);
  const whole = run.at(-1) ?? 0;
  const offSquare = (n: number) =>
    Math.abs(bend(corner(points, n - 1), corner(points, n), corner(points, n + 1)) - Math.PI / 2);
  const costs = points.slice(3).map((_, n) => {
    const imbalance = Math.abs((run[n + 1] ?? 0) - (whole - (run[n + 2] ?? 0)));
    return offSquare(n + 1) + offSquare(n + 2) + (2 * imbalance) / Math.max(whole, 1);
  });
  const end = costs.indexOf(Math.min(...costs)) + 2;
  return [points.slice(0, end), points.slice(end).reverse()];
}

export function joined([top, bottom]: Sides): Outline {
  return [...top, ...bottom.toReversed()];
}

function distances(chain: Outline): number[] {
  let run = 0;
  return chain.map((point, n) => {
    run += n && distance(corner(chain, n - 1), point);
    return run;
  });
}

export function lengthOf(chain: Outline): number {
  return distances(chain).at(-1) ?? 0;
}

/** How far along the chain each of its points lies, from 0 to 1. */
export function shares(chain: Outline): number[] {
  const whole = lengthOf(chain) || 1;
  return distances(chain).map((run) => run / whole);
}

export function along(chain: Outline, share: number): Point {
  const stops = shares(chain);
  const next = stops.findIndex((stop) => stop > share);
  if (next < 1) return corner(chain, next);
  const [from = 0, to = 1] = stops.slice(next - 1);
  return between(corner(chain, next - 1), corner(chain, next), (share - from) / (to - from));
}

export function depthOf([top, bottom]: Sides): number {
  const gaps = Array.from({ length: 9 }, (_, n) =>
    distance(along(top, n / 8), along(bottom, n / 8)),
  );
  return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
}

/** The direction in which the word reads, from its start to its end. */
export function headingOf([top, bottom]: Sides): number {
  const middle = (n: number) => between(corner(top, n), corner(bottom, n));
  return heading(middle(0), middle(-1));
}
