import { make, need } from "../dom";
import { bounds } from "../words/geometry";
import type { Photo } from "../words/job";
import type { Store } from "../words/store";
import { caption, type Outline, type Point, type Word } from "../words/word";
import { listen, type Tool } from "./input";
import { lookOf, type Notes } from "./look";
import { paintDraft, paintMark, paintSelected, paintWords, type Shape } from "./paint";
import { Picture } from "./picture";
import { View } from "./view";

/** The photo and its outlines, which can be panned, zoomed and turned. */
export class Stage {
  readonly view = new View();
  readonly element = need("#stage");
  readonly picture = new Picture(() => {
    this.repaint();
    this.element.dispatchEvent(new Event("pixels"));
  });
  tool: Tool = { click: (at) => this.store.select(this.store.at(this.view.toPhoto(at))) };
  /** Where the mouse or pen is, while it is over the photo. */
  pointer: Point | null = null;
  handles = false;
  /** The corner of the selected word that the keys act on. */
  corner: number | null = null;
  outlines = true;
  labels = true;
  /** The words to show, if not all of them. */
  only: ReadonlySet<string> | null = null;
  /** Shown in place of the selected words' outlines while those are being dragged. */
  preview: ReadonlyMap<string, Outline> | null = null;
  /** The clicks so far, and the outline that they or a drag would make. */
  draft: { clicks: Outline; outline: Outline | null; isWord: boolean } | null = null;

  /** Two layers, so that selecting or dragging one word does not repaint two thousand. */
  private readonly lower = make("canvas");
  private readonly upper = make("canvas");
  private readonly crop = need<HTMLCanvasElement>("#crop");
  private cropped: Outline | null = null;
  private stale: "nothing" | "upper" | "all" = "nothing";

  constructor(
    private readonly store: Store,
    private readonly notes: Notes,
  ) {
    this.element.prepend(this.picture.element, this.lower, this.upper);
    this.resize();
    new ResizeObserver(() => this.resize()).observe(this.element);
    store.on("words", () => this.repaint());
    store.on("selection", () => {
      this.corner = null;
      this.repaint("upper");
    });
    document.fonts.addEventListener("loadingdone", () => this.repaint());
    listen(this);
  }

  /** The store already holds its words: with no photo, they give the size. */
  show(photo: Photo): void {
    const extent = () =>
      bounds([[100, 100], ...this.store.entries.flatMap(([, word]) => word.points)]);
    this.view.size = [photo.width ?? extent().right, photo.height ?? extent().bottom];
    this.picture.show(photo, this.view.size);
    this.resize();
    this.adjust((view) => view.fit());
    this.picture.place(this.view);
    this.element.focus();
  }

  /** Change the view, or what is shown, and paint it at the next frame. */
  adjust(change: (view: View) => void): void {
    change(this.view);
    this.repaint();
  }

  reveal(points: Outline, { zoom = true } = {}): void {
    const { x, y, scale } = this.view;
    this.view.reveal(points, zoom);
    if (x !== this.view.x || y !== this.view.y || scale !== this.view.scale) this.repaint();
  }

  repaint(layers: "upper" | "all" = "all"): void {
    if (this.stale === "nothing") requestAnimationFrame(() => this.paint());
    if (this.stale !== "all") this.stale = layers;
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.element;
    this.view.pan((clientWidth - this.view.width) / 2, 0);
    [this.view.width, this.view.height] = [clientWidth, clientHeight];
    this.repaint();
  }

  private blank(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    const width = Math.round(this.view.width * devicePixelRatio);
    const height = Math.round(this.view.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  private onScreen(points: Outline): Outline {
    return points.map((point) => this.view.toScreen(point));
  }

  private shape(id: string, points?: Outline): Shape {
    const word = this.store.get(id) as Word;
    const look = lookOf(this.store, this.notes, id);
    return { points: this.onScreen(points ?? word.points), caption: caption(word), look };
  }

  private paint(): void {
    const { view, store, draft } = this;
    if (this.stale === "all") {
      this.picture.place(view);
      const pen = this.blank(this.lower);
      if (this.outlines) {
        const seen = store.near(view.seen).filter((id) => this.only?.has(id) ?? true);
        paintWords(
          pen,
          seen.map((id) => this.shape(id)),
          this.labels,
        );
        for (const { points, caption } of this.notes.marks()) {
          paintMark(pen, { points: this.onScreen(points), caption, look: "ghost" });
        }
      }
    }
    this.stale = "nothing";
    const pen = this.blank(this.upper);
    const detail = store.selected ? { handles: this.handles, corner: this.corner } : null;
    for (const id of this.outlines ? store.selection : []) {
      paintSelected(pen, this.shape(id, this.preview?.get(id)), detail);
    }
    if (draft)
      paintDraft(pen, this.onScreen(draft.clicks), draft.outline && this.onScreen(draft.outline));

    const selected = this.preview?.get(store.selected ?? "") ?? store.get(store.selected)?.points;
    const wanted = (draft?.isWord && draft.outline) || selected || null;
    if (wanted !== this.cropped)
      this.cropped = this.picture.crop(wanted ?? [], this.crop) ? wanted : null;
  }
}
