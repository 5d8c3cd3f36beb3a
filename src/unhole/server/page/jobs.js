// The commands that find a mask, and those that change the whole picture.

import { $ } from "./dom.js";

export function jobs(session) {
  const find = (what) => session.act("Looking…", "find", { what });
  const { aspect } = $("#extend-dialog form").elements;
  aspect.onchange = () => ($("#extend-dialog fieldset").disabled = Boolean(aspect.value));
  return [
    { name: "Mark captions, dates and watermarks", id: "find-text", run: () => find("text") },
    { name: "Mark scratches, cracks and dust", id: "find-scratches", run: () => find("scratches") },
    { name: "Mark all that has one colour", id: "find-colour", run: asking("#colour-dialog", ({ colour }) => find(`color:${colour}`)) },
    { name: "Mark what is transparent", id: "find-alpha", run: () => find("alpha") },
    {
      name: "Repair an old photograph", id: "restore",
      run: asking("#restore-dialog", ({ damage, denoise, fading }) =>
        session.act("Restoring…", "restore", { damage: Boolean(damage), denoise: Boolean(denoise), fading: Boolean(fading) })),
    },
    { name: "Give a grey photograph colours", id: "colorize", run: () => session.act("Colourising…", "colorize") },
    {
      name: "Continue the picture past its borders", id: "extend",
      run: asking("#extend-dialog", (fields) => session.act("Extending…", "extend", fields)),
    },
  ];
}

// Open a dialog, and hand on the fields that are filled in.
function asking(selector, use) {
  const form = $(`${selector} form`);
  form.onsubmit = () => void use(Object.fromEntries([...new FormData(form)].filter(([, value]) => value)));
  form.onreset = (event) => {
    event.preventDefault();
    $(selector).close();
  };
  return () => $(selector).showModal();
}
