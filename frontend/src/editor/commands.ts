import { ARROWS, isBrowsing } from "../canvas/view-commands";
import type { Workspace } from "../canvas/workspace";
import type { Command } from "../keys";
import { notify } from "../notice";
import { shifted, turned } from "../words/geometry";
import { merge, split } from "../words/pieces";
import { depthOf, sides } from "../words/ribbon";
import type { Change } from "../words/store";
import { type Word, withMark } from "../words/word";
import type { Drawing } from "./drawing";
import type { Helper } from "./helper";
import type { Reshaping } from "./reshaping";

/** Those that apply while an outline is being clicked out. */
export function drawingCommands(drawing: Drawing): Command[] {
  const when = () => drawing.busy;
  return [
    {
      name: "close",
      about: "Close the outline",
      typing: ["Enter"],
      when,
      run: () => drawing.finish(),
    },
    { name: "drop", typing: ["Escape"], when, run: () => drawing.cancel() },
    {
      name: "back",
      about: "Take back the last click",
      keys: ["Backspace", "Delete"],
      typing: ["Ctrl+Z"],
      when,
      run: () => drawing.takeBack(),
    },
  ];
}

export function wordCommands(
  workspace: Workspace,
  helper: Helper,
  field: HTMLInputElement,
): Command[] {
  const { store } = workspace;
  const edit = (change: (word: Word) => Word | null) => () => store.edit(change);
  const isTyping = () => document.activeElement === field;
  const selected = () => store.selection.map((id) => store.get(id) as Word);
  /** The first of the new words takes the place of the first of the old. */
  const replace = (old: readonly string[], words: readonly Word[]) => {
    const made = words.map((word, n): Change => [(n === 0 && old[0]) || crypto.randomUUID(), word]);
    store.change([...old.map((id): Change => [id, null]), ...made]);
    store.select(...made.map(([id]) => id));
    if (!store.selected) workspace.rest();
  };
  const travel = (direction: "undo" | "redo") => () => {
    store[direction]();
    const shown = store.get(store.selected);
    if (shown) workspace.stage.reveal(shown.points, { zoom: false });
    if (!store.selected) workspace.rest();
  };
  return [
    {
      name: "enter",
      about: "Start or finish typing",
      typing: ["Enter"],
      run() {
        if (isTyping()) workspace.rest();
        else field.select();
      },
    },
    {
      name: "other-reading",
      about: "In the text: the machine's next reading",
      typing: ["ArrowDown"],
      when: isTyping,
      run: () => void helper.cycle(1),
    },
    {
      name: "earlier-reading",
      typing: ["ArrowUp"],
      when: isTyping,
      run: () => void helper.cycle(-1),
    },
    {
      name: "illegible",
      about: "Illegible",
      keys: ["I"],
      typing: ["F2"],
      run: edit((w) => withMark(w, "illegible")),
    },
    {
      name: "non-latin",
      about: "Not in Latin script",
      keys: ["N"],
      typing: ["F3"],
      run: edit((w) => withMark(w, "non_latin")),
    },
    {
      name: "vertical",
      about: "Letters stacked vertically",
      keys: ["V"],
      typing: ["F4"],
      run: edit((w) => ({ ...w, vertical: !w.vertical })),
    },
    {
      name: "turn",
      about: "Turn the reading direction",
      keys: ["R"],
      typing: ["F8"],
      run: edit((w) => ({ ...w, points: turned(w.points) })),
    },
    {
      name: "snap",
      about: "Snap the outline tight",
      keys: ["W"],
      typing: ["F9"],
      run: () => void helper.snap(),
    },
    {
      name: "split",
      about: "Split at the spaces",
      keys: ["S"],
      typing: ["Shift+Enter"],
      run() {
        const lines = store.selection.filter((id) => /\s/.test(store.get(id)?.text ?? ""));
        if (lines.length)
          replace(
            lines,
            lines.flatMap((id) => split(store.get(id) as Word)),
          );
        else notify("Type a space where the word should be split.");
      },
    },
    {
      name: "merge",
      about: "Merge the selected words",
      keys: ["M"],
      run() {
        const [first, ...others] = selected();
        if (first && others.length) replace(store.selection, [merge([first, ...others])]);
        else notify("Select the pieces first, with Shift+click or Shift+drag.");
      },
    },
    {
      name: "duplicate",
      about: "Duplicate, a line lower",
      keys: ["D"],
      typing: ["Ctrl+D"],
      run() {
        const drop = 1.15 * Math.max(0, ...selected().map((word) => depthOf(sides(word.points))));
        replace(
          [],
          selected().map((word) => ({ ...word, points: shifted(word.points, 0, drop) })),
        );
      },
    },
    {
      name: "all",
      about: "Select all listed words",
      keys: ["Ctrl+A"],
      run: () => store.select(...workspace.list.ids),
    },
    {
      name: "delete",
      about: "Delete the word, or the chosen corner",
      keys: ["Delete", "Backspace"],
      typing: ["Ctrl+Delete"],
      run() {
        store.edit(() => null);
        workspace.rest();
      },
    },
    { name: "undo", about: "Undo", typing: ["Ctrl+Z"], repeats: true, run: travel("undo") },
    {
      name: "redo",
      about: "Redo",
      typing: ["Ctrl+Shift+Z", "Ctrl+Y"],
      repeats: true,
      run: travel("redo"),
    },
  ];
}

export function shapeCommands(workspace: Workspace, reshaping: Reshaping): Command[] {
  const { store, stage } = workspace;
  const one = () => store.selected !== null;
  const nudges = ARROWS.flatMap(([key, dx, dy]) =>
    [1, 10].map(
      (pixels): Command => ({
        name: `nudge-${key}-${pixels}`,
        about:
          key === "Left" && pixels === 1
            ? "Arrows: nudge, with Shift by 10; with no word, pan"
            : undefined,
        keys: [`${pixels > 1 ? "Shift+" : ""}Arrow${key}`],
        when: () => store.selection.length > 0 && !isBrowsing(workspace),
        repeats: true,
        run: () => reshaping.nudge(dx * pixels, dy * pixels),
      }),
    ),
  );
  return [
    ...nudges,
    {
      name: "corner",
      about: "Choose the next corner, to nudge it",
      keys: ["O"],
      when: one,
      run: () => reshaping.choose((stage.corner ?? -1) + 1),
    },
    {
      name: "add-corner",
      about: "Add a corner after the chosen one",
      keys: ["A"],
      when: one,
      run: () => reshaping.addCorner(),
    },
    {
      name: "remove-corner",
      keys: ["Delete", "Backspace"],
      when: () => stage.corner !== null,
      run: () => reshaping.removeCorner(stage.corner ?? 0),
    },
  ];
}
