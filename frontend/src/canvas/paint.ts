/** Draw outlines, whose points here are all on the screen. */
import { between, corner, distance, heading } from "../words/geometry";
import type { Outline, Point } from "../words/word";
import type { Look } from "./look";

type Pen = CanvasRenderingContext2D;
export type Shape = Readonly<{ points: Outline; caption: string; look: Look }>;

const STYLES: Record<Look, { colour: string; dash: number[]; width: number }> = {
  legible: { colour: "#2ee6a8", dash: [], width: 1.5 },
  unreadable: { colour: "#d7dde6", dash: [5, 4], width: 1.5 },
  unfinished: { colour: "#ffc233", dash: [2, 3], width: 2 },
  commented: { colour: "#ff6b9d", dash: [], width: 3 },
  offered: { colour: "#c9a7ff", dash: [9, 3, 2, 3], width: 1.5 },
  ghost: { colour: "#fff", dash: [1, 4], width: 2 },
};
const SIGNS: Partial<Record<Look, string>> = { commented: "! ", unfinished: "? ", offered: "+ " };
const ACTIVE = "#57c2ff";
const SHADOW = "rgb(8 12 20 / 0.7)";
/** With more words than this in view, they get hairlines: the rest would be slow and unreadable. */
const CROWD = 300;

function trace(pen: Pen, points: Outline, closed = true): void {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  if (closed) pen.closePath();
}

/** Over a dark halo, so that it shows on any photo. */
function stroke(pen: Pen, colour: string, width: number, dash: number[] = []): void {
  pen.lineJoin = "round";
  pen.setLineDash([]);
  Object.assign(pen, { strokeStyle: SHADOW, lineWidth: width + 1.5 }).stroke();
  pen.setLineDash(dash);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
  pen.setLineDash([]);
}

/** Draw with the origin at the first corner and x along the first edge. */
function alongFirstEdge(pen: Pen, points: Outline, draw: (length: number) => void): void {
  const [from, to] = [corner(points, 0), corner(points, 1)];
  pen.save();
  pen.translate(...from);
  pen.rotate(heading(from, to));
  draw(distance(from, to));
  pen.restore();
}

function arrow(pen: Pen, points: Outline, colour: string, largest: number): void {
  alongFirstEdge(pen, points, (length) => {
    const size = Math.min(largest, length / 4);
    const tip = Math.max(length * 0.75, length - 3 * size) + size / 2;
    trace(pen, [
      [tip, 0],
      [tip - size * 1.6, size],
      [tip - size * 1.6, -size],
    ]);
    stroke(pen, colour, 0.5);
    pen.fillStyle = colour;
    pen.fill();
  });
}

/** Above the word, and turned with it: a wrong direction shows as upside-down text. */
function label(pen: Pen, shape: Shape, size: number, room = Number.POSITIVE_INFINITY): void {
  const text = (SIGNS[shape.look] ?? "") + shape.caption;
  pen.font = `600 ${size}px "IBM Plex Sans Variable", system-ui, sans-serif`;
  const width = pen.measureText(text).width + 8;
  if (width > room) return;
  alongFirstEdge(pen, shape.points, () => {
    pen.fillStyle = "rgb(8 12 20 / 0.82)";
    pen.fillRect(0, -size - 9, width, size + 5);
    pen.fillStyle = shape.look === "legible" ? "#fff" : STYLES[shape.look].colour;
    pen.fillText(text, 4, -8);
  });
}

export function paintWords(pen: Pen, shapes: readonly Shape[], labels: boolean): void {
  const crowded = shapes.length > CROWD;
  for (const { points, look } of shapes) {
    const { colour, width, dash } = STYLES[look];
    trace(pen, points);
    if (crowded && look !== "commented" && look !== "unfinished") {
      pen.strokeStyle = colour;
      pen.lineWidth = 1 / devicePixelRatio;
      pen.stroke();
    } else {
      stroke(pen, colour, width, dash);
      arrow(pen, points, colour, 4.5);
    }
  }
  if (!labels || crowded) return;
  for (const shape of shapes) {
    const reach = Math.max(...shape.points.map((p) => distance(p, corner(shape.points, 0))));
    if (shape.look !== "unreadable") label(pen, shape, 12, reach * 1.3);
  }
}

function dot(pen: Pen, [x, y]: Point, radius: number, colour: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  stroke(pen, colour, 0.5);
  pen.fillStyle = colour;
  pen.fill();
}

/** Where a new corner can be pulled out, by the edge that it would split. Short edges have none. */
export function edgeHandles(points: Outline): (Point | null)[] {
  return points.map((from, n) => {
    const to = corner(points, n + 1);
    return distance(from, to) > 44 ? between(from, to) : null;
  });
}

/** Without `detail` it is one of several. */
export function paintSelected(
  pen: Pen,
  shape: Shape,
  detail: { handles: boolean; corner: number | null } | null,
): void {
  trace(pen, shape.points);
  stroke(pen, ACTIVE, detail ? 2.5 : 3.5, STYLES[shape.look].dash);
  if (!detail) return;
  arrow(pen, shape.points, ACTIVE, 7);
  label(pen, shape, 15);
  if (!detail.handles) return;
  for (const point of edgeHandles(shape.points)) if (point) dot(pen, point, 2.5, ACTIVE);
  for (const [n, point] of shape.points.entries()) {
    if (n === detail.corner) dot(pen, point, 8, ACTIVE);
    dot(pen, point, n ? 4 : 5.5, "#fff");
  }
}

/** An outline that is not one of the words or, with one point, a pin. */
export function paintMark(pen: Pen, shape: Shape): void {
  const [x, y] = corner(shape.points, -1);
  if (shape.points.length === 1) {
    pen.beginPath();
    pen.arc(x, y, 11, 0, 2 * Math.PI);
    stroke(pen, STYLES.commented.colour, 3);
  } else {
    trace(pen, shape.points);
    stroke(pen, STYLES.ghost.colour, STYLES.ghost.width, STYLES.ghost.dash);
    arrow(pen, shape.points, STYLES.ghost.colour, 4.5);
  }
  // Below, as the word that it is compared with has its text above.
  const below = y + (shape.points.length === 1 ? 38 : 24);
  if (shape.caption)
    label(
      pen,
      {
        ...shape,
        points: [
          [x, below],
          [x + 1, below],
        ],
      },
      12,
    );
}

export function paintDraft(pen: Pen, clicks: Outline, outline: Outline | null): void {
  if (outline) {
    trace(pen, outline);
    stroke(pen, ACTIVE, 2);
    arrow(pen, outline, ACTIVE, 7);
  }
  trace(pen, clicks, false);
  stroke(pen, ACTIVE, outline ? 1 : 2, outline ? [3, 3] : []);
  for (const [n, point] of clicks.entries()) dot(pen, point, n ? 3 : 6, "#fff");
}
