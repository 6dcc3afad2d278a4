/** On a project's page: edits that a closed page of this browser never got to the server. */

import { make } from "../dom";
import { downloadWords } from "../editor/rescue";
import { forget, leftBehind } from "../editor/shelf";
import { squash } from "../words/word";

export async function showStranded(section: HTMLElement): Promise<void> {
  for (const { key, job, page, unsaved } of await leftBehind(Number(section.dataset.user))) {
    const edits = squash([...(unsaved.sent?.edits ?? []), ...unsaved.queued]);
    const discard = async () => {
      if (!confirm("Discard these edits for good?")) return;
      await forget(key);
      location.reload();
    };
    section.hidden = false;
    section.append(
      make(
        "div",
        { className: "row" },
        make("span", { className: "grow" }, `Words changed: ${edits.length}`),
        make("a", { className: "button primary", href: page }, "Open the image"),
        make(
          "button",
          {
            onclick: () =>
              downloadWords(
                job,
                edits.flatMap(({ after }) => after ?? []),
              ),
          },
          "Download",
        ),
        make("button", { onclick: discard }, "Discard"),
      ),
    );
  }
}
