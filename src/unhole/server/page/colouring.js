// Colourise, and correct the colours with dabs. Each dab colourises the grey picture again, with all the dabs so far.

import { $ } from "./dom.js";
import { showPanel } from "./panel.js";
import { TOOLS } from "./tools.js";

export class Colouring {
  #last = null; // the document, step and dabs of the last colourising

  constructor(session, toolbox) {
    Object.assign(this, { session, toolbox });
    $("#paint-done").onclick = () => this.close();
    for (const type of ["open", "review"]) session.addEventListener(type, () => this.close());
    toolbox.addEventListener("change", () => toolbox.chosen === TOOLS.brush || this.close());
  }

  // What the brush paints, if it paints colour.
  get colour() {
    return $("#paint-bar").hidden ? null : $("#paint-bar input").value;
  }

  open() {
    this.session.announce("paint");
    this.toolbox.choose("brush");
    showPanel(false);
    $("#paint-bar").hidden = false;
  }

  close() {
    $("#paint-bar").hidden = true;
  }

  // The request is put together when its turn comes, since an earlier dab may still be on its way.
  colourise(dab) {
    const { session } = this;
    let dabs;
    const body = () => {
      const isLast = this.#last?.id === session.state.id && this.#last.step === session.state.position;
      dabs = [...(isLast ? this.#last.dabs : []), ...(dab ? [dab] : [])];
      return { dabs, replaces: isLast ? this.#last.step : null };
    };
    if (!dab && session.isDoing("Colourising…")) return;
    session.act("Colourising…", "colorize", body, dab, ({ id, position }) => (this.#last = { id, step: position, dabs }));
  }
}
