/** Connect an outbox to the server, the browser's storage and the page. */
import { api, messageOf } from "../api";
import { showSaving } from "../canvas/status";
import { make } from "../dom";
import { notify } from "../notice";
import type { Job } from "../words/job";
import type { Store } from "../words/store";
import { toWire } from "../words/word";
import { Outbox } from "./outbox";
import { downloadWords } from "./rescue";
import { openShelf } from "./shelf";

let current: Outbox | null = null;

addEventListener("beforeunload", (event) => {
  if (!current || current.empty) return;
  event.preventDefault();
  current.flush().catch(() => {});
});
addEventListener("online", () => current?.flush().catch(() => {}));

/** `page` is that of the job or of its review; the API has the same path. Ends the last outbox. */
export async function startSaving(
  store: Store,
  job: Job,
  user: number,
  page: string,
): Promise<Outbox> {
  current?.close();
  const shelf = openShelf(user, job.id, page);
  const words = () => store.entries.map(([, word]) => word).filter((word) => !word.pending);
  const rescue = make(
    "button",
    { onclick: () => downloadWords(job.id, words()) },
    "Download these words",
  );
  let safety = "Your edits are kept in this browser.";
  const outbox = new Outbox(store, job.revision, {
    async save({ id, base, edits }) {
      const words = edits.map((edit) => ({ id: edit.id, word: edit.after && toWire(edit.after) }));
      const batch = { id, base_revision: base, edits: words };
      return (await api<{ revision: number }>("POST", `/api${page}edits/`, batch)).revision;
    },
    load: () => api("GET", `/api/jobs/${job.id}/`),
    async shelve(unsaved) {
      await shelf.put(unsaved).catch(() => {
        safety = "Keep this page open: this browser would not store your edits.";
      });
    },
    status: (state) => showSaving("words", state, safety, rescue),
    merged(clashes) {
      const both = clashes
        ? ` Words changed in both places (${clashes}) are kept: check them.`
        : "";
      notify(`This image was also changed in another tab. Both sets of edits are here.${both}`);
    },
  });
  current = outbox;
  await shelf
    .collect((unsaved) => outbox.adopt(unsaved))
    .catch((error) =>
      notify(`Earlier unsaved edits could not be restored yet. ${messageOf(error)}`),
    );
  return outbox;
}
