/** Words on offer: the machine's suggestions, and words from a file. One key takes or drops each. */
import type { Workspace } from "../canvas/workspace";
import { need } from "../dom";
import type { Command } from "../keys";
import type { Store } from "../words/store";

export function offered(store: Store): string[] {
  return store.entries.filter(([, word]) => word.pending).map(([id]) => id);
}

export function offerCommands(workspace: Workspace, field: HTMLInputElement): Command[] {
  const { store, list } = workspace;
  const isOffered = () => store.selection.some((id) => store.get(id)?.pending);
  /** The selected word was on offer when it was selected, whatever has been typed since. */
  let stepping = false;
  store.on("selection", () => {
    stepping = isOffered();
  });
  const update = () => {
    const count = offered(store).length;
    need("#offers").hidden = !count;
    need("#offer-count").textContent = `${count.toLocaleString()} suggested`;
  };
  store.on("words", update);

  const thenNext = (decide: () => void) => () => {
    const from = list.ids.indexOf(store.selected ?? "");
    const onward = [...list.ids.slice(from + 1), ...list.ids.slice(0, from + 1)];
    decide();
    const next = onward.find((id) => store.get(id)?.pending);
    if (next) workspace.pick(next);
    else {
      stepping = false;
      workspace.stage.handles = false;
      workspace.rest();
    }
  };
  const all = (accept: boolean) => () => {
    stepping = false;
    store.change(offered(store).map((id) => [id, accept ? store.get(id) : null]));
    workspace.rest();
  };
  return [
    {
      name: "accept",
      about: "Go to the first suggestion; accept it and go on",
      typing: ["Enter"],
      when: () => stepping || (!store.selection.length && offered(store).length > 0),
      run: thenNext(() => store.edit((word) => word)),
    },
    {
      name: "reject",
      about: "Reject the suggestion and go on",
      typing: ["Delete"],
      // With the caret placed in its text, Delete is for the letters.
      when: () =>
        isOffered() &&
        (document.activeElement !== field ||
          field.value.length === (field.selectionEnd ?? 0) - (field.selectionStart ?? 0)),
      run: thenNext(() => store.edit((word) => (word.pending ? null : word))),
    },
    { name: "accept-all", about: "Accept all suggestions", keys: ["Shift+A"], run: all(true) },
    {
      name: "reject-all",
      about: "Reject all suggestions",
      keys: ["Shift+Delete"],
      run: all(false),
    },
  ];
}
