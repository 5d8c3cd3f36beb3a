// The commands that find a mask, and those that change the whole picture.

import { json } from "./api.js";
import { $, element } from "./dom.js";
import { showPanel } from "./panel.js";

export function jobs({ session, options, review, colouring, config }) {
  const { aspect } = $("#extend-dialog form").elements;
  aspect.onchange = () => ($("#extend-dialog fieldset").disabled = Boolean(aspect.value));
  $("#things-bar select").append(...config.classes.map((name) => element("option", { selected: name === "car" }, name)));
  for (const type of ["open", "paint"]) session.addEventListener(type, () => $(".bar[open]")?.close());
  for (const bar of document.querySelectorAll("dialog.bar")) bar.addEventListener("focusin", () => colouring.close());
  return [
    { name: "Mark everyone, with what they carry", id: "find-people", run: () => review.findThings("people", "people") },
    { name: "Mark everyone but the main subjects", id: "find-bystanders", run: () => review.findThings("bystanders", "bystanders") },
    {
      name: "Mark all things of one kind, such as cars", id: "find-things",
      run: asking("#things-bar", ({ kind }) => review.findThings(`object:${kind}`, `every ${kind}`), "show"),
    },
    { name: "Mark wires against the sky or a wall", id: "find-wires", run: () => review.find("wires") },
    { name: "Add the shadows of what is marked", id: "find-shadows", when: () => session.state.has_hole, run: () => review.find("shadows") },
    { name: "Mark captions, dates and watermarks", id: "find-text", run: () => review.find("text") },
    { name: "Mark the soft spots that dust on a sensor leaves", id: "find-dust", run: () => review.find("dust") },
    { name: "Mark scratches, cracks and specks", id: "find-scratches", run: () => review.find("scratches") },
    {
      name: "Mark all that has one colour", id: "find-colour",
      run: asking("#colour-bar", ({ colour }) => review.find(`color:${colour}`, "the colour"), "show"),
    },
    { name: "Mark what is transparent", id: "find-alpha", run: () => review.find("alpha", "gaps") },
    { name: "Repair an old photograph", id: "restore", run: asking("#restore-dialog", (fields) => review.restore(fields)) },
    { name: "Give a grey photograph colours", id: "colorize", run: () => colouring.colourise() },
    { name: "Colourise, with dabs of the right colours", id: "paint", run: () => colouring.open() },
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
    $(".bar[open]")?.close();
    $(selector)[show]();
  };
}

const valueOf = (field) => ({ checkbox: field.checked, number: field.valueAsNumber })[field.type] ?? field.value;
