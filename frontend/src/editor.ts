/** The page of a job: the editor for whoever holds it, and a viewer for others. */
import { api, messageOf } from "./api";
import { handIn } from "./canvas/handing";
import { keepLease } from "./canvas/status";
import { Threads } from "./canvas/threads";
import { Workspace } from "./canvas/workspace";
import { need, pageData } from "./dom";
import { Editing } from "./editor/editing";
import { finishCommands } from "./editor/finishing";
import { feedbackHeading, showHeading, type Work } from "./editor/heading";
import type { Outbox } from "./editor/outbox";
import { startSaving } from "./editor/saving";
import { startSuggestions } from "./editor/suggestions";
import { leaveFor } from "./notice";
import type { Limits, Photo } from "./words/job";

const start = pageData<{ job: Work; user: number; limits: Limits }>();
const threads = new Threads();
const workspace = new Workspace(threads);
const { store, stage } = workspace;
const editing = start.job.editable ? new Editing(workspace, start.limits) : null;
let job = start.job;
let outbox: Outbox | null = null;
let stopSuggestions = () => {};

/** The next job opens in this same page, with its photo already decoded. */
async function open(next: Work): Promise<void> {
  job = next;
  stopSuggestions();
  editing?.drawing.cancel();
  if (editing && !job.exam) stage.element.addEventListener("pixels", prefetch, { once: true });
  showHeading(job);
  workspace.show(job);
  threads.show(workspace, job.issues, feedbackHeading(job));
  editing?.helper.begin(job.id, job.help.kinds);
  if (job.yours) outbox = await startSaving(store, job, start.user, job.url);
  if (editing) stopSuggestions = startSuggestions(store, job.id, job.help);
  document.body.dataset.ready = String(job.id);
  if (!editing && job.yours && job.issues.length) {
    await api("POST", `/api/jobs/${job.id}/feedback-read/`).catch(() => {});
  }
}

function prefetch(): void {
  api<Photo>("POST", `/api/projects/${job.project}/upcoming/`, { after: job.id }).then(
    (photo) => stage.picture.prefetch(photo),
    () => {},
  );
}

async function finish(action: "submit" | "skip", done: string, reason?: string): Promise<void> {
  const send = (revision: number) =>
    api("POST", `/api/jobs/${job.id}/${action}/`, reason ? { reason } : { revision });
  if (!(await handIn(`Not ${done.toLowerCase()}.`, async () => outbox?.conclude(send)))) return;
  // An exam's image comes back with the right words drawn on it.
  if (job.exam) return location.reload();
  try {
    const next = await api<Work>("POST", `/api/projects/${job.project}/next-job/`);
    if (next.task !== "words" || next.exam) return location.assign(next.url);
    history.pushState(null, "", next.url);
    await open(next);
    document.body.inert = false;
    workspace.rest();
  } catch (error) {
    leaveFor(`/projects/${job.project}/`, `${done}. ${messageOf(error)}`);
  }
}

if (editing) {
  const finishing = finishCommands(workspace, editing, {
    submit: () => void finish("submit", "Submitted"),
    skip: (reason) => void finish("skip", "Skipped", reason),
  });
  workspace.bind([...finishing, ...editing.commands], editing.field);
  // A word that needs reading gets the keys; with any other they stay where they were.
  workspace.onPick = () => {
    const [id, word] = [store.selected, store.get(store.selected)];
    const wasTyping = document.activeElement === editing.field;
    if (word && (wasTyping || word.pending || word.legibility === "untranscribed")) editing.type();
    else workspace.rest();
    if (id) editing.helper.read(id);
  };
  keepLease(() => `/api/jobs/${job.id}/lease/`);
} else {
  const onward = need<HTMLFormElement>("#onward");
  workspace.bind([
    {
      name: "onward",
      about: onward.textContent,
      typing: ["Ctrl+Enter"],
      run: () => onward.requestSubmit(),
    },
  ]);
}
addEventListener("popstate", () => location.pathname !== job.url && location.reload());
await open(job);
// A search result links to its word.
if (location.hash) workspace.pick(location.hash.slice(1));
