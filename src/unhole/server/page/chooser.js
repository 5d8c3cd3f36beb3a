// The fills that Try again offers, beside the present one. Choosing one shows it in the picture.

import { $, element } from "./dom.js";
import { show, thumbnail } from "./thumbnails.js";

export class Chooser {
  #shown = null; // which offer the cards are of
  #wanted = 0;

  constructor(session) {
    this.session = session;
    session.addEventListener("open", () => {
      this.#shown = this.#offered; // one that was left open is over
      this.close();
    });
    session.addEventListener("change", () => this.#follow());
  }

  get isOpen() {
    return !$("#chooser").hidden;
  }

  close() {
    $("#chooser").hidden = true;
  }

  move(by) {
    const { count } = this.session.state.offer;
    this.#choose((this.#wanted + by + count) % count);
  }

  get #offered() {
    const { state } = this.session;
    return state?.offer ? `${state.id} ${state.offer.serial}` : null;
  }

  #choose(index) {
    if (index !== this.#wanted) this.session.act("Showing the fill…", "choose", { index: (this.#wanted = index) });
  }

  #follow() {
    const { state, pending } = this.session;
    const name = this.#offered;
    if (name !== this.#shown) {
      this.#shown = name;
      $("#chooser").hidden = !name;
      $("#fills").replaceChildren(...Array.from({ length: state?.offer?.count ?? 0 }, (_, index) => this.#card(index)));
    }
    if (!name) return;
    if (!pending) this.#wanted = state.offer.chosen;
    for (const [index, card] of [...$("#fills").children].entries()) card.ariaPressed = String(index === state.offer.chosen);
  }

  #card(index) {
    const canvas = thumbnail();
    show(canvas, `${this.session.path}/offer/${index}`, this.#shown);
    return element("button", { onclick: () => this.#choose(index) }, canvas, index ? `Try ${index}` : "Present");
  }
}
