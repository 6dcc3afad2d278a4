/** The page on which a question, an answer or a caption is written, and that of its audit. */
import { ApiError, api } from "./api";
import { handIn } from "./canvas/handing";
import { keepLease, showSaving } from "./canvas/status";
import { Threads } from "./canvas/threads";
import { Workspace } from "./canvas/workspace";
import { need, pageData } from "./dom";
import { skipCommand } from "./editor/skipping";
import type { Command } from "./keys";
import { goOn, notify } from "./notice";
import { Sender } from "./sender";
import type { Issue, Job } from "./words/job";

const { job, user, review, issues, editable } = pageData<{
  job: Job;
  user: number;
  review: string | null;
  issues: Issue[];
  editable: boolean;
}>();
const url = `/api${review ?? job.url}`;
const field = need<HTMLTextAreaElement>("#written");
const draftKey = `draft/${user}${job.url}`;
const threads = new Threads();
const workspace = new Workspace(threads);
let revision = job.revision;
const sender = new Sender(send);

/** The text stays in the browser until the server has it. */
async function send(): Promise<void> {
  const text = localStorage.getItem(draftKey);
  if (text === null) return;
  try {
    ({ revision } = await api<{ revision: number }>("PUT", `${url}text/`, {
      text,
      base_revision: revision,
    }));
  } catch (error) {
    if (error instanceof ApiError) showSaving("text", error, "Your text is kept in this browser.");
    if (error instanceof ApiError && error.code === "stale_revision") {
      const theirs = await api<Job & { text: string }>("GET", url);
      revision = theirs.revision;
      // Both stay, for the person to choose between.
      if (!field.value.startsWith(theirs.text)) field.value += `\n${theirs.text}`;
      localStorage.setItem(draftKey, field.value);
      notify("This was also changed in another tab. Both texts are here.");
    }
    throw error;
  }
  if (localStorage.getItem(draftKey) !== text) return;
  localStorage.removeItem(draftKey);
  showSaving("text", "saved");
}

async function finish(done: string, act: () => Promise<void>): Promise<void> {
  if (!(await handIn(`Not ${done.toLowerCase()}`, act))) return;
  localStorage.removeItem(draftKey);
  await goOn(job.project, review ? "review" : "job", done);
}

function writingCommands(): Command[] {
  const keep = () => {
    localStorage.setItem(draftKey, field.value);
    showSaving("text", "saving");
    sender.soon();
  };
  const draft = localStorage.getItem(draftKey);
  field.value = draft ?? field.value;
  if (draft !== null) keep();
  field.addEventListener("input", keep);
  field.focus();
  const submit = () => sender.flush().then(() => api("POST", `${url}submit/`, { revision }));
  return [
    {
      name: "submit",
      about: "Submit, and take the next image",
      typing: ["Ctrl+Enter"],
      run: () => void finish("Submitted.", submit),
    },
    skipCommand((reason) => void finish("Skipped.", () => api("POST", `${url}skip/`, { reason }))),
  ];
}

function auditCommands(): Command[] {
  const reason = need<HTMLTextAreaElement>("#reason");
  const issue = `${url}issues/${crypto.randomUUID()}/`;
  const accept = () =>
    finish("Accepted.", () => api("POST", `${url}decision/`, { verdict: "accepted", revision }));
  const giveBack = () =>
    finish("Returned.", async () => {
      if (!reason.value.trim()) throw new Error("Say what should change.");
      await api("PUT", issue, { kind: "other", text: reason.value });
      await api("POST", `${url}decision/`, { verdict: "returned", revision });
    });
  return [
    {
      name: "decide",
      about: "Accept or, if you have given a reason, return",
      typing: ["Ctrl+Enter"],
      run: () => void (reason.value.trim() ? giveBack() : accept()),
    },
    { name: "submit", run: () => void accept() },
    { name: "return-text", run: () => void giveBack() },
    { name: "reason", about: "Say what should change", keys: ["9"], run: () => reason.focus() },
  ];
}

workspace.show(job);
threads.show(workspace, issues, "It was returned for");
workspace.bind(editable ? (review ? auditCommands() : writingCommands()) : []);
if (editable) keepLease(() => `${url}lease/`);
document.body.dataset.ready = String(job.id);
