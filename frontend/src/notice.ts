import { api, messageOf } from "./api";
import { need } from "./dom";

const SECONDS = 7;
let timer: ReturnType<typeof setTimeout> | undefined;

/** A short message that goes away by itself. */
export function notify(message: string): void {
  const notice = need("#notice");
  notice.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => notice.replaceChildren(), SECONDS * 1000);
}

/** Go to another page, and show the message there. */
export function leaveFor(url: string, message: string): void {
  sessionStorage.setItem("notice", message);
  location.assign(url);
}

/** Go on to the next job or review, or to the project's page if there is none. */
export async function goOn(project: number, to: "job" | "review", done: string): Promise<void> {
  await api<{ url: string }>("POST", `/api/projects/${project}/next-${to}/`).then(
    ({ url }) => location.assign(url),
    (error) => leaveFor(`/projects/${project}/`, `${done} ${messageOf(error)}`),
  );
}

export function showCarriedNotice(): void {
  const message = sessionStorage.getItem("notice");
  sessionStorage.removeItem("notice");
  if (message) notify(message);
}
