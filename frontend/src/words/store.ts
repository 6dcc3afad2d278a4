import RBush, { type BBox } from "rbush";
import { area, bounds, contains, sharedArea } from "./geometry";
import { type Edit, type Outline, type Point, same, squash, type Word } from "./word";

export type Change = readonly [id: string, after: Word | null];
type Step = { edits: readonly Edit[]; gesture: string | null };
type Events = { edit: readonly Edit[]; words: undefined; selection: undefined };
type Place = BBox & { id: string };

function placeOf(id: string, points: Outline): Place {
  const { left, top, right, bottom } = bounds(points);
  return { id, minX: left, minY: top, maxX: right, maxY: bottom };
}

/** An image's words, the selection and the undo history. It knows nothing of the DOM. */
export class Store {
  private words = new Map<string, Word>();
  private readonly index = new RBush<Place>();
  private readonly derived = new Map<unknown, unknown>();
  private listed: [string, Word][] | null = null;
  private undone: Step[] = [];
  private done: Step[] = [];
  private readonly listeners: { [K in keyof Events]: Set<(event: Events[K]) => void> } = {
    edit: new Set(),
    words: new Set(),
    selection: new Set(),
  };
  selection: readonly string[] = [];

  constructor(words: ReadonlyMap<string, Word> = new Map()) {
    this.load(words);
  }

  /**
   * `edit` is a change made here. `words` follows any change to them, wherever it was made.
   * Returns a function that stops listening.
   */
  on<K extends keyof Events>(name: K, listener: (event: Events[K]) => void): () => void {
    this.listeners[name].add(listener);
    return () => this.listeners[name].delete(listener);
  }

  private emit<K extends keyof Events>(name: K, event: Events[K]): void {
    for (const listener of this.listeners[name]) listener(event);
  }

  get(id: string | null): Word | null {
    return id === null ? null : (this.words.get(id) ?? null);
  }

  get entries(): readonly [string, Word][] {
    this.listed ??= [...this.words];
    return this.listed;
  }

  /** The selected word, if there is just one. */
  get selected(): string | null {
    return this.selection.length === 1 ? (this.selection[0] ?? null) : null;
  }

  get canUndo(): boolean {
    return this.done.length > 0;
  }

  get canRedo(): boolean {
    return this.undone.length > 0;
  }

  /** What `derive` makes of the outlines, worked out again only when one of them has changed. */
  byShape<T>(derive: (store: Store) => T): T {
    if (!this.derived.has(derive)) this.derived.set(derive, derive(this));
    return this.derived.get(derive) as T;
  }

  /** The words whose bounds meet those of these points. */
  near(points: Outline): string[] {
    return this.index.search(placeOf("", points)).map(({ id }) => id);
  }

  /** The smallest word at this point. */
  at(point: Point): string | null {
    const outline = (id: string) => this.words.get(id)?.points ?? [];
    const hits = this.near([point]).filter((id) => contains(outline(id), point));
    return hits.sort((a, b) => Math.abs(area(outline(a))) - Math.abs(area(outline(b))))[0] ?? null;
  }

  /** The words that are mostly within this outline, or that it is mostly within. */
  covering(points: Outline): string[] {
    return this.near(points).filter((id) => {
      const other = this.words.get(id)?.points ?? [];
      return (
        sharedArea(points, other) > Math.min(Math.abs(area(points)), Math.abs(area(other))) / 2
      );
    });
  }

  select(...ids: (string | null)[]): void {
    this.selection = ids.filter((id): id is string => this.get(id) !== null);
    const last = this.done.at(-1);
    if (last && !last.edits.some(({ id }) => id === this.selection[0])) last.gesture = null;
    this.emit("selection", undefined);
  }

  /**
   * One undo step. Steps in a row that name the same `gesture`, such as typing, undo as one.
   * Changing a word that is on offer accepts it; a new outline displaces the offers under it.
   */
  change(changes: readonly Change[], gesture: string | null = null): void {
    const wanted = changes.map(([id, word]): Edit => {
      const after = word?.pending ? { ...word, pending: false } : word;
      return { id, before: this.get(id), after };
    });
    const displaced = wanted
      .flatMap(({ before, after }) =>
        after && after.points !== before?.points ? this.covering(after.points) : [],
      )
      .filter((id) => this.get(id)?.pending)
      .map((id): Edit => ({ id, before: this.get(id), after: null }));
    const edits = squash([...displaced, ...wanted]);
    if (!edits.length) return;
    const last = this.done.at(-1);
    const continues =
      gesture !== null &&
      last?.gesture === gesture &&
      last.edits.some(({ id }) => id === changes[0]?.[0]);
    if (continues) last.edits = squash([...last.edits, ...edits]);
    else this.done.push({ edits, gesture });
    this.undone = [];
    this.apply(edits);
  }

  /** Change each selected word. */
  edit(change: (word: Word) => Word | null, gesture: string | null = null): void {
    this.change(
      this.selection.map((id) => [id, change(this.get(id) as Word)]),
      gesture,
    );
  }

  undo(): void {
    this.replay(this.done, this.undone);
  }

  redo(): void {
    this.replay(this.undone, this.done);
  }

  private replay(from: Step[], to: Step[]): void {
    const edits = from
      .pop()
      ?.edits.map(({ id, before, after }) => ({ id, before: after, after: before }));
    if (!edits) return;
    to.push({ edits, gesture: null });
    this.apply(edits);
    this.select(...edits.map(({ id }) => id));
  }

  private apply(edits: readonly Edit[]): void {
    for (const { id, after } of edits) this.put(id, after);
    this.emit("edit", edits);
    this.changed();
  }

  private put(id: string, after: Word | null): void {
    const before = this.get(id);
    if (after) this.words.set(id, after);
    else this.words.delete(id);
    this.listed = null;
    if (before?.points === after?.points && before?.pending === after?.pending) return;
    if (before) this.index.remove(placeOf(id, before.points), (a, b) => a.id === b.id);
    if (after) this.index.insert(placeOf(id, after.points));
    this.derived.clear();
  }

  /** Put words on offer, except where there is a word already or, with `rivals`, the same word. */
  offer(words: ReadonlyMap<string, Word>, { rivals = false } = {}): void {
    const isFree = (word: Word) =>
      this.covering(word.points).every(
        (id) => this.get(id)?.pending || (rivals && !same(this.get(id), word)),
      );
    for (const [id, word] of words) if (isFree(word)) this.put(id, { ...word, pending: true });
    this.changed();
  }

  /** Begin on another image. */
  load(words: ReadonlyMap<string, Word>): void {
    [this.done, this.undone, this.words] = [[], [], new Map()];
    this.reset(words);
  }

  /** Take on words from the server. Steps on words that it changed can no longer be undone. */
  reset(words: ReadonlyMap<string, Word | null>): void {
    const before = this.words;
    this.words = new Map([...words].filter((entry): entry is [string, Word] => entry[1] !== null));
    this.listed = null;
    this.derived.clear();
    this.index.clear().load(this.entries.map(([id, word]) => placeOf(id, word.points)));
    this.offer(new Map([...before].filter(([id, word]) => word.pending && !this.words.has(id))));
    const holds = ({ edits }: Step) =>
      edits.every(({ id }) => same(before.get(id) ?? null, this.get(id)));
    [this.done, this.undone] = [this.done.filter(holds), this.undone.filter(holds)];
  }

  private changed(): void {
    if (this.selection.some((id) => !this.words.has(id))) this.select(...this.selection);
    this.emit("words", undefined);
  }
}
