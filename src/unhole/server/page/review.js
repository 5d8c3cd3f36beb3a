// Find things, and let each find be clicked off and on again while the bar under the picture is shown.

import { json } from "./api.js";
import { $ } from "./dom.js";
import { attempt, withdraw } from "./notices.js";
import { showPanel } from "./panel.js";
import { TOOLS } from "./tools.js";

const LOADING = "Loading the models for Find, which the first time is a download of 323 MB. The other tools work meanwhile.";
const HINTS = {
  things: "Click an outline to mark or keep what is in it. Then press Remove.",
  marks: "Click a mark to keep what is under it. Then press Remove.",
  damage: "Click a mark to keep what is under it. Then press Restore.",
};

export class Review {
  #restoring = null; // the fields of the Restore that waits for its marks to be corrected
  #isPreparing = false;

  constructor(session, toolbox, options) {
    Object.assign(this, { session, toolbox, options });
    $("#review-done").onclick = () => this.close();
    $("#review-restore").onclick = () => this.restore(this.#restoring);
    for (const type of ["open", "job", "fill", "paint"]) session.addEventListener(type, () => this.close());
    session.addEventListener("change", () => {
      const { state, pending } = session;
      if (!pending && !state?.has_hole && !state?.outlines.length) this.close();
      this.#draw();
    });
  }

  get isOpen() {
    return !$("#review-bar").hidden;
  }

  // Whether a click switches a find.
  get switches() {
    return this.isOpen && this.toolbox.current === TOOLS.brush;
  }

  close() {
    $("#review-bar").hidden = true;
    this.#restoring = null;
    this.#draw();
  }

  async find(what, called = what, margin = this.options.margin) {
    const label = `Looking for ${called}…`;
    if (this.session.isDoing(label)) return;
    const { id } = this.session.state;
    await this.session.act(label, "find", { what, margin });
    if (this.session.state?.id === id) this.#open(this.session.state.outlines.length ? "things" : "marks");
  }

  // The wait for the models holds up nothing else.
  async findThings(what, called) {
    if (this.#isPreparing) return;
    const { path } = this.session;
    const isHere = () => this.session.state && this.session.path === path;
    withdraw("find");
    this.#isPreparing = true;
    const isReady = await attempt(`Looking for ${called}…`, async (relabel) => {
      while (isHere() && !(await json("POST", `${path}/prepare`))) relabel(LOADING);
      return isHere();
    }, "find");
    this.#isPreparing = false;
    if (isReady) await this.find(what, called);
  }

  // Damage is shown before it is filled. What has been clicked off is not looked for again.
  async restore({ sensitivity, ...steps }) {
    const { session } = this;
    const { id } = session.state;
    if (session.pending) await session.queue("Restoring…", () => {});
    if (session.state?.id !== id) return;
    if (steps.damage && !this.#restoring && !session.state.has_hole) {
      const state = await session.act("Looking for damage…", "find", { what: sensitivity ? `scratches:${sensitivity}` : "scratches", margin: 1 });
      if (!state || session.state?.id !== id) return;
      if (state.has_hole) return this.#open("damage", steps);
      withdraw("news");
    }
    await session.once("Restoring…", "restore", { ...steps, damage: steps.damage && session.state.has_hole });
  }

  #open(kind, restoring = this.#restoring) {
    const { has_hole: isMarked, outlines } = this.session.state;
    if (!isMarked && !outlines.length) return;
    this.#restoring = restoring;
    this.session.announce("review");
    this.toolbox.choose("brush");
    showPanel(false);
    document.activeElement.blur(); // a dialog that closes gives the keyboard back to its button
    $("#review-bar span").textContent = HINTS[restoring ? "damage" : kind];
    $("#review-restore").hidden = !restoring;
    $("#review-bar").hidden = false;
    this.#draw();
  }

  #draw() {
    const { stage, state } = this.session;
    const outlines = (this.isOpen && state?.outlines) || [];
    if (!outlines.length && !stage.outlines.length) return;
    stage.outlines = outlines;
    stage.redraw(true);
  }
}
