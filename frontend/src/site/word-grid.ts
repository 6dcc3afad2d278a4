/** The project-wide grid of words, worked by keyboard. Each action is saved at once. */
import { api, messageOf } from "../api";
import { make } from "../dom";
import { type Command, isComposing, startCommands } from "../keys";
import { notify } from "../notice";
import { turned } from "../words/geometry";
import {
  caption,
  fromWire,
  toWire,
  type WireWord,
  type Word,
  withMark,
  withText,
} from "../words/word";

type Entry = {
  row: number | null;
  word: WireWord | null;
  suspect: number | null;
  proposal: WireWord | null;
  dismissed?: boolean;
};
type Corrected = { row: number | null; crop: string | null };

export function startWordGrid(grid: HTMLElement): void {
  const cards = [...grid.querySelectorAll<HTMLElement>("[data-entry]")];
  const entries = new Map(
    cards.map((card) => [card, JSON.parse(card.dataset.entry ?? "") as Entry]),
  );
  let at = 0;

  function go(to: number): void {
    const next = document.querySelector<HTMLAnchorElement>("a[rel=next]");
    if (to >= cards.length) next?.focus();
    else cards[Math.max(to, 0)]?.focus();
  }
  grid.addEventListener("focusin", ({ target }) => {
    at = Math.max(
      cards.findIndex((card) => card.contains(target as Node)),
      0,
    );
    for (const [n, card] of cards.entries()) card.tabIndex = n === at ? 0 : -1;
  });

  /** The keys go on at once. The card says what came of it, when the server has answered. */
  const act =
    (action: (entry: Entry, card: HTMLElement) => Promise<string>, onward = true) =>
    () => {
      const card = cards[at];
      const entry = card && entries.get(card);
      if (!(card && entry) || card.ariaBusy) return;
      const outcome = card.querySelector("output") as HTMLElement;
      card.ariaBusy = "true";
      action(entry, card)
        .then((said) => Object.assign(outcome, { className: "done", textContent: said }))
        .catch((error) => {
          Object.assign(outcome, { className: "error", textContent: messageOf(error) });
          notify(messageOf(error));
        })
        .finally(() => card.removeAttribute("aria-busy"));
      if (onward) go(at + 1);
    };
  const corrected = (
    entry: Entry,
    card: HTMLElement,
    word: WireWord | null,
    { row, crop }: Corrected,
  ) => {
    Object.assign(entry, { row, word, suspect: null, proposal: null });
    (card.querySelector("b") as HTMLElement).textContent = word ? caption(word) : "";
    if (crop) card.querySelector("img")?.setAttribute("src", crop);
    card.querySelector(".doubt")?.remove();
    return word ? "✓ Corrected" : "✓ Deleted";
  };
  const correct = (change: (word: Word) => Word | null, onward = true) =>
    act(async (entry, card) => {
      if (!entry.word) throw new Error("There is no word here yet. Add it with P first.");
      const changed = change(fromWire(entry.word));
      const word = changed && toWire(changed);
      return corrected(
        entry,
        card,
        word,
        await api<Corrected>("POST", `/api/words/${entry.row}/`, { word }),
      );
    }, onward);

  function retype(): void {
    const [card, from] = [cards[at], at];
    const shown = card?.querySelector("b");
    if (!(card && shown)) return;
    const field = make("input", {
      value: entries.get(card)?.word?.text ?? "",
      ariaLabel: "Text of the word",
    });
    field.addEventListener("keydown", (event) => {
      if (isComposing(event) || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      go(from);
      if (event.key === "Enter" && field.value.trim())
        correct((word) => withText(word, field.value))();
    });
    field.addEventListener("blur", () => document.hasFocus() && field.replaceWith(shown));
    shown.replaceWith(field);
    field.focus();
    field.select();
  }

  const columns = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const moves = { Left: () => -1, Right: () => 1, Up: () => -columns(), Down: columns };
  const commands: Command[] = [
    ...Object.entries(moves).map(([key, by]) => ({
      name: key,
      keys: [`Arrow${key}`],
      repeats: true,
      run: () => go(at + by()),
    })),
    {
      name: "apply",
      about: "Apply the correction",
      keys: ["P"],
      run: act(async (entry, card) => {
        if (!entry.proposal) throw new Error("There is no correction to apply.");
        return corrected(
          entry,
          card,
          entry.proposal,
          await api<Corrected>("POST", `/api/suspects/${entry.suspect}/apply/`),
        );
      }),
    },
    {
      name: "dismiss",
      about: "Dismiss",
      keys: ["X"],
      run: act(async (entry) => {
        if (!entry.suspect) throw new Error("This word is not a suspect.");
        await api("POST", `/api/suspects/${entry.suspect}/dismiss/`, {
          dismissed: !entry.dismissed,
        });
        entry.dismissed = !entry.dismissed;
        return entry.dismissed ? "✓ Dismissed" : "";
      }),
    },
    { name: "retype", about: "Retype", keys: ["Enter"], run: retype },
    {
      name: "illegible",
      about: "Illegible",
      keys: ["I"],
      run: correct((word) => withMark({ ...word, legibility: "legible" }, "illegible")),
    },
    {
      name: "non-latin",
      about: "Non-Latin",
      keys: ["N"],
      run: correct((word) => withMark({ ...word, legibility: "legible" }, "non_latin")),
    },
    {
      name: "turn",
      about: "Turn",
      keys: ["R"],
      run: correct((word) => ({ ...word, points: turned(word.points) }), false),
    },
    {
      name: "delete",
      about: "Delete",
      keys: ["Delete"],
      run: () => confirm("Delete this word?") && correct(() => null)(),
    },
    {
      name: "open",
      about: "Open the image",
      keys: ["O"],
      run: () => cards[at]?.querySelector("a")?.click(),
    },
  ];
  startCommands(commands, cards);
  for (const button of document.querySelectorAll("[data-command]")) {
    // The card keeps the focus, and with it its ring.
    button.addEventListener("mousedown", (event) => event.preventDefault());
  }
  if (!document.querySelector("input:focus")) go(0);
}
