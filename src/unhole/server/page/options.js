// The settings that shape a stroke and its fill.

import { $ } from "./dom.js";
import { Methods } from "./methods.js";
import { recall, remember } from "./preferences.js";

export class Options extends EventTarget {
  size = 1; // of the brush, in the picture's pixels
  #largest = 1;
  #methods;

  constructor(methods) {
    super();
    this.#methods = new Methods(methods);
    $("#at-once").checked = recall("at-once", true);
    $("#at-once").onchange = () => remember("at-once", this.atOnce);
    $("#margin").oninput = () => this.#show();
    $("#size").oninput = () => this.resize(this.#largest ** $("#size").value);
  }

  get filler() {
    return this.#methods.filler;
  }

  get atOnce() {
    return $("#at-once").checked;
  }

  get margin() {
    return $("#margin").valueAsNumber;
  }

  // Sizes that suit this picture. Those chosen for the last one stay if it was as large.
  reset({ width, height, margin }) {
    const largest = Math.min(Math.max(width / 4, height / 4, 50), 8000);
    if (largest === this.#largest) return;
    this.#largest = largest;
    $("#margin").value = margin;
    this.resize(this.#largest / 8);
  }

  resize(size) {
    this.size = Math.round(Math.min(Math.max(size, 1), this.#largest));
    $("#size").value = Math.log(this.size) / Math.log(this.#largest);
    this.#show();
  }

  #show() {
    $("#size-value").value = $("#size").ariaValueText = `${this.size} px`;
    $("#margin-value").value = `${this.margin} px`;
    for (const slider of [$("#size"), $("#margin")]) slider.style.setProperty("--share", `${(100 * slider.value) / slider.max}%`);
    this.dispatchEvent(new Event("change"));
  }
}
