/** Loaded by every page. */
import "@fontsource-variable/ibm-plex-sans/wght.css";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/quality.css";
import "./styles/workspace.css";
import "./styles/panel.css";
import "./styles/report.css";
import "./styles/answering.css";
import "./styles/reference.css";
import { showCarriedNotice } from "./notice";
import { startBulk } from "./site/bulk";
import { startFigures } from "./site/figures";
import { startForms } from "./site/forms";
import { keepLive } from "./site/live";
import { startTokens } from "./site/tokens";
import { startUpload } from "./site/upload";

startForms();
showCarriedNotice();
void keepLive();

const upload = document.querySelector<HTMLFormElement>("#upload");
if (upload) startUpload(upload);

const bulk = document.querySelector<HTMLFormElement>("#bulk:has(select)");
if (bulk) startBulk(bulk);

const grid = document.querySelector<HTMLElement>("#word-grid");
if (grid) void import("./site/word-grid").then(({ startWordGrid }) => startWordGrid(grid));

const stranded = document.querySelector<HTMLElement>("#stranded");
if (stranded) void import("./site/stranded").then(({ showStranded }) => showStranded(stranded));

const figure = document.querySelector<HTMLInputElement>("#figure");
if (figure) startFigures(figure);

const token = document.querySelector<HTMLFormElement>("#new-token");
if (token) startTokens(token);

// A page that comes back from the browser's history would show states that have since changed.
addEventListener("pageshow", (event) => event.persisted && location.reload());
