// The tools, and which one is in the hand.

import { $, element, icon } from "./dom.js";

const SUBTRACT = "Hold Alt to take marks away instead.";

// `keys` goes on from `hint` where there is a keyboard.
export const TOOLS = {
  brush: {
    name: "Brush", key: "B", kind: "stroke", paint: "hole", sized: true, fills: true,
    hint: "Paint over what should go, with its shadow, or draw a loop round it.", keys: "Hold Shift as you let go to keep marking.",
  },
  select: {
    name: "Select", key: "S", kind: "object", paint: "hole",
    hint: "Click or tap an object, or drag a box round it. Then press Remove.", keys: SUBTRACT,
  },
  lasso: {
    name: "Lasso", key: "L", kind: "lasso", paint: "hole", fills: true,
    hint: "Draw round what should go.", keys: SUBTRACT,
  },
  rectangle: {
    name: "Box", key: "R", kind: "rectangle", paint: "hole", fills: true,
    hint: "Drag a box over a caption, a date stamp or a sign.", keys: SUBTRACT,
  },
  eraser: {
    name: "Unmark", key: "E", kind: "stroke", paint: "erase", sized: true,
    hint: "Rub out marks; the picture is not touched. Protection goes only in a stroke that meets no other mark.",
  },
  guide: {
    name: "Guide", key: "G", kind: "stroke", paint: "guide",
    hint: "Draw where an edge should run through the hole, then press Remove or Try again. It steers until you clear it.",
  },
  protect: {
    name: "Protect", key: "P", kind: "stroke", paint: "avoid", sized: true,
    hint: "Paint over what must never change or be copied. Over the last fill, this brings back what was there.",
  },
  pan: {
    name: "Move", key: "H",
    hint: "Drag to move the picture. With any tool, two fingers move and zoom.", keys: "So do Space and the wheel.",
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

  get chosen() {
    return TOOLS[this.#chosen];
  }

  get current() {
    return TOOLS[this.#borrowed ?? this.#chosen];
  }

  choose(id) {
    this.#chosen = id;
    for (const button of $("#tools").children) button.ariaPressed = String(button.id === `tool-${id}`);
    $("#tool-name").textContent = TOOLS[id].name;
    $("#tool-hint").replaceChildren(TOOLS[id].hint, element("span", { className: "keys" }, ` ${TOOLS[id].keys ?? ""}`));
    this.borrow(null);
  }

  // Use another tool for as long as a key is held.
  borrow(id) {
    this.#borrowed = id;
    $("#stage").dataset.tool = id ?? this.#chosen;
    this.dispatchEvent(new Event("change"));
  }
}
