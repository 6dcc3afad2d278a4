import { api } from "../api";
import { need } from "../dom";
import { showError } from "./forms";

/** Upload a picture for the guidelines, and put it in their text where the caret is. */
export function startFigures(chooser: HTMLInputElement): void {
  const text = need<HTMLTextAreaElement>("textarea[name=text]");
  chooser.addEventListener("change", async () => {
    const body = new FormData();
    body.set("file", chooser.files?.[0] ?? "");
    chooser.form?.querySelector(".error")?.remove();
    try {
      const { source } = await api<{ source: string }>("POST", chooser.dataset.url ?? "", body);
      const at = text.selectionEnd;
      text.setRangeText(`\n\n![Say what it shows](${source})\n\n`, at, at);
      text.setSelectionRange(at + 4, at + 21);
      text.focus();
    } catch (error) {
      showError(chooser.form as HTMLFormElement, error);
    }
    chooser.value = "";
  });
}
