/** What the server does too. The same fixtures pin its side. */
import { expect, test } from "vitest";
import crops from "../../tests/fixtures/crops.json";
import rules from "../../tests/fixtures/rules.json";
import { straighten } from "../src/words/crop";
import { breaches } from "../src/words/rules";
import { Store } from "../src/words/store";
import { fromWire, pairs, type WireWord } from "../src/words/word";

const [width, height] = [60, 40];
const data = Uint8ClampedArray.from({ length: width * height * 4 }, (_, at) => {
  const [x, y] = [Math.floor(at / 4) % width, Math.floor(at / 4 / width)];
  return [x * 4 + y, x * y, y * 6, 255][at % 4] % 256;
});

test.each(crops)("the live crop is the one that training cuts: $name", ({ points, size, rgb }) => {
  const crop = straighten({ width, height, data }, pairs(points));
  const theirs = Buffer.from(rgb, "hex");
  const ours = crop.data.filter((_, at) => at % 4 < 3);
  expect([crop.width, crop.height]).toEqual(size);
  // Both cut off the fraction, so a whole value may come out one less.
  expect(Math.max(...theirs.map((value, at) => Math.abs(value - ours[at])))).toBeLessThanOrEqual(1);
});

test.each(rules)("the rules are as on the server: $name", ({ words, breaches: expected }) => {
  const store = new Store(new Map(words.map((word, n) => [String(n), fromWire(word as WireWord)])));
  expect(words.map((_, n) => breaches(store, String(n)))).toEqual(expected);
});
