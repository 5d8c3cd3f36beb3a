// The commands that find a mask, and those that change the whole picture.

import { json } from "./api.js";
import { $ } from "./dom.js";
import { showPanel } from "./panel.js";

export function jobs(session, options) {
  const find = (what, called = what) => session.once(`Looking for ${called}…`, "find", { what, margin: options.margin });
  const { aspect } = $("#extend-dialog form").elements;
  aspect.onchange = () => ($("#extend-dialog fieldset").disabled = Boolean(aspect.value));
  session.addEventListener("open", () => $("#colour-bar").close());
  return [
    { name: "Mark captions, dates and watermarks", id: "find-text", run: () => find("text") },
    { name: "Mark scratches, cracks and dust", id: "find-scratches", run: () => find("scratches") },
    {
      name: "Mark all that has one colour", id: "find-colour",
      run: asking("#colour-bar", ({ colour }) => find(`color:${colour}`, "the colour"), "show"),
    },
    { name: "Mark what is transparent", id: "find-alpha", run: () => find("alpha", "gaps") },
    { name: "Repair an old photograph", id: "restore", run: asking("#restore-dialog", (fields) => session.once("Restoring…", "restore", fields)) },
    { name: "Give a grey photograph colours", id: "colorize", run: () => session.once("Colourising…", "colorize") },
    {
      name: "Continue the picture past its borders", id: "extend",
      run: asking("#extend-dialog", (fields) => session.once("Extending…", "extend", { ...fields, ...options.filler })),
    },
  ];
}

// While Find a colour is open, a press on the picture picks the colour there. False if it is not open.
export function pickColour(session, point) {
  if (!$("#colour-bar").open) return false;
  const [x, y] = point.map(Math.floor);
  session.queue("Picking…", async () => ($("#colour-bar input").value = await json("GET", `${session.path}/colour?x=${x}&y=${y}`)));
  return true;
}

// Open a dialog, and hand on the fields that are filled in.
function asking(selector, use, show = "showModal") {
  const form = $(`${selector} form`);
  form.onsubmit = () => {
    const fields = [...form.querySelectorAll("[name]:enabled")].filter(({ value }) => value);
    use(Object.fromEntries(fields.map((field) => [field.name, valueOf(field)])));
  };
  form.onreset = (event) => {
    event.preventDefault();
    $(selector).close();
  };
  return () => {
    showPanel(false);
    $(selector)[show]();
  };
}

const valueOf = (field) => ({ checkbox: field.checked, number: field.valueAsNumber })[field.type] ?? field.value;
