import { api } from "../api";
import type { Suspect } from "../words/job";
import type { Store } from "../words/store";
import { fromWire, same, type Word } from "../words/word";

type Doubt = Suspect & { word: Word | null };

/** A review's suspects, by word. One lapses when its word is changed; a missing word is offered. */
export class Doubts {
  private readonly byWord = new Map<string, Doubt>();
  private readonly dismissed = new Set<number>();

  constructor(private readonly store: Store) {}

  add(suspects: readonly Suspect[]): void {
    const { store } = this;
    const known = new Set([...this.byWord.values()].map(({ id }) => id));
    const fresh = suspects
      .filter(({ id }) => !known.has(id))
      .map((suspect) => [suspect.word_id ?? crypto.randomUUID(), suspect] as const);
    const missing = fresh.flatMap(([id, { word_id, proposal, source }]) =>
      !word_id && proposal
        ? [[id, { ...fromWire(proposal), suggested: source !== "consensus" }] as const]
        : [],
    );
    store.offer(new Map(missing));
    for (const [id, suspect] of fresh) this.byWord.set(id, { ...suspect, word: store.get(id) });
  }

  on(id: string | null): Suspect | null {
    const doubt = this.byWord.get(id ?? "");
    const stands =
      doubt?.word && same(doubt.word, this.store.get(id)) && !this.dismissed.has(doubt.id);
    return stands ? doubt : null;
  }

  /** The score that the word came with, so that it keeps its place once it is dealt with. */
  rank(id: string): number {
    return this.byWord.get(id)?.score ?? 0;
  }

  /** Dismiss a word's suspect, or take it up again. The verdict repeats it, should this not arrive. */
  toggle(word: string | null): void {
    const doubt = this.byWord.get(word ?? "");
    if (!doubt) return;
    const dismissed = !this.dismissed.delete(doubt.id);
    if (dismissed) this.dismissed.add(doubt.id);
    api("POST", `/api/suspects/${doubt.id}/dismiss/`, { dismissed }).catch(() => {});
  }

  /** What the auditor has turned down. On accepting, that is also whatever they left as it was. */
  rejected(accepting: boolean): number[] {
    const isRejected = ([id, doubt]: [string, Doubt]) =>
      accepting || this.dismissed.has(doubt.id) || (!doubt.word_id && !this.store.get(id));
    return [...this.byWord].filter(isRejected).map(([, { id }]) => id);
  }
}
