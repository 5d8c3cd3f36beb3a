// Every command, with its button and its keys. One with `release` lasts for as long as it is held.

import { $ } from "./dom.js";
import { save } from "./saving.js";
import { TOOLS } from "./tools.js";

export function commands({ session, toolbox, options, drawing }) {
  const { camera } = session.stage;
  const act = (label, action, body) => () => session.act(label, action, body?.());
  const method = () => ({ method: options.method });
  const compare = (held) => () => {
    session.stage.compare(held);
    $("#original-badge").hidden = !held;
    $("#compare").ariaPressed = String(held);
  };
  // What is still on its way may make a command possible.
  const soon = (fact) => () => session.pending || session.state[fact];
  const tools = Object.entries(TOOLS).map(([id, { name, key }]) => ({ name, keys: [key], run: () => toolbox.choose(id) }));
  return [
    ...tools,
    { name: "Smaller brush", keys: ["["], repeats: true, run: () => options.resize(options.size / 1.2 - 0.5) },
    { name: "Larger brush", keys: ["]"], repeats: true, run: () => options.resize(options.size * 1.2 + 0.5) },
    { name: "Cancel the stroke", keys: ["Escape"], run: () => drawing.cancel() },
    { name: "Remove what is marked", id: "fill", keys: ["Enter"], when: soon("has_hole"), run: act("Removing…", "fill", method) },
    { name: "Try the last fill again", id: "retry", keys: ["T"], when: soon("can_retry"), run: act("Trying again…", "retry", method) },
    {
      name: "Grow the marks", id: "grow", keys: ["X"], when: soon("has_hole"),
      run: act("Growing…", "grow", () => ({ pixels: session.state.margin })),
    },
    { name: "Clear the marks", id: "clear", keys: ["Delete", "Backspace"], when: () => session.state.marked[2], run: act("Clearing…", "clear") },
    { name: "Undo", id: "undo", keys: ["Ctrl+Z"], when: soon("can_undo"), run: act("Undoing…", "undo") },
    { name: "Redo", id: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], when: () => session.state.can_redo, run: act("Redoing…", "redo") },
    { name: "Hold to see the original", id: "compare", keys: ["C"], run: compare(true), release: compare(false) },
    { name: "Hold to move the picture", keys: ["Space"], run: () => toolbox.borrow("pan"), release: () => toolbox.borrow(null) },
    { name: "Zoom in", id: "zoom-in", keys: ["+", "="], repeats: true, run: () => camera.zoom(Math.SQRT2) },
    { name: "Zoom out", id: "zoom-out", keys: ["-"], repeats: true, run: () => camera.zoom(Math.SQRT1_2) },
    { name: "Fit to the window", id: "fit", keys: ["0"], run: () => camera.fit() },
    { name: "Actual pixels", id: "actual", keys: ["1"], run: () => camera.zoom(1 / camera.scale) },
    { name: "Open a picture", id: "open", keys: ["Ctrl+O"], always: true, run: () => $("#picture-file").click() },
    { name: "Save", id: "save", keys: ["Ctrl+S"], run: () => save(session) },
    { name: "Keyboard shortcuts", id: "help", keys: ["?"], always: true, run: () => $("#shortcuts").showModal() },
    { name: "Mark what a mask file marks", id: "import", run: () => $("#mask-file").click() },
    {
      name: "Download all that is marked or removed, as a mask", id: "export",
      when: () => session.state.has_hole || session.state.has_fill, run: () => save(session, "mask"),
    },
  ];
}
