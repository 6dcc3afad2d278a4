import { api } from "../api";
import { need } from "../dom";
import { fieldsOf, showError } from "./forms";

/** Only the answer holds a new token's secret, so it is shown in place, with no reload. */
export function startTokens(form: HTMLFormElement): void {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.querySelector(".error")?.remove();
    form.ariaBusy = "true";
    try {
      const { secret } = await api<{ secret: string }>("POST", form.action, fieldsOf(form));
      const field = need<HTMLInputElement>("#secret input");
      field.value = need("#secret button").dataset.copy = secret;
      form.hidden = true;
      need("#secret").hidden = false;
      field.select();
    } catch (error) {
      showError(form, error);
    }
    form.ariaBusy = null;
  });
}
