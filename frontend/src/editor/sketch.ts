/**
 * What clicks mean. They run along a word's top until the way turns sharply. That click gives the
 * height, which is all that a slanted or curved word needs; any more follow its bottom.
 */
import {
  bend,
  between,
  clockwise,
  corner,
  distance,
  distanceToEdge,
  heading,
  isSound,
  rounded,
  stepped,
} from "../words/geometry";
import { joined } from "../words/ribbon";
import type { Outline, Point } from "../words/word";

const SHARP = (65 * Math.PI) / 180;

export type Sketch = Readonly<{
  outline: Outline;
  /** It is made of the top and a height, not of the clicks themselves. */
  byHeight: boolean;
  /** The bottom has come back to the start. */
  closed: boolean;
}>;

function bendAt(chain: Outline, n: number): number {
  return n > 0 && n < chain.length - 1
    ? bend(corner(chain, n - 1), corner(chain, n), corner(chain, n + 1))
    : 0;
}

/** Null while they are only a line. `free` clicks are all corners, however they turn. */
export function sketch(clicks: Outline, free = false): Sketch | null {
  const [first, last] = [corner(clicks, 0), corner(clicks, -1)];
  const asClicked = (closed: boolean) => ({ outline: clockwise(clicks), byHeight: false, closed });
  if (free && clicks.length > 3) return asClicked(false);
  const tops = clicks.findIndex((_, n) => Math.abs(bendAt(clicks, n)) > SHARP) + 1;
  if (!tops) return null;
  const isHome = distance(last, first) < distance(last, corner(clicks, tops - 1));
  // A strongly sheared quadrilateral turns sharply only at its third corner.
  if (clicks.length === 4 && (tops === 2 || isHome)) return asClicked(true);
  if (clicks.length > tops + 1) return asClicked(clicks.length === 2 * tops && isHome);
  const outline = ribbon(clicks.slice(0, tops), last, Math.sign(bendAt(clicks, tops - 1)));
  return outline && { outline, byHeight: true, closed: false };
}

function ribbon(clicked: Outline, below: Point, side: number): Outline | null {
  const [from, to] = [corner(clicked, -2), corner(clicked, -1)];
  const square = distance(to, below) * Math.abs(Math.sin(bend(from, to, below)));
  const top = smoothed(clicked, square);
  const gaps = top.slice(1).map((end, n) => distanceToEdge(corner(top, n), end, below));
  const height = clicked.length === 2 ? square : Math.min(...gaps);
  const bottom = top.map((point, n) => {
    // An end goes on turning as the curve does.
    const inner = Math.min(Math.max(n, 1), top.length - 2);
    const half = bendAt(top, inner) / 2;
    const way = n
      ? heading(corner(top, n - 1), point) + half
      : heading(point, corner(top, 1)) - half;
    return stepped(point, way + (side * Math.PI) / 2, height);
  });
  const outline = clockwise(joined([top, bottom]).map(rounded));
  return isSound(outline) ? outline : null;
}

/** With a point on the arc between two clicks, where a straight edge would cut the letters. */
function smoothed(chain: Outline, height: number): Outline {
  return chain.flatMap((to, n) => {
    if (n === 0) return [to];
    const from = corner(chain, n - 1);
    const arcs = [n - 1, n]
      .filter((at) => at > 0 && at < chain.length - 1)
      .map((at) => {
        const both =
          distance(corner(chain, at - 1), corner(chain, at)) +
          distance(corner(chain, at), corner(chain, at + 1));
        return (2 * bendAt(chain, at) * distance(from, to)) / both;
      });
    const arc = arcs.reduce((sum, angle) => sum + angle / arcs.length, 0);
    const bulge = (distance(from, to) / 2) * Math.tan(arc / 4);
    if (Math.abs(bulge) < 0.08 * height) return [to];
    return [stepped(between(from, to), heading(from, to) - Math.PI / 2, bulge), to];
  });
}
