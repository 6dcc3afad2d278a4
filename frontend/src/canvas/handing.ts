import { messageOf } from "../api";
import { notify } from "../notice";
import { sendReplies } from "./threads";

/**
 * Hand work in, with the page out of reach meanwhile. True if it went, and the page then stays so.
 * If not, the person is told why and is back where they were.
 */
export async function handIn(refusal: string, send: () => Promise<void>): Promise<boolean> {
  const focused = document.activeElement as HTMLElement | null;
  document.body.inert = true;
  try {
    await sendReplies();
    await send();
    return true;
  } catch (error) {
    document.body.inert = false;
    focused?.focus();
    notify(`${refusal} ${messageOf(error)}`);
    return false;
  }
}
