import { api } from "../api";
import { need } from "../dom";
import type { Help } from "../words/job";
import type { Store } from "../words/store";
import { fromWire } from "../words/word";

const POLL = 1000;
const KEY = "rejected";

/**
 * Offer a job's suggestions, as soon as there are any. Those that were rejected stay so when the
 * page is opened again. Returns a function to call on leaving the job.
 */
export function startSuggestions(store: Store, job: number, help: Help): () => void {
  const remembered: { job?: number; places?: string[] } = JSON.parse(
    localStorage.getItem(KEY) ?? "{}",
  );
  const rejected = new Set(remembered.job === job ? remembered.places : []);
  let active = true;
  const stop = store.on("edit", (edits) => {
    const decided = edits.filter(({ before, after }) => before?.pending || after?.pending);
    for (const { before, after } of decided) {
      if (after?.pending) rejected.delete(String(after.points));
      else if (!after) rejected.add(String(before?.points));
    }
    if (decided.length) localStorage.setItem(KEY, JSON.stringify({ job, places: [...rejected] }));
  });

  async function offer(): Promise<void> {
    let { suggestions } = help;
    for (let wait = POLL / 2; !suggestions; wait = Math.min(wait * 1.2, 15 * POLL)) {
      need("#awaiting").hidden = false;
      await new Promise((resolve) => setTimeout(resolve, wait));
      if (!active) return;
      suggestions = (await api<Help>("GET", `/api/jobs/${job}/help/`).catch(() => help))
        .suggestions;
      if (!active) return;
    }
    need("#awaiting").hidden = true;
    const words = suggestions.map(fromWire).filter(({ points }) => !rejected.has(String(points)));
    if (words.length)
      store.offer(
        new Map(words.map((word) => [crypto.randomUUID(), { ...word, suggested: true }])),
      );
  }
  void offer();
  return () => {
    active = false;
    stop();
  };
}
