import { make, need } from "../dom";
import { readingOrder } from "../words/order";
import { ADVICE, breaches } from "../words/rules";
import type { Store } from "../words/store";
import { caption, type Word } from "../words/word";
import { lookOf, type Notes } from "./look";

/** Pixels. Rows are of one height, so that only those in view need exist. */
const ROW = 28;

/** The searchable list of words beside the photo. Its order is the one in which Tab steps. */
export class WordList {
  readonly element = need("#words");
  readonly search = need<HTMLInputElement>("#search");
  ids: readonly string[] = [];
  private top = 0;
  private height = innerHeight;

  constructor(
    private readonly store: Store,
    private readonly notes: Notes,
    private readonly onChange: () => void,
  ) {
    this.element.addEventListener("scroll", () => {
      this.top = this.element.scrollTop;
      this.draw();
    });
    new ResizeObserver(() => {
      this.height = this.element.clientHeight;
      this.follow();
    }).observe(this.element);
    this.search.addEventListener("input", () => this.update());
    store.on("words", () => this.update());
    store.on("selection", () => this.follow());
  }

  /** What is wrong with the word, or said about it. */
  remark(id: string): string {
    const [breach] = breaches(this.store, id);
    return this.notes.on(id) || (breach && breach !== "untranscribed" ? ADVICE[breach] : "");
  }

  update(): void {
    const { store } = this;
    const sought = this.search.value.trim().toLowerCase();
    const all = store.byShape(readingOrder);
    const arranged = this.notes.arrange?.(all) ?? all;
    const matches = (id: string) =>
      id === store.selected ||
      `${caption(store.get(id) as Word)} ${this.remark(id)}`.toLowerCase().includes(sought);
    this.ids = sought ? arranged.filter(matches) : arranged;
    const count = store.entries.filter(([, word]) => !word.pending).length;
    const some = this.ids.length < all.length ? `${this.ids.length.toLocaleString()} of ` : "";
    need("#word-count").textContent = some + (some ? all.length : count).toLocaleString();
    this.element.style.setProperty("--height", `${this.ids.length * ROW}px`);
    this.draw();
    this.onChange();
  }

  private follow(): void {
    const at = this.ids.indexOf(this.store.selected ?? "") * ROW;
    const top = Math.max(Math.min(this.top, at), at + ROW - this.height);
    if (at >= 0 && top !== this.top) this.element.scrollTop = this.top = top;
    this.draw();
  }

  private draw(): void {
    const first = Math.max(Math.min(Math.floor(this.top / ROW) - 3, this.ids.length - 1), 0);
    const selected = new Set(this.store.selection);
    const rows = this.ids.slice(first, first + this.height / ROW + 7).flatMap((id, n) => {
      const word = this.store.get(id);
      if (!word) return [];
      const remark = this.remark(id);
      const row = make(
        "li",
        {
          role: "option",
          className: lookOf(this.store, this.notes, id),
          title: remark,
          ariaSelected: String(selected.has(id)),
          ariaPosInSet: String(first + n + 1),
          ariaSetSize: String(this.ids.length),
        },
        make(word.legibility === "legible" ? "span" : "em", {}, caption(word)),
        ...(word.vertical ? [make("em", {}, " · vertical")] : []),
        ...(word.pending ? [make("em", {}, " · suggested")] : []),
        ...(remark ? [make("small", {}, remark)] : []),
      );
      row.dataset.id = id;
      row.style.top = `${(first + n) * ROW}px`;
      return [row];
    });
    this.element.replaceChildren(...rows);
  }
}
