import { make, need } from "../dom";
import type { Store } from "../words/store";
import { caption, type Outline, type Word } from "../words/word";
import { lookOf, type Notes } from "./look";
import type { Stage } from "./stage";
import type { WordList } from "./word-list";

type Card = { element: HTMLElement; word: Word; remark: string };

/** In place of the photo: the listed words as straightened crops, each with its text. */
export class CropGrid {
  readonly element = need("#grid");
  /** A word as it was before, to show above it. */
  before: (id: string) => Word | null = () => null;
  private readonly cards = new Map<string, Card>();
  private readonly outlines = new WeakMap<Element, Outline>();
  /** A crop is cut when it comes into view. */
  private readonly watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const points = isIntersecting && this.outlines.get(target);
        if (points && this.stage.picture.crop(points, target as HTMLCanvasElement))
          this.watcher.unobserve(target);
      }
    },
    { root: this.element, rootMargin: "200px" },
  );

  constructor(
    private readonly store: Store,
    private readonly notes: Notes,
    private readonly stage: Stage,
    private readonly list: () => WordList,
  ) {
    store.on("selection", () => this.follow());
    stage.element.addEventListener("pixels", () => {
      this.cards.clear();
      this.update();
    });
  }

  get shown(): boolean {
    return !this.element.hidden;
  }

  get columns(): number {
    return getComputedStyle(this.element).gridTemplateColumns.split(" ").length;
  }

  show(shown: boolean): void {
    this.element.hidden = !shown;
    this.stage.element.inert = shown;
    need("[data-command=crops]").ariaPressed = String(shown);
    this.update();
  }

  update(): void {
    if (!this.shown) return;
    const wanted = this.list().ids.map((id) => this.card(id).element);
    const kept = new Set<Element>(wanted);
    for (const old of [...this.element.children]) if (!kept.has(old)) old.remove();
    let next = this.element.firstChild;
    for (const element of wanted) {
      if (element === next) next = next.nextSibling;
      else this.element.insertBefore(element, next);
    }
    this.follow();
  }

  private card(id: string): Card {
    const [word, remark] = [this.store.get(id) as Word, this.list().remark(id)];
    const known = this.cards.get(id);
    if (known?.word === word && known.remark === remark) return known;
    const before = this.before(id);
    const element = make(
      "li",
      { role: "option", ariaSelected: "false", className: lookOf(this.store, this.notes, id) },
      ...(before ? [this.crop(before), make("del", {}, caption(before))] : []),
      this.crop(word),
      make(word.legibility === "legible" ? "b" : "em", {}, caption(word)),
      make("small", {}, remark || (word.pending ? "Suggested" : "")),
    );
    element.dataset.id = id;
    this.cards.set(id, { element, word, remark });
    return { element, word, remark };
  }

  private crop({ points }: Word): HTMLCanvasElement {
    const canvas = make("canvas", { className: "crop", width: 0 });
    this.outlines.set(canvas, points);
    this.watcher.observe(canvas);
    return canvas;
  }

  private follow(): void {
    if (!this.shown) return;
    for (const old of this.element.querySelectorAll("[aria-selected=true]"))
      old.ariaSelected = "false";
    for (const id of this.store.selection)
      this.cards.get(id)?.element.setAttribute("aria-selected", "true");
    this.cards.get(this.store.selected ?? "")?.element.scrollIntoView({ block: "nearest" });
  }
}
