import { need } from "../dom";
import type { Store } from "../words/store";
import { caption, withText } from "../words/word";

/** The text field and the marks of the selected words. Returns the field. */
export function startWordPanel(store: Store): HTMLInputElement {
  const field = need<HTMLInputElement>("#text");
  const button = (name: string) => need<HTMLButtonElement>(`[data-command=${name}]`);
  let shown: string | null = null;

  function update(): void {
    const [word, count] = [store.get(store.selected), store.selection.length];
    need<HTMLFieldSetElement>("#word").disabled = !count;
    field.disabled = !word;
    // What is typed is left alone while it still means this text, trailing space and all.
    const isComposing = "composing" in field.dataset;
    if (shown !== store.selected || (!isComposing && field.value.trim() !== word?.text)) {
      field.value = word?.text ?? "";
      if (document.activeElement === field) field.select();
    }
    shown = store.selected;
    const unreadable = word?.legibility === "illegible" || word?.legibility === "non_latin";
    const idle = count ? `${count.toLocaleString()} words` : "Draw or select a word";
    field.placeholder = !word ? idle : unreadable ? caption(word) : "Type the word";
    button("illegible").ariaPressed = String(word?.legibility === "illegible");
    button("non-latin").ariaPressed = String(word?.legibility === "non_latin");
    button("vertical").ariaPressed = String(word?.vertical === true);
    button("undo").disabled = !store.canUndo;
    button("redo").disabled = !store.canRedo;
    document.body.classList.toggle("offered", word?.pending === true);
  }

  function commit(): void {
    const word = store.get(shown);
    if (shown && word) store.change([[shown, withText(word, field.value)]], "typing");
  }

  field.addEventListener("input", (event) => !(event as InputEvent).isComposing && commit());
  let beforeSpace: string | null = null;
  // Space is also held down to pan, which must neither stay in the text nor wipe it.
  field.addEventListener("keydown", (event) => {
    const harmful = event.repeat || field.selectionStart !== field.selectionEnd || !field.value;
    if (event.key === " " && !event.isComposing && harmful) event.preventDefault();
    else beforeSpace = event.key === " " ? field.value : null;
  });
  field.addEventListener("keyup", () => {
    beforeSpace = null;
  });
  need("#stage").addEventListener("pointerdown", () => {
    if (beforeSpace === null) return;
    [field.value, beforeSpace] = [beforeSpace, null];
    commit();
  });
  field.addEventListener("compositionstart", () => field.toggleAttribute("data-composing", true));
  field.addEventListener("compositionend", () => {
    field.toggleAttribute("data-composing", false);
    commit();
  });
  store.on("words", update);
  store.on("selection", update);
  update();
  return field;
}
