/** Words that could not be saved go to a file, which whoever has the image can drop on it. */
import type { Workspace } from "../canvas/workspace";
import { make } from "../dom";
import { notify } from "../notice";
import { fromWire, toWire, type WireWord, type Word } from "../words/word";

export function downloadWords(job: number, words: readonly Word[]): void {
  const file = new Blob([JSON.stringify({ job, words: words.map(toWire) })]);
  make("a", { href: URL.createObjectURL(file), download: `words-${job}.json` }).click();
}

function isWord(word: Partial<WireWord> | null): word is WireWord {
  const points = word?.points;
  const isOutline = Array.isArray(points) && points.length >= 6 && points.every(Number.isFinite);
  const known = ["legible", "illegible", "non_latin", "untranscribed"].includes(
    String(word?.legibility),
  );
  return isOutline && known && typeof word?.text === "string";
}

export function acceptDroppedWords({ stage, store }: Workspace): void {
  stage.element.addEventListener("dragover", (event) => event.preventDefault());
  stage.element.addEventListener("drop", async (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    const saved = await file
      ?.text()
      .then(JSON.parse)
      .catch(() => null);
    if (!(Array.isArray(saved?.words) && saved.words.every(isWord))) {
      return notify(`${file?.name ?? "That"} is not a file of words from this editor.`);
    }
    if (String(saved.job) !== document.body.dataset.ready)
      return notify(`${file?.name} is for another image.`);
    const words = (saved.words as WireWord[]).map(({ points, text, legibility, vertical }) =>
      fromWire({ points, text, legibility, vertical: vertical === true }),
    );
    store.offer(new Map(words.map((word) => [crypto.randomUUID(), word])), { rivals: true });
    notify("The file's words are offered as suggestions, where they differ from those here.");
  });
}
