/** What the API says of a job. */
import type { WireWord, WireWords } from "./word";

/** `preview` is the same as `photo` unless that is huge. */
export type Photo = Readonly<{
  width: number | null;
  height: number | null;
  photo: string | null;
  preview: string | null;
}>;

export type Job = Readonly<{
  id: number;
  url: string;
  project: number;
  task: "words" | "question" | "answer" | "caption";
  state: string;
  yours: boolean;
  editable: boolean;
  revision: number;
  image: Photo & { name: string | null };
  words: WireWords;
}>;

/** A fault in a word, at a place or in the image. `given` and `right` show a correction. */
export type Issue = Readonly<{
  id: string;
  kind: string;
  word_id: string | null;
  place: [number, number] | null;
  text: string;
  given: WireWord | null;
  right: WireWord | null;
  by: string | null;
  replies: { by: string; text: string }[];
}>;

export type Suspect = Readonly<{
  id: number;
  word_id: string | null;
  source: string;
  reason: string;
  detail: string;
  proposal: WireWord | null;
  score: number;
}>;

export type HelpKind = "suggest" | "click" | "read" | "snap";
/** `suggestions` is null until the photo has been read. */
export type Help = Readonly<{ kinds: HelpKind[]; suggestions: WireWord[] | null }>;

export type Limits = Readonly<{ points: number; characters: number }>;

export const KINDS: Readonly<Record<string, string>> = {
  missing: "Missing word",
  extra: "Not a word",
  loose: "Outline not tight",
  direction: "Wrong direction",
  text: "Wrong text",
  legibility: "Wrong legibility",
  split: "Should be split",
  merge: "Should be merged",
  other: "Note",
};
