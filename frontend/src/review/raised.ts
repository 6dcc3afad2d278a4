import { ApiError, api } from "../api";
import { showSaving } from "../canvas/status";
import { summary, visit } from "../canvas/threads";
import type { Workspace } from "../canvas/workspace";
import { make, need } from "../dom";
import { isComposing } from "../keys";
import { Sender } from "../sender";
import { type Issue, KINDS } from "../words/job";
import { caption } from "../words/word";

type Draft = Pick<Issue, "kind" | "word_id" | "place" | "text">;

/** The issues that this review raises. They are kept in the browser until the server has them. */
export class Raised {
  readonly issues = new Map<string, Draft>();
  private readonly unsaved = new Set<string>();
  private readonly sender = new Sender(() => this.drain());

  constructor(
    private readonly url: string,
    private readonly workspace: Workspace,
    private readonly onChange: () => void,
  ) {
    addEventListener("beforeunload", (event) => this.unsaved.size && event.preventDefault());
  }

  on(word: string): string {
    return [...this.issues.values()]
      .filter(({ word_id }) => word_id === word)
      .map(summary)
      .join(" · ");
  }

  /** Those that the server has, and what a page that has ended never sent. */
  begin(saved: readonly Issue[]): void {
    const unsent = new Map<string, Draft | null>(
      JSON.parse(localStorage.getItem(this.url) ?? "[]"),
    );
    for (const issue of saved) if (!unsent.has(issue.id)) this.show(issue.id, issue);
    for (const [id, draft] of unsent) {
      if (draft) this.show(id, draft);
      this.set(id, draft);
    }
  }

  /** Returns its text field. */
  private show(id: string, { kind, word_id, place, text }: Draft): HTMLInputElement {
    const { workspace } = this;
    const issue = { kind, word_id, place, text };
    const word = workspace.store.get(word_id);
    const name = word ? `${KINDS[kind]}: ${caption(word)}` : (KINDS[kind] ?? kind);
    const field = make("input", {
      value: text,
      placeholder: "Say more, if it helps",
      ariaLabel: name,
      maxLength: 2000,
    });
    const remove = () => {
      item.remove();
      this.set(id, null);
      workspace.rest();
    };
    const item = make(
      "li",
      { id },
      make(
        "div",
        { className: "row" },
        make("button", { className: "link grow", onclick: () => visit(workspace, issue) }, name),
        make(
          "button",
          { className: "link", ariaLabel: `Withdraw ${name}`, onclick: remove },
          "Withdraw",
        ),
      ),
      field,
    );
    field.addEventListener("input", () => this.set(id, { ...issue, text: field.value.trim() }));
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey || isComposing(event)) return;
      event.preventDefault();
      workspace.rest();
    });
    this.issues.set(id, issue);
    need("#raised").append(item);
    return field;
  }

  /** Raising an issue that a word already has withdraws it. Returns the new one's text field. */
  toggle(issue: Draft): HTMLInputElement | null {
    const [known] =
      [...this.issues].find(
        ([, { kind, word_id, text }]) =>
          word_id && word_id === issue.word_id && kind === issue.kind && !text,
      ) ?? [];
    const id = known ?? crypto.randomUUID();
    document.getElementById(id)?.remove();
    const field = known ? null : this.show(id, issue);
    field?.scrollIntoView({ block: "nearest" });
    this.set(id, known ? null : issue);
    return field;
  }

  private set(id: string, issue: Draft | null): void {
    if (issue) this.issues.set(id, issue);
    else this.issues.delete(id);
    this.unsaved.add(id);
    showSaving("issues", "saving");
    this.keep();
    this.sender.soon();
    this.onChange();
  }

  flush(): Promise<void> {
    return this.sender.flush();
  }

  private keep(): void {
    const drafts = [...this.unsaved].map((id) => [id, this.issues.get(id) ?? null]);
    if (drafts.length) localStorage.setItem(this.url, JSON.stringify(drafts));
    else localStorage.removeItem(this.url);
  }

  private async drain(): Promise<void> {
    try {
      for (const id of this.unsaved) {
        const issue = this.issues.get(id);
        await api(issue ? "PUT" : "DELETE", `${this.url}issues/${id}/`, issue);
        this.unsaved.delete(id);
        if (issue !== this.issues.get(id)) this.unsaved.add(id);
        this.keep();
      }
      showSaving("issues", "saved");
    } catch (error) {
      if (error instanceof ApiError)
        showSaving("issues", error, "Your issues are kept in this browser.");
      throw error;
    }
  }
}
