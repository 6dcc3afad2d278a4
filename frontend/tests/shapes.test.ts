import { expect, test } from "vitest";
import { sketch } from "../src/editor/sketch";
import { area, bounds, distance, isSound, rectangle } from "../src/words/geometry";
import { merge, split } from "../src/words/pieces";
import { type Point, pairs, type Word } from "../src/words/word";
import { word } from "./words";

const onArc = (radius: number, degrees: number): Point => [
  radius * Math.sin((degrees * Math.PI) / 180),
  -radius * Math.cos((degrees * Math.PI) / 180),
];

test("three clicks make a rotated rectangle, wherever along the bottom the third is", () => {
  for (const third of [
    [34, 38],
    [14, 23],
  ]) {
    expect(sketch(pairs([0, 0, 40, 30, ...third]))?.outline).toEqual(
      pairs([0, 0, 40, 30, 34, 38, -6, 8]),
    );
  }
});

test("clicks along the bottom and then up read the same way", () => {
  expect(sketch(pairs([0, 10, 30, 10, 30, 0]))?.outline).toEqual(rectangle([0, 0], [30, 10]));
});

test.each([
  [[0, 0, 50, 5, 48, 25, 2, 15]],
  [[0, 0, 50, 0, 70, 20, 20, 20]],
  [[0, 0, 12, 0, 12, 40, 0, 40]],
])("four clicks close a quadrilateral: %j", (flat) => {
  expect(sketch(pairs(flat))).toEqual({ outline: pairs(flat), byHeight: false, closed: true });
});

test("three clicks on an arc and a height follow the arc", () => {
  const outline =
    sketch([onArc(100, -50), onArc(100, 0), onArc(100, 50), onArc(80, 50)])?.outline ?? [];
  const radii = outline.map((point) => distance(point, [0, 0]));
  expect(radii).toHaveLength(10);
  for (const [n, radius] of radii.entries())
    expect(Math.abs(radius - (n < 5 ? 100 : 80))).toBeLessThan(1);
});

test("a curve's own bottom closes when it is back at the start", () => {
  const clicks = [-40, 0, 40]
    .map((d) => onArc(100, d))
    .concat([40, 0, -40].map((d) => onArc(80, d)));
  expect([2, 3, 5, 6].map((n) => sketch(clicks.slice(0, n))?.closed)).toEqual([
    undefined,
    undefined,
    false,
    true,
  ]);
});

test("a line splits at its spaces, and its pieces merge back", () => {
  const line = word("aaa  bbbbbb", 0, 0, 100);
  const pieces = split(line);
  expect(
    pieces.map(({ text, points }) => [text, bounds(points).left, bounds(points).right]),
  ).toEqual([
    ["aaa", 0, 30],
    ["bbbbbb", 40, 100],
  ]);
  expect(merge([pieces[1], pieces[0]])).toEqual({ ...line, text: "aaabbbbbb" });
});

test("a curved line splits and merges along its curve", () => {
  const degrees = [-60, -30, 0, 30, 60];
  const points = [
    ...degrees.map((d) => onArc(100, d)),
    ...degrees.toReversed().map((d) => onArc(80, d)),
  ];
  const pieces = split({ ...word("aaaa bbbb"), points }) as [Word, Word];
  const whole = merge(pieces);
  expect([...pieces, whole].map((one) => isSound(one.points))).toEqual([true, true, true]);
  expect([whole.text, area(whole.points) / area(points)]).toEqual([
    "aaaabbbb",
    expect.closeTo(1, 0.7),
  ]);
});

test("stacked letters split from the top down", () => {
  const stacked = { ...word("aa bb"), vertical: true, points: rectangle([0, 0], [10, 90]) };
  expect(split(stacked).map(({ points }) => points)).toEqual([
    rectangle([0, 0], [10, 40]),
    rectangle([0, 50], [10, 90]),
  ]);
});
