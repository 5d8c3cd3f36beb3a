// Get click-to-select ready when its tool is taken up, so that the first click need not wait.

import { request } from "./api.js";
import { $ } from "./dom.js";
import { attempt } from "./notices.js";
import { TOOLS } from "./tools.js";

const LABEL = "Studying the picture… The first time, this downloads a model of 156 MB.";

export function prepareSelecting(session, toolbox, { cannot_select: reason }) {
  let prepared = null;
  if (reason) TOOLS.select.hint = $("#tool-select").title = reason;
  toolbox.addEventListener("change", () => {
    if (!session.state || toolbox.current !== TOOLS.select || prepared === session.path) return;
    prepared = session.path;
    attempt(LABEL, () => request("POST", `${prepared}/embed`));
  });
}
