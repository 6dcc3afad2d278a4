import type { Drag, Tool } from "../canvas/input";
import type { Stage } from "../canvas/stage";
import type { Workspace } from "../canvas/workspace";
import { notify } from "../notice";
import {
  area,
  bounds,
  centre,
  contains,
  corner,
  distance,
  distanceToEdge,
  isSound,
  rectangle,
} from "../words/geometry";
import { depthOf, sides } from "../words/ribbon";
import type { Store } from "../words/store";
import type { Outline, Point, Word } from "../words/word";
import type { Helper } from "./helper";
import { inPhoto, REACH, type Reshaping } from "./reshaping";
import { sketch } from "./sketch";

const BLANK = { text: "", legibility: "untranscribed", vertical: false } as const;

/** A click at a word's rim is a corner of one's own, not a wish for the machine's outline. */
function isWellInside(points: Outline, at: Point): boolean {
  const rim = Math.min(...points.map((from, n) => distanceToEdge(from, corner(points, n + 1), at)));
  const { left, top, right, bottom } = bounds(points);
  return (
    contains(points, at) && rim > 0.2 * Math.min(depthOf(sides(points)), right - left, bottom - top)
  );
}

/** The one tool. A drag makes a rectangle, clicks any other shape (see `sketch`). */
export class Drawing implements Tool {
  private readonly stage: Stage;
  private readonly store: Store;
  private clicks: Point[] = [];
  private free = false;
  /** The word that the clicks have made so far, and that more of them may yet reshape. */
  private made: string | null = null;

  constructor(
    private readonly workspace: Workspace,
    private readonly reshaping: Reshaping,
    private readonly helper: Helper,
    /** Give the keys to the text field. */
    private readonly type: () => void,
  ) {
    ({ stage: this.stage, store: this.store } = workspace);
    this.store.on("selection", () => {
      this.stage.handles = true;
      if (this.made && this.store.selected !== this.made) this.cancel();
    });
  }

  get busy(): boolean {
    return this.clicks.length > 0;
  }

  /** Clicks have been made that are not yet a word. */
  get unfinished(): boolean {
    return this.clicks.length > 1 && !this.made;
  }

  click(at: Point, event: PointerEvent): void {
    const { store, stage, reshaping, workspace } = this;
    const point = stage.view.toPhoto(at);
    if (this.isElsewhere(point)) this.settle();
    if (this.busy) {
      this.continue(at);
      return;
    }
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const [held, id] = [reshaping.cornerAt(at), store.at(point)];
    const word = store.get(id);
    workspace.rest();
    if (held >= 0 && modified) reshaping.removeCorner(held);
    else if (held >= 0) reshaping.choose(held);
    else if (event.shiftKey) workspace.toggle(id);
    else if (word && !modified && (!word.pending || isWellInside(word.points, point))) {
      store.select(id);
      if (word.pending) store.edit((offered) => offered);
      if (word.pending) this.begin();
      else if (word.legibility === "untranscribed") this.type();
    } else {
      const letsGo = stage.handles && store.selection.some((id) => !store.get(id)?.pending);
      store.select();
      this.free = modified;
      if (modified || !letsGo) this.continue(at);
      if (!(modified || word)) void this.ask(point);
    }
  }

  /** Take the machine's word under a click, unless the person has gone on meanwhile. */
  private async ask(point: Point): Promise<void> {
    const [clicks, count, selection] = [this.clicks, this.clicks.length, this.store.selection];
    const word = await this.helper.wordAt(point);
    const waiting =
      this.clicks === clicks && clicks.length === count && this.store.selection === selection;
    if (!(word && waiting && isWellInside(word.points, point))) return;
    if (this.store.covering(word.points).some((id) => !this.store.get(id)?.pending)) return;
    this.cancel();
    this.put(crypto.randomUUID(), word);
  }

  drag(from: Point, event: PointerEvent): Drag {
    if (this.unfinished) return this.sliding(from);
    this.settle();
    return (!event.shiftKey && this.reshaping.drag(from)) || this.boxing(from, event.shiftKey);
  }

  /** Among clicks, a short drag is a click that slid. A long one gives them up for a rectangle. */
  private sliding(from: Point): Drag {
    let box: Drag | null = null;
    return {
      move: (to) => {
        if (!box && distance(from, to) > 2 * REACH) {
          this.cancel();
          box = this.boxing(from, false);
        }
        if (box) box.move(to);
        else this.hover(to);
      },
      end: () => (box ? box.end() : this.continue(from)),
    };
  }

  hover(at: Point): void {
    this.stage.element.dataset.cursor = this.reshaping.cursor(at);
    const point = inPhoto(this.stage, at);
    if (this.busy) this.show(this.isElsewhere(point) ? this.clicks : [...this.clicks, point]);
  }

