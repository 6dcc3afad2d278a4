/** Loaded by every page. */
import "@fontsource-variable/ibm-plex-sans/wght.css";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/workspace.css";
import "./styles/answering.css";
import { startBulk } from "./site/bulk";
import { startForms } from "./site/forms";
import { keepLive } from "./site/live";
import { showCarriedNotice } from "./site/notice";
import { startUpload } from "./site/upload";

startForms();
showCarriedNotice();
void keepLive();

const upload = document.querySelector<HTMLFormElement>("#upload");
if (upload) startUpload(upload);

const bulk = document.querySelector<HTMLFormElement>("#bulk:has(select)");
if (bulk) startBulk(bulk);

// A page that comes back from the browser's history would show states that have since changed.
addEventListener("pageshow", (event) => event.persisted && location.reload());
