// Every command, with its button and its keys. One with `release` lasts for as long as it is held.
// Of two with the same key, the first that is possible gets it. One without a name is not listed.

import { $ } from "./dom.js";
import { exportFile, save, saveAll } from "./saving.js";
import { TOOLS } from "./tools.js";

export function commands({ session, toolbox, options, drawing, chooser, review, colouring, library, strip }) {
  const { stage } = session;
  const { camera } = stage;
  const act = (label, action, body) => () => session.act(label, action, body?.());
  const once = (label, action, body) => () => session.once(label, action, body?.());
  const filler = () => options.filler;
  // What is still on its way may make a command possible.
  const soon = (fact) => () => session.pending || session.state[fact];
  const [offered, several] = [() => chooser.isOpen, () => strip.ids.length > 1];
  const tools = Object.entries(TOOLS).map(([id, { name, key }]) => ({ name, keys: [key], run: () => toolbox.choose(id) }));
  return [
    ...tools,
    { name: "Smaller brush", keys: ["["], repeats: true, run: () => options.resize(options.size / 1.2 - 0.5) },
    { name: "Larger brush", keys: ["]"], repeats: true, run: () => options.resize(options.size * 1.2 + 0.5) },
    { name: "Keep the chosen fill", id: "keep", keys: ["Enter", "Escape"], when: offered, run: () => chooser.close() },
    { keys: ["Enter"], when: () => $(".bar[open]"), run: () => $(".bar[open] form").requestSubmit() },
    { keys: ["Enter"], when: () => $("#review-restore").checkVisibility(), run: () => $("#review-restore").click() },
    { name: "Cancel", keys: ["Escape"], run: () => (drawing.cancel(), $(".bar[open]")?.close(), review.close(), colouring.close()) },
    { name: "Remove what is marked", id: "fill", keys: ["Enter"], when: soon("has_hole"), run: once("Removing what is marked…", "fill", filler) },
    { name: "Try the last fill again", id: "retry", keys: ["T"], when: soon("can_retry"), run: once("Trying again…", "retry", filler) },
    { name: "Previous fill of those offered", keys: ["ArrowUp"], when: offered, run: () => chooser.move(-1) },
    { name: "Next fill of those offered", keys: ["ArrowDown"], when: offered, run: () => chooser.move(1) },
    {
      name: "Grow the marks", id: "grow", keys: ["X"], repeats: true, when: soon("has_hole"),
      run: act("Growing…", "grow", () => ({ pixels: session.state.margin })),
    },
    {
      name: "Clear all marks but protection", id: "clear", keys: ["Delete", "Backspace"],
      when: () => soon("has_hole")() || session.state.has_guide, run: once("Clearing…", "clear", () => ({})),
    },
    {
      name: "Take all protection away", id: "unprotect", when: () => session.state.has_protection,
      run: once("Unprotecting…", "clear", () => ({ protection: true })),
    },
    { name: "Undo", id: "undo", keys: ["Ctrl+Z"], repeats: true, when: soon("can_undo"), run: act("Undoing…", "undo") },
    { name: "Redo", id: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], repeats: true, when: soon("can_redo"), run: act("Redoing…", "redo") },
    { name: "Hold to see the original", id: "compare", keys: ["C"], run: () => stage.compare(true), release: () => stage.compare(false) },
    { name: "Hold to move the picture", keys: ["Space"], run: () => toolbox.borrow("pan"), release: () => toolbox.borrow(null) },
    { name: "Zoom in", id: "zoom-in", keys: ["+", "="], repeats: true, run: () => camera.zoom(Math.SQRT2) },
    { name: "Zoom out", id: "zoom-out", keys: ["-"], repeats: true, run: () => camera.zoom(Math.SQRT1_2) },
    { name: "Fit to the window", id: "fit", keys: ["0"], run: () => camera.fit() },
    { name: "Actual pixels", id: "actual", keys: ["1"], run: () => camera.zoom(1 / camera.scale) },
    { name: "Previous picture", keys: ["ArrowLeft", "PageUp"], repeats: true, when: several, run: () => strip.move(-1) },
    { name: "Next picture", keys: ["ArrowRight", "PageDown"], repeats: true, when: several, run: () => strip.move(1) },
    { name: "Open pictures", id: "open", keys: ["Ctrl+O"], always: true, run: () => $("#picture-file").click() },
    { name: "Save", id: "save", keys: ["Ctrl+S"], run: () => save(session) },
    { name: "Save all edited pictures", id: "save-all", keys: ["Ctrl+Shift+S"], when: several, run: () => saveAll(session, strip.ids) },
    { name: "Keyboard shortcuts", id: "help", keys: ["?"], always: true, run: () => $("#shortcuts").showModal() },
    { name: "Mark what a mask file marks", id: "import", run: () => $("#mask-file").click() },
    {
      name: "Download all that is marked or removed, as a mask", id: "export",
      when: () => session.state.has_hole || session.state.has_fill, run: () => exportFile(session, "mask"),
    },
    { name: "Begin again from the original; these edits stay in the list", id: "afresh", when: () => session.state.can_undo, run: () => library.afresh() },
  ];
}
