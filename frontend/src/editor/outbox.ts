import { ApiError } from "../api";
import { Sender } from "../sender";
import type { Job } from "../words/job";
import type { Store } from "../words/store";
import { type Edit, squash, type Word, wordsOf } from "../words/word";
import { merge } from "./merge";

/** Once sent, a batch never changes, so that the server can tell a repeat by its id. */
export type Batch = Readonly<{ id: string; base: number; edits: readonly Edit[] }>;
export type Unsaved = Readonly<{ sent: Batch | null; queued: readonly Edit[] }>;

export interface Surroundings {
  /** Resolves to the revision that the batch made. */
  save(batch: Batch): Promise<number>;
  load(): Promise<Pick<Job, "revision" | "words">>;
  /** Keep this where it outlives the page. */
  shelve(unsaved: Unsaved | null): Promise<void>;
  status(state: "saved" | "saving" | ApiError): void;
  merged(clashes: number): void;
}

/** Gets every edit of a store to the server exactly once. */
export class Outbox {
  private sent: Batch | null = null;
  private queued: Edit[] = [];
  private readonly sender = new Sender(() => this.drain());
  private failure: ApiError | null = null;
  /** Stop listening to the store, once all is sent and it goes on to another image. */
  readonly close: () => void;

  constructor(
    private readonly store: Store,
    private revision: number,
    private readonly world: Surroundings,
  ) {
    const real = (word: Word | null) => (word?.pending ? null : word);
    this.close = store.on("edit", (edits) => {
      const made = edits.map(({ id, before, after }) => ({
        id,
        before: real(before),
        after: real(after),
      }));
      this.queued = squash([...this.queued, ...made]);
      void this.changed();
      this.sender.soon();
    });
  }

  get empty(): boolean {
    return !this.sent && !this.queued.length;
  }

  /** Send all that there is. Rejects if some of it stays unsaved; that is tried again later. */
  flush(): Promise<void> {
    return this.sender.flush();
  }

  /** Send all that there is, and then a request that names the revision reached. */
  async conclude(request: (revision: number) => Promise<void>): Promise<void> {
    await this.flush();
    await request(this.revision).catch(async (error) => {
      if (error instanceof ApiError && error.code === "stale_revision") await this.catchUp();
      throw error;
    });
  }

  /** Take over what a closed page left unsaved. Once this resolves, it is on our own shelf. */
  async adopt({ sent, queued }: Unsaved): Promise<void> {
    await this.flush().catch(() => {});
    const arrived =
      sent &&
      (await this.world.save(sent).then(
        () => true,
        () => false,
      ));
    const job = await this.world.load();
    // Apart, not squashed: with no answer, the sent edits may be on the server all the same.
    const clashes = this.rebase(job, this.unsent(), sent && !arrived ? sent.edits : [], queued);
    if (clashes) this.world.merged(clashes);
    await this.changed();
    this.sender.soon(0);
  }

  private changed(): Promise<void> {
    if (this.empty) this.failure = null;
    this.world.status(this.failure ?? (this.empty ? "saved" : "saving"));
    return this.world.shelve(this.empty ? null : { sent: this.sent, queued: this.queued });
  }

  private unsent(): Edit[] {
    return squash([...(this.sent?.edits ?? []), ...this.queued]);
  }

  private async drain(): Promise<void> {
    try {
      while (!this.empty) await this.sendOne();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // A refused batch was not applied, so later edits may yet mend it.
      if (!error.passing) [this.sent, this.queued] = [null, this.unsent()];
      this.failure = error;
      void this.changed();
      throw error;
    }
  }

  private async sendOne(): Promise<void> {
    if (!this.sent) {
      this.sent = { id: crypto.randomUUID(), base: this.revision, edits: this.queued };
      this.queued = [];
      void this.changed();
    }
    try {
      this.revision = await this.world.save(this.sent);
      this.sent = null;
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale_revision")) throw error;
      await this.catchUp();
    }
    this.failure = null;
    void this.changed();
  }

  /** Take on what another tab has saved, keeping what is unsaved here. */
  private async catchUp(): Promise<void> {
    const job = await this.world.load();
    this.world.merged(this.rebase(job, this.unsent()));
  }

  private rebase(job: Pick<Job, "revision" | "words">, ...sets: (readonly Edit[])[]): number {
    const words = new Map<string, Word | null>(wordsOf(job.words));
    let clashes = 0;
    [this.revision, this.sent, this.queued] = [job.revision, null, []];
    for (const set of sets) {
      const result = merge(words, set);
      for (const { id, after } of result.edits) words.set(id, after);
      this.queued = squash([...this.queued, ...result.edits]);
      clashes += result.clashes;
    }
    this.store.reset(words);
    return clashes;
  }
}
