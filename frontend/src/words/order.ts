/** Reading order: along each line, and the lines from the top down. */
import { between, corner, distance, heading, rotated, stepped } from "./geometry";
import type { Store } from "./store";
import type { Outline, Point } from "./word";

type Ends = Readonly<{ start: Point; end: Point; height: number; angle: number }>;

/** Quicker than `sides`, and as good for this: the far end is taken to be halfway round. */
function endsOf(points: Outline): Ends {
  const half = Math.ceil(points.length / 2);
  const [first, last] = [corner(points, 0), corner(points, -1)];
  return {
    start: between(first, last),
    end: between(corner(points, half - 1), corner(points, half)),
    height: Math.max(distance(first, last), 1),
    angle: heading(corner(points, half - 2), corner(points, half - 1)),
  };
}

export function readingOrder(store: Store): string[] {
  const ends = new Map(store.entries.map(([id, word]) => [id, endsOf(word.points)]));
  const links: { from: string; to: string; gap: number }[] = [];
  for (const [from, { end, height, angle }] of ends) {
    const reach = [
      stepped(end, angle + 2, height),
      stepped(end, angle - 2, height),
      stepped(end, angle, 2 * height),
    ];
    for (const to of store.near(reach)) {
      const { start, height: other } = ends.get(to) as Ends;
      const [ahead, aside] = rotated([start[0] - end[0], start[1] - end[1]], -angle);
      const follows =
        ahead > -height / 2 && ahead < 2 * height && Math.abs(aside) < Math.max(height, other) / 2;
      if (to !== from && follows) links.push({ from, to, gap: Math.hypot(ahead, 3 * aside) });
    }
  }
  const [next, followers] = [new Map<string, string>(), new Set<string>()];
  for (const { from, to } of links.sort((a, b) => a.gap - b.gap)) {
    if (next.has(from) || followers.has(to)) continue;
    next.set(from, to);
    followers.add(to);
  }

  // Lines that start at about one height form a row, which is read from the left.
  const heads = [...ends].filter(([id]) => !followers.has(id));
  let row = Number.NEGATIVE_INFINITY;
  const rows = heads
    .sort(([, a], [, b]) => a.start[1] - b.start[1])
    .map(([id, { start, height }]) => {
      if (start[1] - row > height / 2) row = start[1];
      return { id, row, left: start[0] };
    });
  const ordered = new Set<string>();
  // Words in a ring have no first, so they come last.
  for (const first of [
    ...rows.sort((a, b) => a.row - b.row || a.left - b.left).map(({ id }) => id),
    ...followers,
  ]) {
    for (let id: string | undefined = first; id && !ordered.has(id); id = next.get(id))
      ordered.add(id);
  }
  return [...ordered];
}
