/** Issues that an audit or an exam has raised, with what was corrected and the replies. */
import { api, messageOf } from "../api";
import { make, need } from "../dom";
import { notify } from "../notice";
import { type Issue, KINDS } from "../words/job";
import { caption, fromWire, type Outline, pairs, type WireWord } from "../words/word";
import type { Notes } from "./look";
import type { Workspace } from "./workspace";

export function summary({ kind, text }: Pick<Issue, "kind" | "text">): string {
  return text ? `${KINDS[kind]}: ${text}` : (KINDS[kind] ?? kind);
}

/** Show an issue's word, or else its place. */
export function visit(
  workspace: Workspace,
  issue: Pick<Issue, "word_id" | "place"> & Partial<Issue>,
): void {
  const elsewhere = (issue.right ?? issue.given)?.points ?? issue.place;
  workspace.pick(issue.word_id);
  if (workspace.store.selected || !elsewhere) return;
  workspace.grid.show(false);
  const points = pairs(elsewhere);
  const around = points.flatMap(
    ([x, y]): Outline => [
      [x - 15, y - 15],
      [x + 15, y + 15],
    ],
  );
  workspace.stage.reveal(points.length > 1 ? points : around);
  workspace.rest();
}

export class Threads implements Notes {
  private issues: readonly Issue[] = [];
  private byWord = new Map<string | null, Issue[]>();

  on(id: string): string {
    return this.byWord.get(id)?.map(summary).join(" · ") ?? "";
  }

  /** Whether the word has an issue that was left for its annotator to fix. */
  isOpen(id: string): boolean {
    return this.byWord.get(id)?.some(({ right }) => !right) ?? false;
  }

  /** Whichever of the two versions is not among the words: the right one, if nobody has fixed it. */
  marks(): { points: Outline; caption: string }[] {
    return this.issues.flatMap(({ given, right, place, by, kind }) => {
      const other = by ? given : right;
      if (other)
        return [
          { points: pairs(other.points), caption: `${by ? "was" : "right"}: ${caption(other)}` },
        ];
      return place ? [{ points: [place], caption: KINDS[kind] ?? kind }] : [];
    });
  }

  show(workspace: Workspace, issues: readonly Issue[], heading: string): void {
    this.issues = issues;
    this.byWord = Map.groupBy(issues, (issue) => issue.word_id);
    need("#feedback").hidden = !issues.length;
    need("#feedback h2").textContent = heading;
    const crops: [HTMLCanvasElement, Outline][] = [];
    const version = (name: string, word: WireWord | null) => {
      if (!word) return [];
      const canvas = make("canvas", { className: "crop", width: 0 });
      crops.push([canvas, fromWire(word).points]);
      return [
        make(
          "figure",
          {},
          canvas,
          make("figcaption", {}, `${name}: `, make("b", {}, caption(word))),
        ),
      ];
    };
    const items = issues.map((issue) => {
      const word = workspace.store.get(issue.word_id);
      const about = word && !issue.right ? `: ${caption(word)}` : "";
      return make(
        "li",
        {},
        make(
          "button",
          { className: "link", onclick: () => visit(workspace, issue) },
          KINDS[issue.kind] + about,
        ),
        make(
          "div",
          { className: "versions" },
          ...version("Given", issue.given),
          ...version("Right", issue.right),
        ),
        ...(issue.by ? [thread(issue)] : []),
      );
    });
    need("#feedback ul").replaceChildren(...items);
    const cut = () => {
      for (const [canvas, points] of crops) workspace.stage.picture.crop(points, canvas);
    };
    workspace.stage.element.addEventListener("pixels", cut, { once: true });
    workspace.refresh();
  }
}

const senders = new WeakMap<Element, () => Promise<void>>();

/** Those that have been typed and not sent. */
export async function sendReplies(): Promise<void> {
  for (const form of document.querySelectorAll("#feedback form")) await senders.get(form)?.();
}

function thread(issue: Issue): HTMLElement {
  const said = (by: string | null, text: string) => make("p", {}, make("b", {}, `${by}: `), text);
  const field = make("input", {
    placeholder: "Reply",
    ariaLabel: "Reply",
    maxLength: 2000,
    required: true,
  });
  const form = make("form", {}, field);
  // Kept until it has arrived, so that sending it again cannot double it.
  let id = crypto.randomUUID();
  const send = async () => {
    const reply = { id, text: field.value };
    if (!reply.text.trim()) return;
    await api("POST", `/api/issues/${issue.id}/replies/`, reply);
    if (reply.id !== id) return;
    form.before(said("You", reply.text));
    [id, field.value] = [crypto.randomUUID(), ""];
  };
  senders.set(form, send);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send().catch((error) => notify(`Not sent. ${messageOf(error)}`));
  });
  // Elsewhere this hands the job in, but in a reply people mean to send that.
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || !field.value) return;
    event.preventDefault();
    form.requestSubmit();
  });
  const opening = issue.text ? [said(issue.by, issue.text)] : [];
  return make("div", {}, ...opening, ...issue.replies.map(({ by, text }) => said(by, text)), form);
}
