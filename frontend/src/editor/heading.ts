/** What the editor says about the job as a whole. */
import { markGuidelines } from "../canvas/guidelines";
import { need } from "../dom";
import type { Help, Issue, Job } from "../words/job";

type Exam = Readonly<{
  number: number;
  images: number;
  state: string;
  score: number | null;
  image_score: number | null;
  pass_mark: number;
}>;

export type Work = Job &
  Readonly<{
    help: Help;
    issues: Issue[];
    exam: Exam | null;
    guidelines: number;
    /** The page of one of the person's images that an auditor has corrected. */
    corrected: string | null;
  }>;

const percent = (share: number | null) => `${Math.floor(100 * (share ?? 0))}%`;

function examText(
  { number, images, state, score, image_score, pass_mark }: Exam,
  sitting: boolean,
): string {
  if (sitting)
    return `Exam, image ${number} of ${images}. Outline and type every word, with no machine help. ${percent(pass_mark)} passes.`;
  const image = `This image: ${percent(image_score)} right.`;
  if (state === "passed") return `${image} You have passed the exam, with ${percent(score)}.`;
  if (state === "failed")
    return `${image} You scored ${percent(score)} in all, and ${percent(pass_mark)} is needed.`;
  return `${image} Dotted outlines show the right words.`;
}

export function showHeading(work: Work): void {
  const badge = need("#state");
  badge.hidden = work.editable && work.state !== "returned";
  badge.className = `state ${work.state}`;
  badge.textContent = work.state.replace(/^./, (letter) => letter.toUpperCase());
  need("#exam").textContent = work.exam && examText(work.exam, work.editable);
  const corrected = need<HTMLAnchorElement>("#corrected");
  corrected.hidden = !work.corrected;
  corrected.href = work.corrected ?? "";
  document.body.classList.toggle("exam", work.exam !== null);
  document.querySelector("#history")?.setAttribute("href", `${work.url}history/`);
  markGuidelines(work.guidelines);
}

export function feedbackHeading({ exam, state, issues: [first] }: Work): string {
  if (exam || !first?.by) return "Where it differs from the right words";
  return `${state === "accepted" ? "Corrected" : "Returned"} by ${first.by}`;
}
