// The tools, and which one is in the hand.

import { $, element, icon } from "./dom.js";

export const TOOLS = {
  brush: {
    name: "Brush", key: "B", kind: "stroke", paint: "hole", sized: true, fills: true,
    hint: "Paint over what should go, with its shadow. Hold Shift as you let go to keep marking.",
  },
  select: {
    name: "Select", key: "S", kind: "object", paint: "hole",
    hint: "Click an object, or drag a box round it. Touch up the marks if need be, then press Remove.",
  },
  lasso: {
    name: "Lasso", key: "L", kind: "lasso", paint: "hole", fills: true,
    hint: "Draw round what should go. Hold Alt to take marks away instead.",
  },
  rectangle: {
    name: "Box", key: "R", kind: "rectangle", paint: "hole", fills: true,
    hint: "Drag a box over a caption, a date stamp or a sign. Hold Alt to take marks away instead.",
  },
  eraser: {
    name: "Unmark", key: "E", kind: "stroke", paint: "erase", sized: true,
    hint: "Rub out marks of any colour. The picture itself is not touched.",
  },
  guide: {
    name: "Guide", key: "G", kind: "stroke", paint: "guide",
    hint: "Draw where an edge should run through the hole, such as a horizon. Then press Remove or Try again.",
  },
  protect: {
    name: "Protect", key: "P", kind: "stroke", paint: "avoid", sized: true,
    hint: "Paint over what must stay and never be copied into a hole, such as the next person along.",
  },
  pan: {
    name: "Move", key: "H",
    hint: "Drag to move the picture. With any tool, hold Space or use two fingers; scroll or pinch to zoom.",
  },
};

export class Toolbox extends EventTarget {
  #chosen = "brush";
  #borrowed = null;

  constructor() {
    super();
    for (const [id, { name, key }] of Object.entries(TOOLS)) {
      const properties = { id: `tool-${id}`, title: `${name} (${key})`, onclick: () => this.choose(id) };
      $("#tools").append(element("button", properties, icon(id), name));
    }
    this.choose("brush");
  }

  get current() {
    return TOOLS[this.#borrowed ?? this.#chosen];
  }

  choose(id) {
    this.#chosen = id;
    for (const button of $("#tools").children) button.ariaPressed = String(button.id === `tool-${id}`);
    $("#tool-name").textContent = TOOLS[id].name;
    $("#tool-hint").textContent = TOOLS[id].hint;
    this.borrow(null);
  }

  // Use another tool for as long as a key is held.
  borrow(id) {
    this.#borrowed = id;
    $("#stage").dataset.tool = id ?? this.#chosen;
    this.dispatchEvent(new Event("change"));
  }
}
