import type { Workspace } from "../canvas/workspace";
import type { Command } from "../keys";
import { notify } from "../notice";
import type { Limits } from "../words/job";
import { readingOrder } from "../words/order";
import { ADVICE, BLOCKING, type Breach, breaches } from "../words/rules";
import { drawingCommands, shapeCommands, wordCommands } from "./commands";
import { Drawing } from "./drawing";
import { Helper } from "./helper";
import { offerCommands } from "./offers";
import { acceptDroppedWords } from "./rescue";
import { Reshaping } from "./reshaping";
import { startWordPanel } from "./word-panel";

/** Makes a workspace one in which words can be changed, by their annotator or an auditor. */
export class Editing {
  readonly field: HTMLInputElement;
  readonly helper: Helper;
  readonly drawing: Drawing;
  readonly commands: Command[];

  constructor(
    private readonly workspace: Workspace,
    limits: Limits,
  ) {
    const { stage, store } = workspace;
    const reshaping = new Reshaping(stage, store, limits.points);
    this.field = startWordPanel(store);
    this.helper = new Helper(store);
    this.drawing = new Drawing(workspace, reshaping, this.helper, () => this.type());
    stage.tool = this.drawing;
    this.field.addEventListener("beforeinput", () => this.drawing.settle());
    acceptDroppedWords(workspace);
    const settled = (command: Command): Command => ({
      ...command,
      run: () => {
        if (!this.drawing.unfinished) this.drawing.settle();
        command.run();
      },
    });
    this.commands = [
      ...drawingCommands(this.drawing),
      ...[
        ...offerCommands(workspace, this.field),
        ...shapeCommands(workspace, reshaping),
        ...wordCommands(workspace, this.helper, this.field),
      ].map(settled),
    ];
  }

  /** Give the keys to the text field, where typing replaces what is there. */
  type(): void {
    this.field.focus();
    this.field.select();
  }

  /** The words that break each rule, in reading order. */
  breaches(): Map<Breach, string[]> {
    const { store } = this.workspace;
    const all = store
      .byShape(readingOrder)
      .flatMap((id) => breaches(store, id).map((breach) => ({ id, breach })));
    return new Map(
      [...Map.groupBy(all, ({ breach }) => breach)].map(([breach, found]) => [
        breach,
        found.map(({ id }) => id),
      ]),
    );
  }

  /** If something keeps the words from being handed in, go to it and say so. */
  isBlocked(): boolean {
    if (this.drawing.unfinished) {
      notify("Finish the outline, or drop it with Esc, first.");
      return true;
    }
    this.drawing.settle();
    const [breach, [id] = []] =
      [...this.breaches()].find(([breach]) => BLOCKING.includes(breach)) ?? [];
    if (!(breach && id)) return false;
    this.workspace.pick(id);
    this.type();
    notify(`Finish this word first. ${ADVICE[breach]}`);
    return true;
  }
}
