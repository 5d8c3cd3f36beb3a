// The choice of a method, with a control for each option that the server lists for it.

import { $, element } from "./dom.js";

export class Methods {
  #fields = [];

  constructor(methods) {
    const made = methods.map(({ options }) => options.map((option) => ({ option, input: inputFor(option) })));
    $("#method").append(...methods.map(({ name }) => element("option", {}, name)));
    $("#method").onchange = () => {
      const { selectedIndex } = $("#method");
      this.#fields = made[selectedIndex];
      $("#method-hint").textContent = `${methods[selectedIndex].summary}.`;
      $("#method-options").replaceChildren(...this.#fields.map(rowFor));
    };
    $("#method").onchange();
  }

  // As the server takes it.
  get filler() {
    const given = this.#fields.map(({ option, input }) => [option.name, nearest(option, input)]);
    return { method: $("#method").value, options: Object.fromEntries(given.filter(([, value]) => value !== null)) };
  }
}

function inputFor(option) {
  const { type, low, high, odd } = option;
  const step = type === "integer" ? 1 + odd : "any";
  const input = element("input", { type: "number", min: low ?? "", max: high ?? "", step, value: option.default ?? "", placeholder: "auto" });
  input.title = high === null ? `${low} or more` : `From ${low} to ${high}`;
  input.onchange = () => (input.value = nearest(option, input) ?? "");
  return input;
}

function rowFor({ option: { name }, input }) {
  return element("label", { className: "row" }, name[0].toUpperCase() + name.slice(1).replaceAll("_", " "), input);
}

// The allowed value nearest to what is typed, or the default.
function nearest({ type, low, high, odd, default: usual }, { valueAsNumber: typed }) {
  if (Number.isNaN(typed)) return usual ?? null;
  const held = Math.min(Math.max(typed, low ?? -Infinity), high ?? Infinity);
  if (type !== "integer") return held;
  return odd ? 2 * Math.floor(held / 2) + 1 : Math.round(held);
}
