import { api, messageOf } from "../api";
import { need } from "../dom";
import { notify } from "../notice";

const dialog = () => need<HTMLDialogElement>("#guidelines");
const url = () => dialog().dataset.url ?? "";

/** The button says so until the person has opened a version that is new to them. */
export function markGuidelines(version: number): void {
  need("#guidelines-new").hidden = version <= Number(localStorage.getItem(url()) ?? 1);
}

export async function showGuidelines(): Promise<void> {
  try {
    const { version, html } = await api<{ version: number; html: string }>("GET", url());
    // The server has made this from Markdown, in which any HTML stays text.
    need("#guidelines .prose").innerHTML = html;
    need("#guidelines-version").textContent = `Version ${version}`;
    localStorage.setItem(url(), String(version));
    markGuidelines(version);
    dialog().showModal();
  } catch (error) {
    notify(`The guidelines could not be loaded. ${messageOf(error)}`);
  }
}
