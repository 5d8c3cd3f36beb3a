// Download the picture, its edits or its mask.

import { json, request } from "./api.js";
import { $, element } from "./dom.js";
import { notify } from "./notices.js";

const LOSSLESS = ["PNG", "TIFF", "BMP"];

export function save(session, what = "picture", format = null) {
  return session.queue("Saving…", async () => {
    const { path } = session;
    const { revision, has_hole: unfinished, format: own, formats } = session.state;
    format ??= formats.includes(own) ? own : "TIFF";
    const response = await request("POST", `${path}/file`, { what, format: format.toLowerCase() });
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notify(`Sent to your downloads: ${name}`);
    for (const warning of JSON.parse(response.headers.get("X-Warnings")) ?? []) notify(warning, "alert");
    if (what === "mask") return;
    if (unfinished) notify("What is still marked has not been removed from it. Press Remove, then save again.", "alert");
    else await session.adopt(await json("POST", `${path}/saved`, { revision }));
  });
}

export function listWaysToSave(session) {
  const { format: own, formats, lossless } = session.state;
  const item = (title, note, ...how) => {
    const onclick = () => {
      $("#save-menu").hidePopover();
      save(session, ...how);
    };
    return element("button", { onclick }, title, element("small", {}, note));
  };
  const note = (format) => {
    if (format === "JPEG") return format === own ? "As the original; only the edits are new" : "Loses a little detail";
    const loss = lossless || LOSSLESS.includes(format) ? "Lossless" : "Loses a little detail";
    return format === own ? `${loss}; as the original` : loss;
  };
  const ordered = formats.toSorted((a, b) => (b === own) - (a === own));
  $("#save-menu").replaceChildren(
    ...ordered.map((format) => item(format, note(format), "picture", format)),
    element("hr"),
    item("Edits only", "A transparent layer to lay over the original", "layer"),
  );
}
