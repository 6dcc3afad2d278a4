import { need } from "../dom";
import type { Command } from "../keys";

/** Asks why, and then skips. */
export function skipCommand(skip: (reason: string) => void): Command {
  const dialog = need<HTMLDialogElement>("#skip");
  const reason = need<HTMLInputElement>("#skip input");
  need("#skip form").addEventListener("submit", () => skip(reason.value));
  need("#skip [type=button]").addEventListener("click", () => dialog.close());
  return {
    name: "skip",
    about: "Skip the image, with a reason",
    keys: ["K"],
    when: () => !document.body.classList.contains("exam"),
    run() {
      reason.value = "";
      dialog.showModal();
    },
  };
}
