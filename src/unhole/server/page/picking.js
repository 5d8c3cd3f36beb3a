// Take files from the pickers, a drop or a paste.

import { single } from "./bindings.js";
import { $ } from "./dom.js";
import { attempt } from "./notices.js";

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

// `open` gets the files, and whether they were dropped or pasted; `mask` gets one file.
export function offerPicking({ suffixes, max_pictures: most }, { open, mask }) {
  for (const input of document.querySelectorAll("input[type=file]")) input.accept = suffixes.join();
  $("#mask-file").accept += ",.json";
  onFiles($("#picture-file"), (files) => open(files));
  onFiles($("#folder-file"), (files) => open(inOrder(files.map((file) => [file.webkitRelativePath, file]))));
  onFiles($("#mask-file"), ([file]) => mask(file));
  $("#pick").onclick = single(() => $("#picture-file").click());
  $("#pick-folder").onclick = single(() => $("#folder-file").click());
  addEventListener("paste", ({ clipboardData: { files } }) => files.length && open([...files], true));
  addEventListener("dragover", (event) => {
    event.preventDefault();
    $("#dropping").hidden = !event.dataTransfer.types.includes("Files");
  });
  addEventListener("dragleave", () => ($("#dropping").hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    $("#dropping").hidden = true;
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    if (entries.some((entry) => entry.isDirectory)) attempt("Reading the folder…", async () => open(await filesIn(entries, suffixes, most)));
    else if (event.dataTransfer.files.length) open([...event.dataTransfer.files], true);
  });
}

function onFiles(input, use) {
  input.onchange = () => {
    if (input.files.length) use([...input.files]);
    input.value = ""; // or the same file could not be chosen twice
  };
}

// From pairs of a path and a file, without what is hidden.
const inOrder = (found) => found.filter(([path]) => !/\/\./.test(path)).sort(([a], [b]) => byName(a, b)).map(([, file]) => file);

export const isPicture = (name, suffixes) => suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));

// It stops once there are more than `most`.
async function filesIn(entries, suffixes, most) {
  const found = [];
  for (const entry of entries) {
    if (found.length > most) break;
    if (entry.isFile && isPicture(entry.name, suffixes)) found.push([entry.fullPath, await new Promise((...ends) => entry.file(...ends))]);
    if (!entry.isDirectory || entry.name.startsWith(".")) continue;
    const reader = entry.createReader();
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) entries.push(...some);
  }
  return inOrder(found);
}
