// Save pictures, to the output folder or as a download, and export their edits or their masks.

import { json, request } from "./api.js";
import { $, element } from "./dom.js";
import { attempt, complain, notify } from "./notices.js";

const LOSSLESS = ["PNG", "TIFF", "BMP"];
const NOTES = { GIF: "At most 256 colours", EXR: "Linear light, in floating point" };
const REFUSED = "The browser did not take the download, so nothing was saved. Allow downloads from this page, and save again.";
const underway = new Set();

export const save = (session, format) => send(session, { ids: [session.state.id], format: format?.toLowerCase() });

export const saveAll = (session, ids) => send(session, { ids, only_edited: true });

// Asking again for what is still being saved does nothing.
async function send(session, body) {
  const key = JSON.stringify([body, session.state.revision]);
  if (underway.has(key)) return;
  underway.add(key);
  await attempt("Saving…", async () => {
    const outcome = await session.queue("Saving…", () => json("POST", "documents/save", body));
    if (outcome) await report(outcome);
    await session.refresh();
    session.announce("save");
  });
  underway.delete(key);
}

async function report({ written, parcel, name, failures, warnings }) {
  const news = written.length ? [`Saved ${written.length > 1 ? `${written.length} pictures, the last ` : ""}as ${written.at(-1)}`] : [];
  if (parcel) {
    element("a", { href: `download/${parcel}`, download: name }).click();
    if (await json("GET", `documents/parcels/${parcel}`)) news.push(`Sent to your downloads: ${name}`);
    else failures.unshift(REFUSED);
  }
  if (news.length || !failures.length) notify(news.join(". ") || "No picture has edits to save.");
  warn([...failures, ...warnings]);
}

// `what` is "layer" or "mask". Neither counts as saving the picture.
export function exportFile(session, what) {
  const { path } = session;
  const label = `Exporting the ${what}…`;
  return session.isDoing(label) || session.queue(label, async () => {
    const response = await request("POST", `${path}/file`, { what });
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notify(`Sent to your downloads: ${name}`);
    warn(JSON.parse(response.headers.get("X-Warnings")) ?? []);
  });
}

function warn(messages) {
  const [first, ...others] = new Set(messages);
  const rest = others.length > 2 ? [...others.slice(0, 2), `And ${others.length - 2} more.`] : others;
  if (first) complain({ message: [first, ...rest].join(" ") });
}

export function listWaysToSave(session) {
  const { format: own, formats, lossless, keeps_blocks: keepsBlocks, output } = session.state;
  const item = (title, note, run) => {
    const onclick = () => {
      $("#save-menu").hidePopover();
      run();
    };
    return element("button", { onclick }, title, element("small", {}, note));
  };
  const note = (format) => {
    if (format === "JPEG" && keepsBlocks) return "As the original; only the edits are new";
    if (NOTES[format]) return NOTES[format];
    const isLossless = format !== "JPEG" && (lossless || LOSSLESS.includes(format));
    const loss = isLossless ? "Lossless" : "All is encoded again, which loses a little detail";
    return format === own && isLossless ? `${loss}; as the original` : loss;
  };
  const ordered = formats.toSorted((a, b) => (b === own) - (a === own));
  const [first, ...others] = ordered.map((format) => item(format, note(format), () => save(session, format)));
  $("#save-menu").replaceChildren(
    ...(output ? [element("p", {}, "Saves to ", element("bdi", {}, output))] : []),
    first,
    item("Edits only", "Download a layer to lay over the original", () => exportFile(session, "layer")),
    element("hr"),
    ...others,
  );
}
