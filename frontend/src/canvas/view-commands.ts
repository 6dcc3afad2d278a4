import { need } from "../dom";
import type { Command } from "../keys";
import { headingOf, sides } from "../words/ribbon";
import { showGuidelines } from "./guidelines";
import type { Workspace } from "./workspace";

const BRIGHTNESSES = [1, 1.6, 2.6];
export const ARROWS = [
  ["Left", -1, 0],
  ["Right", 1, 0],
  ["Up", 0, -1],
  ["Down", 0, 1],
] as const;

/** In the grid and in the list, the arrows choose a word. */
export function isBrowsing({ grid, list }: Workspace): boolean {
  return grid.shown || document.activeElement === list.element;
}

export function viewCommands(workspace: Workspace): Command[] {
  const { stage, store, grid, list } = workspace;
  const press = (name: string, pressed: boolean) => {
    need(`[data-command=${name}]`).ariaPressed = String(pressed);
  };
  const toggle = (what: "outlines" | "labels") => () => {
    stage[what] = !stage[what];
    press(what, stage[what]);
    stage.repaint();
  };
  const zoom = (factor: number) => () =>
    stage.adjust((view) => view.zoom(factor, stage.pointer ?? view.middle));
  const turn = (degrees: number) => () =>
    stage.adjust((view) => view.turnTo(view.angle + (degrees * Math.PI) / 180));
  let brightness = 0;
  return [
    {
      name: "escape",
      about: "Back out: of the outline, the text, the word, the photo",
      typing: ["Escape"],
      run() {
        const focused = document.activeElement as HTMLElement;
        if (focused !== stage.element && focused !== grid.element) workspace.rest();
        else if (store.selection.length) store.select();
        else need(".bar a").focus();
      },
    },
    {
      name: "next",
      about: "Next word; with Shift, the one before",
      typing: ["Tab"],
      when: () => document.activeElement !== list.element,
      repeats: true,
      run: () => workspace.step(1),
    },
    {
      name: "previous",
      typing: ["Shift+Tab"],
      when: () => document.activeElement !== list.element,
      repeats: true,
      run: () => workspace.step(-1),
    },
    ...ARROWS.map(
      ([key, dx, dy]): Command => ({
        name: `arrow-${key}`,
        keys: [`Arrow${key}`],
        repeats: true,
        run() {
          const inList = document.activeElement === list.element;
          if (isBrowsing(workspace)) workspace.step(dx + dy * (inList ? 1 : grid.columns));
          else stage.adjust((view) => view.pan(-60 * dx, -60 * dy));
          if (inList) list.element.focus();
        },
      }),
    ),
    {
      name: "search",
      about: "Search the words",
      keys: ["/"],
      typing: ["Ctrl+F"],
      run: () => list.search.select(),
    },
    {
      name: "crops",
      about: "The photo, or a grid of crops",
      keys: ["C"],
      run() {
        grid.show(!grid.shown);
        workspace.rest();
      },
    },
    { name: "zoom-in", about: "Zoom in", keys: ["+", "="], repeats: true, run: zoom(1.4) },
    { name: "zoom-out", about: "Zoom out", keys: ["-"], repeats: true, run: zoom(1 / 1.4) },
    {
      name: "fit",
      about: "Fit the photo, upright",
      keys: ["F"],
      run: () => stage.adjust((view) => view.fit()),
    },
    {
      name: "rotate-left",
      about: "Rotate the view left; with Shift, by 90°",
      keys: ["Q"],
      repeats: true,
      run: turn(-15),
    },
    {
      name: "rotate-right",
      about: "Rotate the view right; with Shift, by 90°",
      keys: ["E"],
      repeats: true,
      run: turn(15),
    },
    { name: "quarter-left", keys: ["Shift+Q"], run: turn(-90) },
    { name: "quarter-right", keys: ["Shift+E"], run: turn(90) },
    {
      name: "level",
      about: "Rotate the view until the word is level",
      keys: ["U"],
      run() {
        const points = store.get(store.selected)?.points;
        stage.adjust((view) => view.turnTo(points ? -headingOf(sides(points)) : 0));
        if (points) stage.reveal(points);
      },
    },
    {
      name: "brighten",
      about: "Brighten, in two steps",
      keys: ["B"],
      run() {
        brightness = (brightness + 1) % BRIGHTNESSES.length;
        document.body.style.setProperty(
          "--bright",
          brightness ? `brightness(${BRIGHTNESSES[brightness]})` : "none",
        );
        press("brighten", brightness > 0);
      },
    },
    { name: "outlines", about: "Hide or show outlines", keys: ["H"], run: toggle("outlines") },
    { name: "labels", about: "Hide or show texts", keys: ["T"], run: toggle("labels") },
    {
      name: "guidelines",
      about: "The project's guidelines",
      keys: ["G"],
      run: () => void showGuidelines(),
    },
    {
      name: "help",
      about: "This help",
      keys: ["?"],
      typing: ["F1"],
      run: () => need<HTMLDialogElement>("#help").showModal(),
    },
  ];
}