  /** Whether a click here starts the next word, and is no further corner of the last. */
  private isElsewhere(point: Point): boolean {
    const points = this.store.get(this.made)?.points;
    if (!points || this.free) return false;
    const hit = this.store.get(this.store.at(point));
    if (hit && isWellInside(hit.points, point)) return true;
    const [top, bottom] = sides(points);
    const [start, depth] = [corner(this.clicks, 0), depthOf([top, bottom])];
    const far = distance(corner(top, 0), start) < 0.1 ? bottom : top;
    const off = far.slice(1).map((to, n) => distanceToEdge(corner(far, n), to, point));
    return Math.min(...off) > 0.75 * depth && distance(start, point) > 2.5 * depth;
  }

  private continue(at: Point): void {
    // The first corner closes it. So does the last, which is what a double click hits.
    const [first, last] = [0, -1].map((n) => this.isNear(this.clicks.at(n), at));
    const closes = this.clicks.length >= 3 && (first || last);
    if (closes) this.finish();
    if (closes || last) return;
    const clicks = [...this.clicks, inPhoto(this.stage, at)];
    const drawn = sketch(clicks, this.free);
    if (drawn?.closed && !this.reshaping.allows(drawn.outline)) return;
    this.clicks = clicks;
    if (drawn && (drawn.closed || (drawn.byHeight && !this.free))) this.make(drawn.outline);
    if (drawn?.closed) this.cancel();
    else this.show(clicks);
  }

  /** Close the outline. One that is refused stays, so that it can be mended. */
  finish(): void {
    const drawn = sketch(this.clicks, this.free);
    if (!drawn) notify("Click along the word's top, and then once at its bottom.");
    else if (this.reshaping.allows(drawn.outline)) {
      this.make(drawn.outline);
      this.cancel();
    }
  }

  /** The person has turned to something else: keep what has been made. */
  settle(): void {
    const drawn = this.made && sketch(this.clicks, this.free);
    const word = this.store.get(this.made);
    // A bottom that stops short would cut the word in two.
    const isBack = word && area(drawn ? drawn.outline : []) > 0.7 * area(word.points);
    if (this.made && word && drawn && !drawn.byHeight && isBack && isSound(drawn.outline)) {
      this.store.change([[this.made, { ...word, points: drawn.outline }]], "drawing");
    }
    this.cancel();
  }

  takeBack(): void {
    if (this.made && sketch(this.clicks)?.byHeight) {
      const top = this.clicks.slice(0, -1);
      this.store.undo();
      this.store.select();
      this.workspace.rest();
      this.clicks = top;
    } else this.clicks = this.clicks.slice(0, -1);
    this.show(this.clicks);
  }

  cancel(): void {
    [this.clicks, this.made] = [[], null];
    this.show([]);
  }

  private make(points: Outline): void {
    const id = this.made ?? crypto.randomUUID();
    if (JSON.stringify(points) !== JSON.stringify(this.store.get(id)?.points)) {
      this.put(id, { ...BLANK, points });
      this.helper.read(id);
    }
    this.made = id;
  }

  private put(id: string, word: Word): void {
    this.store.change([[id, word]], "drawing");
    this.store.select(id);
    this.begin();
  }

  private begin(): void {
    // No handles until it is clicked: they would cover the place where the next word starts.
    this.stage.handles = false;
    this.type();
  }

  /** Level on the screen, however the view is turned. With Shift it selects. */
  private boxing(from: Point, selects: boolean): Drag {
    const { stage, store } = this;
    const start = stage.view.toPhoto(from);
    let box: Outline = [];
    this.workspace.rest();
    if (!selects) store.select();
    return {
      move: (to) => {
        box = rectangle(stage.view.toScreen(start), to).map((point) => inPhoto(stage, point));
        stage.draft = { clicks: [], outline: box, isWord: !selects };
        stage.repaint("upper");
      },
      cancel: () => this.cancel(),
      end: () => {
        this.cancel();
        const side = Math.min(
          distance(corner(box, 0), corner(box, 1)),
          distance(corner(box, 1), corner(box, 2)),
        );
        if (selects) {
          const within = store
            .near(box)
            .filter((id) => contains(box, centre(store.get(id)?.points ?? [])));
          store.select(...new Set([...store.selection, ...within]));
        } else if (side * stage.view.scale >= 3 && this.reshaping.allows(box)) {
          const id = crypto.randomUUID();
          this.put(id, { ...BLANK, points: box });
          this.helper.read(id, { mayTurn: true });
        }
      },
    };
  }

  private show(clicks: Outline): void {
    const drawn = sketch(clicks, this.free);
    const outline = drawn && (drawn.byHeight || drawn.closed) ? drawn.outline : null;
    const isOwn = this.made !== null && clicks === this.clicks;
    this.stage.draft = clicks.length
      ? { clicks, outline: isOwn ? null : outline, isWord: !this.made }
      : null;
    document.body.classList.toggle("drawing", this.busy);
    this.stage.repaint("upper");
  }

  private isNear(point: Point | undefined, at: Point): boolean {
    return point !== undefined && distance(this.stage.view.toScreen(point), at) <= REACH / 2;
  }
}
