// The pictures that were opened together: a thumbnail and a standing for each.

import { json } from "./api.js";
import { $, element } from "./dom.js";
import { STANDINGS } from "./header.js";
import { complain } from "./notices.js";
import { showDocument, thumbnail } from "./thumbnails.js";

export class Strip {
  #cards = new Map(); // by the id of the document
  #wanted = null; // the last one asked for, which may not have opened yet, or be unable to

  constructor(session, show) {
    Object.assign(this, { session, show });
    session.addEventListener("open", () => this.#follow());
    session.addEventListener("save", () => this.#reload());
    session.addEventListener("change", () => !session.pending && this.#cards.has(session.state?.id) && this.#note(session.state));
  }

  get ids() {
    return [...this.#cards.keys()];
  }

  move(by) {
    const id = this.ids[this.ids.indexOf(this.#wanted) + by];
    if (id) this.#go(id);
  }

  // A picture has joined the group of the one with the id `beside`.
  add(summary, beside) {
    if (this.#cards.has(beside)) this.#note(summary);
    this.session.announce("change");
  }

  // Give a picture its card, or bring that up to date.
  #note(summary) {
    const { id, name, standing } = summary;
    if (!this.#cards.has(id)) {
      const parts = [thumbnail(), element("bdi", {}, name), element("small")];
      this.#cards.set(id, element("button", { title: name, onclick: () => this.#go(id) }, ...parts));
      $("#pictures").append(this.#cards.get(id));
      $("#strip").hidden = this.#cards.size < 2;
    }
    const [canvas, , words] = this.#cards.get(id).children;
    words.textContent = STANDINGS[(words.dataset.standing = standing)];
    showDocument(canvas, summary);
  }

  async #reload() {
    const { state } = this.session;
    const group = state && (await json("GET", `documents/${state.id}/group`).catch(complain));
    if (!group || state.id !== this.session.state?.id) return;
    if (this.ids.some((id, index) => group[index] && group[index].id !== id)) this.#clear();
    for (const summary of group) this.#note(summary);
    this.#highlight();
    this.session.announce("change");
  }

  #go(id) {
    this.show((this.#wanted = id));
  }

  #follow() {
    const id = this.session.state?.id;
    if (!this.#cards.has(id)) {
      this.#clear();
      this.#wanted = id;
      if (id) this.#note(this.session.state);
      this.#reload();
    }
    this.#highlight();
  }

  #clear() {
    this.#cards.clear();
    $("#pictures").replaceChildren();
    $("#strip").hidden = true;
  }

  #highlight() {
    const current = this.session.state?.id;
    for (const [id, card] of this.#cards) card.ariaCurrent = String(id === current);
    this.#cards.get(current)?.scrollIntoView({ block: "nearest", inline: "center" });
  }
}
