// Get click-to-select ready ahead of each click. The wait for its model holds up nothing else.

import { json } from "./api.js";
import { $ } from "./dom.js";
import { attempt, withdraw } from "./notices.js";
import { TOOLS } from "./tools.js";

const STUDYING = "Studying the picture…";
const LOADING = "Loading the model for Select, which the first time is a download of 156 MB. The other tools work meanwhile.";

export class Selecting {
  #job = null; // the newest preparation, with the document that it is for

  constructor(session, toolbox, { cannot_select: reason }) {
    Object.assign(this, { session, toolbox });
    if (reason) TOOLS.select.hint = $("#tool-select").title = reason;
    toolbox.addEventListener("change", () => (this.#isWanted ? this.ready() : this.#drop()));
    session.addEventListener("open", () => this.#drop());
    // After a fill, the picture is studied again.
    session.addEventListener("change", () => {
      if (!this.#job?.isDone || session.pending || this.#job.pixels === session.state.pixels) return;
      this.#job = null;
      this.ready();
    });
  }

  // Resolves to false if it failed, or if the tool was put down or the picture left meanwhile.
  ready() {
    if (this.#job) return this.#job.result;
    const { path, state } = this.session;
    const job = (this.#job = { pixels: state.pixels });
    withdraw("select");
    const prepare = async (relabel) => {
      while (this.#job === job && !(await json("POST", `${path}/embed`))) relabel(LOADING);
      return (job.isDone = true);
    };
    return (job.result = attempt(STUDYING, prepare, "select").then((isReady) => {
      const isCurrent = this.#job === job;
      if (!isReady && isCurrent) this.#job = null; // the next click tries again
      return Boolean(isReady) && isCurrent;
    }));
  }

  get #isWanted() {
    return Boolean(this.session.state) && this.toolbox.chosen === TOOLS.select;
  }

  #drop() {
    this.#job = null;
    withdraw("select");
  }
}
