import { api, messageOf } from "../api";
import { make, need } from "../dom";
import { notify } from "../notice";
import { turned } from "../words/geometry";
import type { HelpKind } from "../words/job";
import type { Store } from "../words/store";
import {
  fromWire,
  type Legibility,
  type Outline,
  type Point,
  pairs,
  type WireWord,
  type Word,
  withText,
} from "../words/word";

type Reading = { text: string; legibility: Legibility; turns: number; alternatives: string[] };

/** The machine's help with single words. Nothing waits for it, and a late answer is dropped. */
export class Helper {
  private url = "";
  private kinds: readonly HelpKind[] = [];
  private asking: Promise<unknown> = Promise.resolve();
  private latest = 0;
  private readonly texts = new WeakMap<Outline, string[]>();

  constructor(private readonly store: Store) {
    store.on("selection", () => this.showTexts());
    store.on("words", () => this.showTexts());
  }

  begin(job: number, kinds: readonly HelpKind[]): void {
    [this.url, this.kinds] = [`/api/jobs/${job}`, kinds];
    this.asking = Promise.resolve();
    this.latest += 1;
    delete document.body.dataset.asking;
    document.body.dataset.help = kinds.join(" ");
  }

  /** One request at a time, so that a slow engine leaves the browser's connections for saving. */
  private async ask<T>(kind: HelpKind, path: string, body: object): Promise<T | null> {
    if (!this.kinds.includes(kind)) return null;
    const [turn, url] = [++this.latest, this.url];
    const answer = this.asking.then(() =>
      turn === this.latest ? api<T>("POST", `${url}/${path}/`, body) : null,
    );
    this.asking = answer.catch(() => {});
    document.body.dataset.asking = "";
    try {
      const said = await answer;
      // Once the job is being handed in, nothing may change it, or the next.
      return url === this.url && !document.body.inert ? said : null;
    } finally {
      if (turn === this.latest) delete document.body.dataset.asking;
    }
  }

  async wordAt([x, y]: Point): Promise<Word | null> {
    if (x < 0 || y < 0) return null;
    const answer = await this.ask<{ word: WireWord | null }>("click", "word-at", { x, y }).catch(
      () => null,
    );
    return answer?.word ? { ...fromWire(answer.word), suggested: true } : null;
  }

  private async reading({ points }: Word): Promise<Reading | null> {
    const reading = await this.ask<Reading>("read", "read", { points: points.flat() }).catch(
      () => null,
    );
    if (reading) this.texts.set(points, [reading.text, ...reading.alternatives].filter(Boolean));
    return reading;
  }

  /** Fill in a word's text, if the person is still looking at it and has typed nothing. */
  read(id: string, { mayTurn = false } = {}): void {
    const word = this.store.get(id);
    if (word?.legibility !== "untranscribed") return;
    void this.reading(word).then((reading) => {
      if (!reading || this.store.get(id) !== word || this.store.selected !== id) return;
      if (document.querySelector("#text[data-composing]") || (reading.turns && !mayTurn))
        return this.showTexts();
      let { points } = word;
      for (let n = 0; n < reading.turns; n++) points = turned(points);
      this.texts.set(points, this.texts.get(word.points) ?? []);
      const { text, legibility } = reading;
      const read = legibility === "legible" ? withText(word, text) : { ...word, legibility };
      this.store.change([[id, { ...read, points, suggested: true }]], "drawing");
    });
  }

  /** Put the next likeliest reading in place of the selected word's text. */
  async cycle(by: 1 | -1): Promise<void> {
    const word = this.store.get(this.store.selected);
    if (word && !this.texts.has(word.points)) await this.reading(word);
    const texts = word && this.texts.get(word.points);
    if (!(word && texts?.length) || this.store.get(this.store.selected) !== word) return;
    const from = texts.indexOf(word.text);
    this.take(texts.at(from < 0 ? 0 : (from + by) % texts.length) ?? "");
  }

  private take(text: string): void {
    this.store.edit((word) => ({ ...withText(word, text), suggested: true }), "choosing");
  }

  private showTexts(): void {
    const word = this.store.get(this.store.selected);
    const others =
      (word && this.texts.get(word.points))?.filter((text) => text !== word?.text) ?? [];
    const buttons = others.map((text) =>
      make(
        "button",
        {
          tabIndex: -1,
          onmousedown: (event) => event.preventDefault(),
          onclick: () => this.take(text),
        },
        text,
      ),
    );
    need("#readings").replaceChildren(...buttons);
  }

  async snap(): Promise<void> {
    const [id, word] = [this.store.selected, this.store.get(this.store.selected)];
    if (!(id && word)) return;
    try {
      const answer = await this.ask<{ points: number[] | null }>("snap", "snap", {
        points: word.points.flat(),
      });
      const now = this.store.get(id);
      if (!answer || now?.points !== word.points) return;
      if (!answer.points) return notify("No word was found in this outline.");
      this.store.change([[id, { ...now, points: pairs(answer.points), suggested: true }]]);
      this.read(id);
    } catch (error) {
      notify(messageOf(error));
    }
  }
}
