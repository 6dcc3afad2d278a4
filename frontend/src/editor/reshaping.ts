import type { Drag } from "../canvas/input";
import { edgeHandles } from "../canvas/paint";
import type { Stage } from "../canvas/stage";
import { notify } from "../notice";
import {
  between,
  clockwise,
  contains,
  corner,
  distance,
  isSound,
  rounded,
  shifted,
} from "../words/geometry";
import type { Store } from "../words/store";
import type { Outline, Point, Word } from "../words/word";

export const REACH = 8;

/** Moving the selected words, and moving, adding and removing the corners of one. */
export class Reshaping {
  constructor(
    private readonly stage: Stage,
    private readonly store: Store,
    private readonly mostPoints: number,
  ) {}

  /** The outline whose corners can be taken hold of, if any. */
  private get outline(): Outline {
    return (this.stage.handles && this.store.get(this.store.selected)?.points) || [];
  }

  /** Which corner is within reach, or -1. */
  cornerAt(at: Point): number {
    const distances = this.outline.map((point) => distance(this.stage.view.toScreen(point), at));
    return distances.indexOf(Math.min(REACH, ...distances));
  }

  private edgeAt(at: Point): number {
    const handles = edgeHandles(this.outline.map((point) => this.stage.view.toScreen(point)));
    return handles.findIndex((handle) => handle && distance(handle, at) <= REACH);
  }

  private holds(at: Point): boolean {
    const point = this.stage.view.toPhoto(at);
    return (
      this.stage.handles &&
      this.store.selection.some((id) => contains(this.store.get(id)?.points ?? [], point))
    );
  }

  cursor(at: Point): string {
    return this.cornerAt(at) >= 0 || this.edgeAt(at) >= 0
      ? "corner"
      : this.holds(at)
        ? "word"
        : "draw";
  }

  /** Null if the drag starts on nothing that is selected. */
  drag(from: Point): Drag | null {
    const { outline, stage } = this;
    const [held, edge, start] = [this.cornerAt(from), this.edgeAt(from), stage.view.toPhoto(from)];
    if (held >= 0) return this.dragging((_, to) => outline.with(held, to));
    if (edge >= 0) return this.dragging((_, to) => outline.toSpliced(edge + 1, 0, to));
    return this.holds(from)
      ? this.dragging((points, [x, y]) => shifted(points, x - start[0], y - start[1]))
      : null;
  }

  private dragging(shape: (points: Outline, to: Point) => Outline): Drag {
    const { stage, store } = this;
    const show = (preview: Stage["preview"]) => {
      stage.preview = preview;
      stage.repaint("upper");
    };
    return {
      move: (to) => {
        const point = inPhoto(stage, to);
        show(
          new Map(store.selection.map((id) => [id, shape((store.get(id) as Word).points, point)])),
        );
      },
      end: () => {
        this.reshape(stage.preview ?? new Map());
        show(null);
      },
      cancel: () => show(null),
    };
  }

  /** By pixels of the photo, in a direction on the screen. */
  nudge(dx: number, dy: number): void {
    const { stage, store } = this;
    const [origin, to] = [
      stage.view.toPhoto([0, 0]),
      stage.view.toPhoto([dx * stage.view.scale, dy * stage.view.scale]),
    ];
    const moved = (points: Outline) => {
      const all = shifted(points, to[0] - origin[0], to[1] - origin[1]);
      return stage.corner === null ? all : points.with(stage.corner, corner(all, stage.corner));
    };
    this.reshape(
      new Map(store.selection.map((id) => [id, moved((store.get(id) as Word).points)])),
      "nudging",
    );
  }

  /** Have the keys act on this corner; past the last, on the whole word again. */
  choose(n: number): void {
    this.stage.handles = true;
    this.stage.corner = n < this.outline.length ? n : null;
    this.stage.repaint("upper");
  }

  addCorner(): void {
    const n = this.stage.corner ?? 0;
    this.choose(n);
    const { outline } = this;
    if (
      this.set(
        outline.toSpliced(n + 1, 0, rounded(between(corner(outline, n), corner(outline, n + 1)))),
      )
    )
      this.choose(n + 1);
  }

  removeCorner(n: number): void {
    if (this.outline.length <= 4) notify("A word needs at least four corners.");
    else if (this.set(this.outline.toSpliced(n, 1))) this.choose(Number.POSITIVE_INFINITY);
  }

  private set(points: Outline): boolean {
    return this.store.selected !== null && this.reshape(new Map([[this.store.selected, points]]));
  }

  private reshape(outlines: ReadonlyMap<string, Outline>, gesture: string | null = null): boolean {
    const changes = [...outlines].flatMap(([id, points]) => {
      const word = this.store.get(id);
      // An imported outline that crosses itself may take several moves to mend.
      if (!word || (isSound(word.points) && !this.allows(points))) return [];
      return [[id, { ...word, points: isSound(points) ? clockwise(points) : points }] as const];
    });
    this.store.change(changes, gesture);
    return changes.length > 0;
  }

  /** Says why not. */
  allows(points: Outline): boolean {
    const tooMany = points.length > this.mostPoints;
    if (tooMany) notify(`An outline can have at most ${this.mostPoints} corners.`);
    else if (!isSound(points)) notify("An outline must not cross or touch itself.");
    return !tooMany && isSound(points);
  }
}

/** The point of the photo that is nearest to this one on screen. */
export function inPhoto({ view }: Stage, at: Point): Point {
  const [[x, y], [width, height]] = [view.toPhoto(at), view.size];
  return rounded([Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)]);
}
