/** The crop that training cuts. tests/fixtures/crops.json pins this to textocr/crops.py. */
import { between } from "./geometry";
import { along, depthOf, lengthOf, shares, sides } from "./ribbon";
import type { Outline } from "./word";

export type Pixels = Readonly<{
  width: number;
  height: number;
  data: Uint8ClampedArray<ArrayBuffer>;
}>;

const LONGEST_SIDE = 4096;

/** As Python rounds: a half goes to the even number. */
function round(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** The word at its own size, level, from left to right. What lies outside `from` is black. */
export function straighten(from: Pixels, outline: Outline): Pixels {
  const [top, bottom] = sides(outline);
  const [length, depth] = [(lengthOf(top) + lengthOf(bottom)) / 2, depthOf([top, bottom])];
  const scale = LONGEST_SIDE / Math.max(length, depth, LONGEST_SIDE);
  const [width, height] = [Math.max(round(length * scale), 1), Math.max(round(depth * scale), 1)];
  const bends = [0, 1, ...shares(top), ...shares(bottom)].map((share) => round(share * width));
  const cuts = [...new Set(bends)].sort((a, b) => a - b);

  const data = new Uint8ClampedArray(width * height * 4);
  for (const [n, right] of cuts.slice(1).entries()) {
    const left = cuts[n] ?? 0;
    const ends = (side: Outline) =>
      [along(side, left / width), along(side, right / width)] as const;
    const [upper, lower] = [ends(top), ends(bottom)];
    for (let column = left; column < right; column++) {
      const share = (column - left + 0.5) / (right - left);
      const [[x0, y0], [x1, y1]] = [between(...upper, share), between(...lower, share)];
      for (let row = 0; row < height; row++) {
        const down = (row + 0.5) / height;
        sample(
          from,
          x0 + (x1 - x0) * down,
          y0 + (y1 - y0) * down,
          data,
          4 * (row * width + column),
        );
      }
    }
  }
  return { width, height, data };
}

function sample(from: Pixels, x: number, y: number, out: Uint8ClampedArray, at: number): void {
  const { width, height, data } = from;
  out[at + 3] = 255;
  if (x < 0 || y < 0 || x >= width || y >= height) return;
  const [column, row] = [Math.floor(x - 0.5), Math.floor(y - 0.5)];
  const [across, down] = [x - 0.5 - column, y - 0.5 - row];
  const [left, right] = [4 * Math.max(column, 0), 4 * Math.min(column + 1, width - 1)];
  const [upper, lower] = [4 * width * Math.max(row, 0), 4 * width * Math.min(row + 1, height - 1)];
  for (let band = 0; band < 3; band++) {
    const [a, b] = [data[upper + left + band] ?? 0, data[upper + right + band] ?? 0];
    const [c, d] = [data[lower + left + band] ?? 0, data[lower + right + band] ?? 0];
    const [above, below] = [a + (b - a) * across, c + (d - c) * across];
    out[at + band] = Math.floor(above + (below - above) * down);
  }
}
