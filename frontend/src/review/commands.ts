import type { Workspace } from "../canvas/workspace";
import type { Command } from "../keys";
import { notify } from "../notice";
import { centre, rounded } from "../words/geometry";
import { KINDS } from "../words/job";
import { fromWire } from "../words/word";
import type { Doubts } from "./doubts";
import type { Raised } from "./raised";

const ABOUT: Record<string, string> = {
  missing: "Issue: a word is missing, at the pointer or the middle of the view",
  other: "A note on the word or, with none selected, on the image",
};

export function reviewCommands(workspace: Workspace, raised: Raised, doubts: Doubts): Command[] {
  const { store, stage } = workspace;
  let lastRaised: HTMLInputElement | null = null;

  const raise = (kind: string) => () => {
    const word = store.get(store.selected);
    if (kind === "other") {
      raised
        .toggle({ kind, word_id: word?.pending ? null : store.selected, place: null, text: "" })
        ?.focus();
    } else if (kind === "missing") {
      const [x, y] = rounded(
        word?.pending
          ? centre(word.points)
          : stage.view.toPhoto(stage.pointer ?? stage.view.middle),
      );
      lastRaised = raised.toggle({
        kind,
        word_id: null,
        place: [x, y],
        text: word?.pending ? word.text : "",
      });
    } else if (!store.selection.length || word?.pending) {
      notify("Select the word first.");
    } else {
      for (const word_id of store.selection.filter((id) => !store.get(id)?.pending)) {
        lastRaised = raised.toggle({ kind, word_id, place: null, text: "" });
      }
    }
  };
  const onward = (act: () => void) => {
    const { ids } = workspace.list;
    const next = ids[ids.indexOf(store.selected ?? "") + 1];
    act();
    workspace.refresh();
    if (next) workspace.pick(next);
  };
  return [
    ...Object.entries(KINDS).map(([kind, name], n) => ({
      name: `raise-${kind}`,
      about: ABOUT[kind] ?? `Issue: ${name.toLowerCase()}`,
      keys: [String(n + 1)],
      run: raise(kind),
    })),
    {
      name: "explain",
      about: "Add text to the issue just raised",
      keys: ["0"],
      run: () => lastRaised?.focus(),
    },
    {
      name: "apply",
      about: "Apply the suspect's correction and go on",
      keys: ["P"],
      run() {
        const suspect = doubts.on(store.selected);
        const proposal = suspect?.proposal;
        if (suspect?.reason === "extra") onward(() => store.edit(() => null));
        else if (!proposal) notify("There is no correction to apply. Change the word yourself.");
        else
          onward(() =>
            store.edit(({ vertical }) => ({
              ...fromWire(proposal),
              vertical,
              suggested: suspect.source !== "consensus",
            })),
          );
      },
    },
    {
      name: "dismiss",
      about: "Dismiss the suspect and go on, or take it up again",
      keys: ["X"],
      run: () =>
        onward(() => {
          if (store.get(store.selected)?.pending) store.edit(() => null);
          else doubts.toggle(store.selected);
        }),
    },
  ];
}
