/** The page's standing with the server. */
import { ApiError, api } from "../api";
import { make, need } from "../dom";

const RENEW_SECONDS = 60;

export type Saving = "saved" | "saving" | ApiError;

export function keepLease(url: () => string): void {
  // A lapsed lease is no loss unless someone takes the work, and then the next save says so.
  setInterval(() => api("POST", url()).catch(() => {}), RENEW_SECONDS * 1000);
}

const reports = new Map<string, { state: Saving; safety: string; extra?: Node }>();

/**
 * Shows the worst that any `source` has reported. `extra` is added to the warning when the server
 * has refused, and is not merely away.
 */
export function showSaving(
  source: string,
  latest: Saving,
  safetyNote = "",
  extraNode?: Node,
): void {
  reports.set(source, { state: latest, safety: safetyNote, extra: extraNode });
  const all = [...reports.values()];
  const failure = all.find(({ state }) => state instanceof ApiError);
  const state =
    failure?.state ?? (all.some(({ state }) => state === "saving") ? "saving" : "saved");
  const failed = state instanceof ApiError;
  const badge = need("#saving");
  badge.dataset.state = failed ? "failed" : state;
  badge.textContent = failed ? "Not saved" : state === "saved" ? "Saved" : "Saving…";
  const banner = need("#banner");
  if (!failed) {
    banner.replaceChildren();
    return;
  }
  const text = `${state.message} ${failure?.safety} `;
  if (banner.textContent?.startsWith(text)) return;
  const signIn = make("a", { href: "/sign-in/", target: "_blank" }, "Sign in again in a new tab");
  banner.replaceChildren(
    text,
    state.status === 401 ? signIn : (!state.passing && failure?.extra) || "",
  );
}
