import { need } from "../dom";
import { type Command, isComposing, startCommands } from "../keys";
import type { Job } from "../words/job";
import { Store } from "../words/store";
import { wordsOf } from "../words/word";
import { CropGrid } from "./crop-grid";
import type { Notes } from "./look";
import { Stage } from "./stage";
import { viewCommands } from "./view-commands";
import { WordList } from "./word-list";

/** What the editor, the viewer and the review share: the words, and three views of them. */
export class Workspace {
  readonly store = new Store();
  readonly stage: Stage;
  readonly list: WordList;
  readonly grid: CropGrid;
  /** Called when a word has been chosen in a list, or stepped to. */
  onPick = () => this.rest();

  constructor(readonly notes: Notes) {
    this.stage = new Stage(this.store, notes);
    this.grid = new CropGrid(this.store, notes, this.stage, () => this.list);
    this.list = new WordList(this.store, notes, () => this.grid.update());
    for (const element of [this.list.element, this.grid.element]) {
      element.addEventListener("click", ({ target, shiftKey }) => {
        const id = (target as Element).closest("li")?.dataset.id;
        if (id && shiftKey) this.toggle(id);
        else if (id) this.pick(id);
      });
    }
    this.list.search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || isComposing(event)) return;
      event.preventDefault();
      this.step(1);
    });
    this.store.on("selection", () => this.showRemark());
    this.store.on("words", () => this.showRemark());
  }

  show(job: Job): void {
    this.list.search.value = "";
    this.store.load(wordsOf(job.words));
    this.stage.show(job.image);
    need("#name").textContent = job.image.name ?? "";
    this.rest();
  }

  /** Call when the notes have changed. */
  refresh(): void {
    this.list.update();
    this.stage.repaint();
    this.showRemark();
  }

  private showRemark(): void {
    const { selected } = this.store;
    need("#word-note").textContent = selected && this.list.remark(selected);
  }

  /** Give the keys back to the photo or the grid, where letters are shortcuts. */
  rest(): void {
    (this.grid.shown ? this.grid : this.stage).element.focus({ preventScroll: true });
  }

  /** Select a word, with the view following. */
  pick(id: string | null): void {
    this.store.select(id);
    const word = this.store.get(id);
    if (word) this.stage.reveal(word.points);
    this.onPick();
  }

  toggle(id: string | null): void {
    const others = this.store.selection.filter((other) => other !== id);
    this.store.select(...others, others.length < this.store.selection.length ? null : id);
    this.rest();
  }

  /** Go through the listed words, and round to the first again. */
  step(by: number): void {
    const { ids } = this.list;
    const from = ids.indexOf(this.store.selection.at(-1) ?? "");
    this.pick(ids.at(from < 0 ? Math.min(Math.sign(by), 0) : (from + by) % ids.length) ?? null);
  }

  /** These come before the view's own commands, where they share a key. */
  bind(commands: readonly Command[], field?: HTMLElement): void {
    const home = [this.list.element, this.stage.element, this.grid.element];
    startCommands([...commands, ...viewCommands(this)], home, field);
  }
}
