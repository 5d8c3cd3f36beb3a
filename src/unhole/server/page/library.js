// Choose which picture is open. The list of earlier work lies one step back in the browser's history.

import { json } from "./api.js";
import { $ } from "./dom.js";
import { listWork } from "./listing.js";
import { attempt, complain, notify, withdraw } from "./notices.js";
import { isPicture } from "./picking.js";

export const inLink = (name) => new URLSearchParams(location.hash.slice(1)).get(name);
export const linkedDocument = () => inLink("document")?.match(/^\w+$/)?.[0] ?? null;

export class Library {
  adding = 0; // groups whose files are still being sent
  #wanted = null;

  // `onadd` hears of each picture that joins the open one's group.
  constructor(session, config, onadd) {
    Object.assign(this, { session, config, onadd });
    $("#home").onclick = () => (history.state?.isPicture ? history.back() : this.show(null));
    addEventListener("popstate", () => inLink("key") === null && this.show(linkedDocument()));
  }

  // The document with this id, or with null the list. Of several asked for at once, only the last is opened.
  async show(id) {
    this.#wanted = id;
    await this.session.leave("Opening…", async () => {
      if (id === this.#wanted) this.#enter(id && (await json("GET", `documents/${id}`)));
    });
    if (this.session.state) return;
    await attempt("Opening…", () => listWork((id) => this.show(id)));
    if (!this.session.state) document.body.dataset.screen = "welcome";
  }

  // Open the first that can be read, and send the others while it is being edited. A lone dropped file may be a mask.
  async open(given, isDropped = false) {
    const { suffixes, max_pictures: most } = this.config;
    const files = given.filter(({ name }) => given.length === 1 || isPicture(name, suffixes));
    if (!files.length) return complain({ message: "There are no pictures there, in a format that unhole reads." });
    if (files.length > most) return complain({ message: `There are more than ${most} pictures. Open a smaller folder.` });
    const onto = isDropped && given.length === 1 && this.session.isEditable && this.session.state.id;
    const how = { first: files.length > 1, ...(onto && { onto }) };
    const failures = [];
    const first = await this.session.leave(`Opening ${files[0].name}…`, async () => {
      while (files.length) {
        const file = files.shift();
        const state = await this.#send(file, how, failures);
        if (state) return this.#arrive(state, file, onto);
      }
    });
    if (first && files.length) await this.#addAll(first, files, failures);
    if (failures.length) complain({ message: failures[0] + (failures.length > 1 ? ` ${failures.length - 1} more failed too.` : "") });
  }

  afresh() {
    const { path } = this.session;
    return this.session.leave("Opening…", async () => {
      const { id } = await json("POST", `${path}/afresh`);
      this.#enter(await json("GET", `documents/${id}`));
    });
  }

  // Say so if the picture that has just been opened has come with edits.
  offerAfresh() {
    const { state } = this.session;
    if (state?.can_undo) notify("Your earlier edits are here.", { topic: "resumed", offer: ["Start afresh", () => this.afresh()] });
  }

  async #arrive(state, file, onto) {
    if (state.id === onto) {
      const isMask = state.since !== state.revision;
      await this.session.adopt(state);
      if (isMask) notify(`Marked what ${file.name} marks.`, { offer: ["Open it as a picture", () => this.open([file])] });
      else this.offerAfresh();
    } else {
      const left = this.session.state;
      this.#enter(state);
      if (left?.standing === "unsaved" && left.id !== state.id) notify(`Your edits to ${left.name} are kept. Back leads to them.`);
      this.offerAfresh();
    }
    return state.id;
  }

  async #addAll(beside, files, failures) {
    this.adding++;
    await attempt("Adding pictures…", async (relabel) => {
      for (const [index, file] of files.entries()) {
        relabel(`Adding picture ${index + 2} of ${files.length + 1}…`);
        const summary = await this.#send(file, { beside }, failures);
        if (summary) this.onadd(summary, beside);
      }
    });
    this.adding--;
  }

  // The server's answer; or nothing, with the reason added to `failures`.
  async #send(file, how, failures) {
    const limit = this.config.max_upload;
    try {
      if (file.size > limit) throw new Error(`${file.name} is over the limit of ${limit / 1e6} MB.`);
      return await json("POST", `documents?${new URLSearchParams({ resume: true, ...how })}`, file);
    } catch (error) {
      failures.push(error.message);
    }
  }

  #enter(state) {
    const left = this.session.state;
    withdraw();
    if (!state || !history.state?.isPicture) history.replaceState(null, "", location.pathname);
    if (state) history[history.state?.isPicture ? "replaceState" : "pushState"]({ isPicture: true }, "", `#document=${state.id}`);
    document.body.dataset.screen = state ? "workspace" : "loading";
    if (left) Object.assign($("#return"), { hidden: false, textContent: `Back to ${left.name}`, onclick: () => this.show(left.id) });
    this.session.open(state);
  }
}
