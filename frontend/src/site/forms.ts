import { api, messageOf } from "../api";
import { make } from "../dom";
import { leaveFor, notify } from "../notice";

type Answer = { url?: string; changed?: number };

/**
 * A field named `x[]` is a list. A lone checkbox is true or false, and a number marked
 * `data-percent` is sent as a share.
 */
export function fieldsOf(form: HTMLFormElement): Record<string, unknown> {
  const data = new FormData(form);
  const fields: Record<string, unknown> = Object.fromEntries(
    [...data.keys()].map((name) =>
      name.endsWith("[]") ? [name.slice(0, -2), data.getAll(name)] : [name, data.get(name)],
    ),
  );
  for (const input of form.querySelectorAll<HTMLInputElement>("input[name]")) {
    if ("percent" in input.dataset) fields[input.name] = input.valueAsNumber / 100;
    if (input.type === "checkbox" && !input.hasAttribute("value"))
      fields[input.name] = input.checked;
  }
  return fields;
}

export function showError(form: HTMLFormElement, error: unknown): void {
  // A bar has no room for it.
  if (form.closest(".bar")) notify(messageOf(error));
  else form.append(make("p", { className: "error", role: "alert" }, messageOf(error)));
}

/** A form marked `data-api="METHOD"` calls the API, then goes to the `url` in its answer. */
async function send(form: HTMLFormElement): Promise<void> {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.querySelector(".error")?.remove();
  form.ariaBusy = "true";
  try {
    // Not `form.action`, which a field of that name would hide.
    const url = form.getAttribute("action") ?? "";
    const body = form.enctype === "multipart/form-data" ? new FormData(form) : fieldsOf(form);
    const answer = await api<Answer>(form.dataset.api || "POST", url, body);
    if (answer.url) location.assign(answer.url);
    else if (form.dataset.done) leaveFor(location.href, form.dataset.done);
    else if (answer.changed === undefined) location.reload();
    else leaveFor(location.href, `Images changed: ${answer.changed.toLocaleString()}.`);
  } catch (error) {
    showError(form, error);
    form.ariaBusy = null;
  }
}

export function startForms(): void {
  document.addEventListener("submit", (event) => {
    if (event.target instanceof HTMLFormElement && "api" in event.target.dataset) {
      event.preventDefault();
      void send(event.target);
    }
  });
  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement && "submits" in target.dataset) {
      target.form?.requestSubmit();
    }
  });
  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement && target.dataset.copy) {
      void navigator.clipboard.writeText(target.dataset.copy).then(() => {
        target.textContent = "Copied";
      });
    }
  });
}
