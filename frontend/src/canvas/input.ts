/** Turn mouse, trackpad, pen and touch events into clicks, drags, pans and zooms. */
import { between, distance } from "../words/geometry";
import type { Point } from "../words/word";
import type { Stage } from "./stage";

/** What the main button does. Points are on the screen. */
export interface Tool {
  /** The button went down and up in one place. */
  click(at: Point, event: PointerEvent): void;
  /** A drag is starting at `from`. With no answer, it pans. */
  drag?(from: Point, event: PointerEvent): Drag | null;
  hover?(at: Point): void;
}
export type Drag = { move(to: Point): void; end(): void; cancel?(): void };

/** How far a press may slide and still be a click. A pen's tip slides more than a mouse. */
const SLOP: Record<string, number> = { mouse: 4, pen: 7, touch: 10 };

export function listen(stage: Stage): void {
  const { element } = stage;
  const fingers = new Map<number, Point>();
  let press: { from: Point; event: PointerEvent; pans: boolean; drag: Drag | null } | null = null;
  let spaceHeld = false;

  const place = (event: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const panning = (from: Point): Drag => {
    let last = from;
    const move = (to: Point) => {
      stage.adjust((view) => view.pan(to[0] - last[0], to[1] - last[1]));
      last = to;
    };
    return { move, end: () => {} };
  };
  /** Fingers only move the view, so that a hand may rest on the screen beside a pen. */
  const touch = (id: number, to: Point) => {
    const from = fingers.get(id) ?? to;
    const other = [...fingers].find(([finger]) => finger !== id)?.[1];
    const share = other ? 0.5 : 1;
    fingers.set(id, to);
    stage.adjust((view) => {
      view.pan((to[0] - from[0]) * share, (to[1] - from[1]) * share);
      if (other) view.zoom(distance(to, other) / (distance(from, other) || 1), between(to, other));
    });
  };

  element.addEventListener("pointerdown", (event) => {
    const isFinger = event.pointerType === "touch";
    if (isFinger && press && press.event.pointerType !== "touch") return;
    if (isFinger) fingers.set(event.pointerId, place(event));
    else fingers.clear();
    element.setPointerCapture(event.pointerId);
    // A drag leaves the keys in the text field, or the typing that follows would be shortcuts.
    if (!(document.activeElement instanceof HTMLInputElement)) element.focus();
    press?.drag?.cancel?.();
    press = {
      from: place(event),
      event,
      pans: event.button !== 0 || spaceHeld || fingers.size > 1,
      drag: null,
    };
  });
  element.addEventListener("pointermove", (event) => {
    const at = place(event);
    if (fingers.has(event.pointerId)) touch(event.pointerId, at);
    if (event.pointerType !== "touch") stage.pointer = at;
    if (!press) return stage.tool.hover?.(at);
    if (event.pointerId !== press.event.pointerId) return;
    if (distance(press.from, at) > (SLOP[event.pointerType] ?? 4)) {
      if (fingers.size) press.pans = true;
      else
        press.drag ??=
          (!press.pans && stage.tool.drag?.(press.from, press.event)) || panning(press.from);
    }
    press.drag?.move(at);
  });
  for (const name of ["pointerup", "pointercancel"] as const) {
    element.addEventListener(name, (event) => {
      fingers.delete(event.pointerId);
      if (event.pointerId !== press?.event.pointerId) return;
      const { drag, pans, from } = press;
      press = null;
      if (name === "pointercancel") drag?.cancel?.();
      else if (drag) drag.end();
      else if (!pans) stage.tool.click(from, event);
    });
  }
  element.addEventListener("pointerleave", () => {
    stage.pointer = null;
  });
  for (const name of ["mousedown", "contextmenu"]) {
    element.addEventListener(name, (event) => event.preventDefault());
  }

  // Only a trackpad scrolls both ways at once, and only a wheel starts with a whole notch.
  let [trackpad, scrolledAt] = [false, 0];
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const { deltaX, deltaY, deltaMode, ctrlKey, timeStamp } = event;
    if (deltaX && deltaY) trackpad = true;
    else if (deltaMode || (Math.abs(deltaY) >= 50 && timeStamp - scrolledAt > 300))
      trackpad = false;
    scrolledAt = timeStamp;
    if (!ctrlKey && (trackpad || deltaX)) return stage.adjust((view) => view.pan(-deltaX, -deltaY));
    // A trackpad's pinch comes as a wheel with Ctrl, in much smaller steps.
    const pixels = deltaY * (deltaMode ? 30 : 1) * (ctrlKey ? 5 : 1);
    const factor = Math.exp(-Math.max(-200, Math.min(200, pixels)) / 500);
    stage.adjust((view) => view.zoom(factor, place(event)));
  };
  element.addEventListener("wheel", onWheel, { passive: false });

  const holdSpace = (held: boolean) => {
    spaceHeld = held;
    element.classList.toggle("panning", held);
  };
  addEventListener("keydown", (event) => event.code === "Space" && holdSpace(true));
  addEventListener("keyup", (event) => event.code === "Space" && holdSpace(false));
  addEventListener("blur", () => holdSpace(false));
}
