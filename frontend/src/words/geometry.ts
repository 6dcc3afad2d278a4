import type { Outline, Point } from "./word";

export type Box = Readonly<{ left: number; top: number; right: number; bottom: number }>;

/** Corner n, counting round and round. */
export function corner(points: Outline, n: number): Point {
  return points.at(n % points.length) ?? [0, 0];
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/** This share of the way from a to b. */
export function between(a: Point, b: Point, share = 0.5): Point {
  return [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];
}

/** Radians, clockwise on screen from level. */
export function heading(from: Point, to: Point): number {
  return Math.atan2(to[1] - from[1], to[0] - from[0]);
}

export function stepped([x, y]: Point, angle: number, length: number): Point {
  return [x + length * Math.cos(angle), y + length * Math.sin(angle)];
}

export function rotated([x, y]: Point, angle: number): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x * cos - y * sin, x * sin + y * cos];
}

export function shifted(points: Outline, dx: number, dy: number): Outline {
  return points.map(([x, y]) => rounded([x + dx, y + dy]));
}

/** To the two decimals that the server keeps. */
export function rounded([x, y]: Point): Point {
  return [Math.round(x * 100) / 100, Math.round(y * 100) / 100];
}

export function bounds(points: Outline): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

export function centre(points: Outline): Point {
  const { left, top, right, bottom } = bounds(points);
  return between([left, top], [right, bottom]);
}

export function rectangle(a: Point, b: Point): Point[] {
  const { left, top, right, bottom } = bounds([a, b]);
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** Positive where a, b, c turn clockwise on screen. */
function turn(a: Point, b: Point, c: Point): number {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/** The angle by which the way from a through b to c turns; positive if clockwise. */
export function bend(a: Point, b: Point, c: Point): number {
  return Math.atan2(turn(a, b, c), (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]));
}

/** Positive for a clockwise outline. */
export function area(points: Outline): number {
  return points.reduce((sum, p, n) => sum + turn([0, 0], p, corner(points, n + 1)), 0) / 2;
}

/** An outline begun along the word's bottom is reversed, which keeps its reading direction. */
export function clockwise(points: Outline): Outline {
  return area(points) < 0 ? points.toReversed() : points;
}

export function contains(points: Outline, [x, y]: Point): boolean {
  let inside = false;
  let [x1, y1] = corner(points, -1);
  for (const [x2, y2] of points) {
    if (y1 <= y !== y2 <= y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1)) inside = !inside;
    [x1, y1] = [x2, y2];
  }
  return inside;
}

export function distanceToEdge(a: Point, b: Point, p: Point): number {
  const along = (p[0] - a[0]) * (b[0] - a[0]) + (p[1] - a[1]) * (b[1] - a[1]);
  return distance(p, between(a, b, Math.min(Math.max(along / (distance(a, b) ** 2 || 1), 0), 1)));
}

/** The area that two outlines share, as judged on a grid of points. */
export function sharedArea(a: Outline, b: Outline): number {
  const [one, other, cells] = [bounds(a), bounds(b), 32];
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const width = (Math.min(one.right, other.right) - left) / cells;
  const height = (Math.min(one.bottom, other.bottom) - top) / cells;
  if (width <= 0 || height <= 0) return 0;
  let count = 0;
  for (let n = 0; n < cells * cells; n++) {
    const at: Point = [
      left + ((n % cells) + 0.5) * width,
      top + (Math.floor(n / cells) + 0.5) * height,
    ];
    if (contains(a, at) && contains(b, at)) count += 1;
  }
  return count * width * height;
}

function liesOn(a: Point, b: Point, p: Point): boolean {
  return turn(a, b, p) === 0 && (a[0] - p[0]) * (b[0] - p[0]) + (a[1] - p[1]) * (b[1] - p[1]) <= 0;
}

/** It has area, and neither crosses nor touches itself. tests/fixtures/outlines.json pins this. */
export function isSound(outline: Outline): boolean {
  const points = outline.filter((p, n) => distance(p, corner(outline, n + 1)) > 0);
  if (points.length < 3) return false;
  return points.every((a, i) => {
    const b = corner(points, i + 1);
    return points.every((c, j) => {
      if (j === i || j === (i + 1) % points.length) return true;
      const d = corner(points, j + 1);
      const crosses = turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;
      return !crosses && !liesOn(a, b, c);
    });
  });
}

/** Start at the next sharp corner, which turns the reading direction. */
export function turned(points: Outline): Outline {
  const isSharp = (n: number) =>
    bend(corner(points, n - 1), corner(points, n), corner(points, n + 1)) > Math.PI / 3;
  const sharp = points.length > 4 ? points.findIndex((_, n) => n > 0 && isSharp(n)) : 1;
  return points.map((_, n) => corner(points, n + Math.max(sharp, 1)));
}
