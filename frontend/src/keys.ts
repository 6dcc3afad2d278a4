/** Shortcuts: bound to keys and buttons, and listed in the help. */
import { make } from "./dom";

export type Command = Readonly<{
  /** Buttons with this `data-command` run it too. */
  name: string;
  /** Without this it is left out of the help, as a variant of another. */
  about?: string;
  keys?: readonly string[];
  /** More keys, which also work in the word's text field. They must be ones that type nothing. */
  typing?: readonly string[];
  /** Of several commands with one key, the first that applies is run. */
  when?(): boolean;
  /** It goes on while its key is held. A held key must not accept image after image. */
  repeats?: boolean;
  run(): void;
}>;

type Keystroke = Pick<
  KeyboardEvent,
  "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey"
>;

/**
 * Names such as "Ctrl+Shift+Z", the likelier first. A key that types no Latin letter or digit is
 * also named by its place, so that every layout has every shortcut.
 */
export function chords(event: Keystroke): string[] {
  // Windows reports AltGr as Ctrl with Alt.
  const altGr = event.ctrlKey && event.altKey;
  const name = (key: string) =>
    [
      ...((event.ctrlKey && !altGr) || event.metaKey ? ["Ctrl"] : []),
      ...(event.altKey && !altGr ? ["Alt"] : []),
      ...(event.shiftKey && /^([a-z]|\w\w+)$/i.test(key) ? ["Shift"] : []),
      key.length === 1 ? key.toUpperCase() : key,
    ].join("+");
  const place = event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  const byPlace = place && !altGr && !/^[a-z\d]$/i.test(event.key);
  return byPlace ? [name(event.key), name(place)] : [name(event.key)];
}

export function isComposing(event: KeyboardEvent): boolean {
  // 229 is how Safari reports the Enter that ends a composition.
  return event.isComposing || event.keyCode === 229;
}

/** Tab, Enter and the arrows are heard only on `home` and in `field`: elsewhere they navigate. */
export function startCommands(
  commands: readonly Command[],
  home: HTMLElement[],
  field?: HTMLElement,
): void {
  addEventListener("keydown", (event) => {
    if (isComposing(event) || event.defaultPrevented) return;
    if (document.body.inert || document.querySelector("dialog[open]")) return;
    const target = event.target as HTMLElement;
    const isTyping = target.matches("input, textarea, select");
    const away = target !== field && !home.some((element) => element === target);
    for (const chord of chords(event)) {
      const navigates = /^(Shift\+)?(Tab|Enter|Arrow\w+)$/.test(chord);
      if (away && (isTyping ? !/^(Ctrl\+(Shift\+)?Enter|Escape)$/.test(chord) : navigates)) return;
      const command = commands.find(
        ({ keys, typing, when }) =>
          (typing?.includes(chord) || (!isTyping && keys?.includes(chord))) && (when?.() ?? true),
      );
      if (!command) continue;
      event.preventDefault();
      if (command.repeats || !event.repeat) command.run();
      return;
    }
  });
  for (const { name, about, keys = [], typing = [], repeats, run } of commands) {
    const shown = [...new Set([...keys.slice(0, 1), ...typing.slice(0, 1)])];
    if (about) {
      const kbd = shown.map((key) => make("kbd", {}, key.replace("Arrow", "")));
      document
        .querySelector("#shortcuts")
        ?.append(make("div", {}, make("dt", {}, ...kbd), make("dd", {}, about)));
    }
    for (const button of document.querySelectorAll<HTMLElement>(`[data-command=${name}]`)) {
      if (about) button.title = `${about} (${shown.join(" or ")})`;
      button.addEventListener("click", (event) => {
        // The second of a double click would act on the next image.
        if (event.detail > 1 && button.closest(".bar") && !repeats) return;
        if (event.detail)
          home
            .findLast((element) => element.checkVisibility() && "home" in element.dataset)
            ?.focus();
        run();
      });
    }
  }
}
