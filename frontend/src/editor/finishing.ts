/** Handing a job in, or skipping it. */
import type { Workspace } from "../canvas/workspace";
import type { Command } from "../keys";
import { notify } from "../notice";
import type { Breach } from "../words/rules";
import type { Editing } from "./editing";
import { offered } from "./offers";
import { skipCommand } from "./skipping";

const DOUBTS: Partial<Record<Breach, string>> = {
  space: "Words that hold a space",
  non_latin: "Words typed in another script than Latin",
  doubled: "Outlines that cover the same word",
};

export interface Finish {
  submit(): void;
  skip(reason: string): void;
}

export function finishCommands(workspace: Workspace, editing: Editing, finish: Finish): Command[] {
  const { store } = workspace;
  const hasWords = () => store.entries.some(([, word]) => !word.pending);

  function submit(): void {
    if (editing.isBlocked()) return;
    const doubts = [...editing.breaches()].map(([breach, ids]) => [DOUBTS[breach], ids] as const);
    if (offered(store).length) doubts.push(["Suggestions that will be left out", offered(store)]);
    const lines = doubts.map(([what, ids]) => `${what}: ${ids.length}`);
    if (!hasWords()) lines.push("There are no words, so the image will count as having no text.");
    if (!lines.length || confirm(`${lines.join("\n")}\n\nSubmit all the same?`)) finish.submit();
    else workspace.pick(doubts[0]?.[1][0] ?? null);
  }
  return [
    {
      name: "submit",
      about: "Submit, and take the next image",
      typing: ["Ctrl+Enter"],
      run: submit,
    },
    {
      name: "no-text",
      about: "Submit as having no text",
      typing: ["Ctrl+Shift+Enter"],
      run() {
        if (hasWords()) notify("This image has words. Delete them first.");
        else if (offered(store).length) submit();
        else finish.submit();
      },
    },
    skipCommand(finish.skip),
  ];
}
