// The list of earlier work, on the welcome page.

import { json } from "./api.js";
import { single } from "./bindings.js";
import { $, element, icon } from "./dom.js";
import { STANDINGS } from "./header.js";
import { attempt, withdraw } from "./notices.js";
import { showDocument, thumbnail } from "./thumbnails.js";

// `open` takes a document's id.
export async function listWork(open) {
  const { documents } = await json("GET", "documents");
  documents.sort((a, b) => (b.standing === "unsaved") - (a.standing === "unsaved"));
  for (const [selector, discarded] of [["#recent", false], ["#discarded", true]]) {
    const rows = documents.filter((summary) => summary.discarded === discarded).map((summary) => row(summary, open));
    $(`${selector} ul`).replaceChildren(...rows);
    $(selector).hidden = !rows.length;
  }
}

// A discarded picture keeps its row until the list is next shown, so no other slides under the pointer.
function row(summary, open) {
  const { id, name, modified, standing, revision, discarded } = summary;
  const when = new Date(1000 * modified).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const note = element("small", {}, discarded ? "Discarded. It is deleted when the editor stops." : `${STANDINGS[standing]} · ${when}`);
  const canvas = thumbnail();
  showDocument(canvas, summary);
  const change = (label, action) => single(() => attempt(label, async () => {
    withdraw("action");
    try {
      made.replaceWith(row(await json("POST", `documents/${id}/${action}`), open));
    } catch (error) {
      if (error.status) await listWork(open); // this list is out of date
      throw error;
    }
  }));
  const other = discarded
    ? element("button", { onclick: change("Bringing it back…", "recover"), ariaLabel: `Bring back ${name}` }, "Undo")
    : element("button", { onclick: change("Discarding…", `discard?revision=${revision}`), ariaLabel: `Discard ${name}`, title: "Discard" }, icon("close"));
  const words = element("span", {}, element("bdi", {}, name), note);
  const made = element("li", {}, element("button", { onclick: single(() => open(id)), disabled: discarded }, canvas, words), other);
  return made;
}
