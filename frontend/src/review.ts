/** The page on which an auditor corrects a submission or raises issues, and gives a verdict. */
import { api } from "./api";
import { handIn } from "./canvas/handing";
import { keepLease } from "./canvas/status";
import { Threads } from "./canvas/threads";
import { Workspace } from "./canvas/workspace";
import { need, pageData } from "./dom";
import { Editing } from "./editor/editing";
import { startSaving } from "./editor/saving";
import type { Command } from "./keys";
import { goOn } from "./notice";
import { reviewCommands } from "./review/commands";
import { Doubts } from "./review/doubts";
import { Raised } from "./review/raised";
import { type Issue, type Job, KINDS, type Limits, type Suspect } from "./words/job";
import { caption, same, type WireWords, wordsOf } from "./words/word";

type Review = Readonly<{
  url: string;
  editable: boolean;
  job: Job;
  issues: Issue[];
  earlier_issues: Issue[];
  before: WireWords | null;
  checked: boolean;
  suspects: Suspect[];
}>;

const GRID = "review-in-grid";
const { review, user, limits } = pageData<{ review: Review; user: number; limits: Limits }>();
const url = `/api${review.url}`;
const before = review.before && wordsOf(review.before);
let changesOnly = before !== null;

const threads = new Threads();
const isChanged = (id: string) => !same(before?.get(id) ?? null, store.get(id));
const workspace: Workspace = new Workspace({
  on(id) {
    const suspect = doubts.on(id);
    const doubt = suspect && `${KINDS[suspect.reason] ?? "Doubtful"}? ${suspect.detail}`;
    const change =
      before &&
      isChanged(id) &&
      (!before.has(id) ? "New" : store.get(id)?.pending ? "Deleted" : "Changed");
    const earlier =
      threads.on(id) &&
      (before && !change && threads.isOpen(id) ? "Unchanged. " : "") + threads.on(id);
    return [raised.on(id), doubt, change, earlier].filter(Boolean).join(" · ");
  },
  marks: () => [
    ...(before ? [] : threads.marks()),
    ...[...(before ?? [])]
      .filter(([id]) => isChanged(id))
      .map(([, word]) => ({ points: word.points, caption: `was: ${caption(word)}` })),
    ...[...raised.issues.values()].flatMap(({ place, kind }) =>
      place ? [{ points: [place], caption: KINDS[kind] ?? "" }] : [],
    ),
  ],
  arrange(ids) {
    const shown = changesOnly ? ids.filter((id) => isChanged(id) || threads.isOpen(id)) : ids;
    stage.only = changesOnly ? new Set(shown) : null;
    return shown.toSorted((a, b) => doubts.rank(b) - doubts.rank(a));
  },
});
const { store, stage, grid } = workspace;
const doubts: Doubts = new Doubts(store);
const raised: Raised = new Raised(url, workspace, refresh);

/** The main button, and Ctrl+Enter, accept until there is an issue, and then return. */
function refresh(): void {
  workspace.refresh();
  if (!review.editable) return;
  need("[data-command=accept-image]").classList.toggle("primary", !raised.issues.size);
  need("[data-command=return-image]").classList.toggle("primary", raised.issues.size > 0);
}

async function startAuditing(): Promise<void> {
  const editing = new Editing(workspace, limits);
  const outbox = await startSaving(store, review.job, user, review.url);

  async function decide(verdict: "accepted" | "returned"): Promise<void> {
    const accepting = verdict === "accepted";
    if (accepting && (store.canUndo || editing.drawing.busy) && editing.isBlocked()) return;
    if (accepting && raised.issues.size && !confirm("Accept, with issues that nobody will fix?"))
      return;
    const send = async (revision: number) => {
      await raised.flush();
      await api("POST", `${url}decision/`, {
        verdict,
        revision,
        dismiss: doubts.rejected(accepting),
      });
    };
    if (!(await handIn(`Not ${verdict}.`, () => outbox.conclude(send)))) return;
    localStorage.setItem(GRID, String(grid.shown));
    await goOn(review.job.project, "review", accepting ? "Accepted." : "Returned.");
  }
  const usual = () => (raised.issues.size ? "returned" : "accepted");
  const verdicts: Command[] = [
    {
      name: "decide",
      about: "Accept or, if there are issues, return",
      typing: ["Ctrl+Enter"],
      run: () => void decide(usual()),
    },
    {
      name: "otherwise",
      about: "Give the other verdict",
      typing: ["Ctrl+Shift+Enter"],
      run: () => void decide(usual() === "accepted" ? "returned" : "accepted"),
    },
    { name: "accept-image", run: () => void decide("accepted") },
    { name: "return-image", run: () => void decide("returned") },
  ];
  workspace.bind(
    [
      ...verdicts,
      ...reviewCommands(workspace, raised, doubts),
      ...changeCommands,
      ...editing.commands,
    ],
    editing.field,
  );
  editing.helper.begin(review.job.id, ["click", "read", "snap"]);
  // A word that the resubmission deleted is offered, so that it is listed and can be put back.
  store.offer(new Map([...(before ?? [])].filter(([id]) => !store.get(id))));
  raised.begin(review.issues);
  doubts.add(review.suspects);
  keepLease(() => `${url}lease/`);
  void awaitSuspects();
}

/** A submission that has just arrived may not have been scored yet. */
async function awaitSuspects(): Promise<void> {
  let latest = review;
  for (let wait = 700; !latest.checked; wait = Math.min(wait * 1.3, 20_000)) {
    need("#awaiting").hidden = false;
    await new Promise((resolve) => setTimeout(resolve, wait));
    latest = await api<Review>("GET", url).catch(() => latest);
  }
  need("#awaiting").hidden = true;
  if (latest === review) return;
  doubts.add(latest.suspects);
  refresh();
}

const changeCommands: Command[] = before
  ? [
      {
        name: "changes",
        about: "Only what has changed, or all words",
        keys: ["L"],
        run() {
          changesOnly = !changesOnly;
          need("[data-command=changes]").ariaPressed = String(changesOnly);
          refresh();
        },
      },
    ]
  : [];

grid.before = (id) => (isChanged(id) && !store.get(id)?.pending && before?.get(id)) || null;
workspace.show(review.job);
if (review.editable) {
  threads.show(workspace, review.earlier_issues, before ? "It was returned for" : "Earlier issues");
  await startAuditing();
} else {
  threads.show(workspace, review.issues, "Issues");
  workspace.bind(changeCommands);
}
grid.show(localStorage.getItem(GRID) === "true");
refresh();
workspace.rest();
const [worst] = workspace.list.ids;
if (worst && doubts.on(worst)) store.select(worst);
document.body.dataset.ready = String(review.job.id);
