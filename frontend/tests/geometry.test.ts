import { expect, test } from "vitest";
import outlines from "../../tests/fixtures/outlines.json";
import { View } from "../src/canvas/view";
import { chords } from "../src/keys";
import { clockwise, isSound, rectangle, turned } from "../src/words/geometry";
import { pairs } from "../src/words/word";

test.each(outlines)("soundness is as on the server: $name", ({ points, sound }) => {
  expect(isSound(pairs(points))).toBe(sound);
});

test("an outline begun along the bottom still reads left to right", () => {
  expect(clockwise(pairs([0, 9, 30, 9, 30, 0, 0, 0]))).toEqual(rectangle([0, 0], [30, 9]));
});

test("turning a curved word skips the corners along its curve", () => {
  const arch = pairs([0, 20, 50, 5, 100, 20, 95, 40, 50, 25, 5, 40]);
  expect(turned(arch)[0]).toEqual([100, 20]);
  expect(turned(turned(turned(turned(arch))))).toEqual(arch);
});

test("zooming holds the point under the cursor, however the view is turned", () => {
  const view = Object.assign(new View(), {
    size: [400, 300],
    width: 800,
    height: 600,
  });
  view.fit();
  view.turnTo(1);
  const held = view.toPhoto([123, 456]);
  view.zoom(3, [123, 456]);
  expect(view.toScreen(held).map(Math.round)).toEqual([123, 456]);
});

test.each([
  [{ key: "z", code: "KeyY", ctrlKey: true }, "Ctrl+Z"],
  [{ key: "я", code: "KeyZ", metaKey: true }, "Ctrl+Z"],
  [{ key: "?", code: "Minus", shiftKey: true }, "?"],
  [{ key: "ि", code: "KeyF" }, "F"],
  [{ key: ";", code: "KeyQ" }, "Q"],
  [{ key: "&", code: "Digit1" }, "1"],
  [{ key: "1", code: "Digit1", shiftKey: true }, "1"],
  [{ key: "?", code: "KeyW", ctrlKey: true, altKey: true }, "?"],
  [{ key: "Tab", code: "Tab", shiftKey: true }, "Shift+Tab"],
])("a shortcut is the same on any layout: %o", (event, name) => {
  expect(chords(event as KeyboardEvent)).toContain(name);
});
