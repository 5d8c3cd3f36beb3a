// The open document. Actions reach the server one at a time, in the order in which they were made.

import { json } from "./api.js";
import { attempt, notify, withdraw } from "./notices.js";

export class Session extends EventTarget {
  state = null;
  #labels = []; // of what is running or waiting
  #last = Promise.resolve();
  #leaving = 0;

  constructor(stage) {
    super();
    this.stage = stage;
  }

  get path() {
    return `documents/${this.state.id}`;
  }

  get pending() {
    return this.#labels.length;
  }

  // False while another picture is on its way: an edit would go to the one that is about to vanish.
  get isEditable() {
    return Boolean(this.state) && !this.#leaving;
  }

  isDoing(label) {
    return this.#labels.at(-1) === label;
  }

  // With null, no document is open.
  open(state) {
    this.state = state;
    this.announce("open");
    this.stage.open(state);
    this.#warn(state?.warnings);
    this.announce("change");
  }

  // Run `work` after all that was asked for before. An earlier error goes when it starts.
  async queue(label, work) {
    const turn = this.#last;
    if (!this.pending) withdraw("action");
    this.#labels.push(label);
    this.announce("change");
    const result = await (this.#last = attempt(label, () => turn.then(work)));
    this.#labels.shift();
    this.announce("change");
    return result;
  }

  // `queue`, for work that may open another picture.
  leave(label, work) {
    this.#leaving++;
    this.announce("leave");
    return this.queue(label, () => work().finally(() => this.#leaving--));
  }

  // Change the document that is open now, and resolve to its new state. `shape` is shown until the result is.
  // `body` may be a function that gives it. `done` gets the state before any later action starts.
  async act(label, action, body, shape, done) {
    if (!this.isEditable) return this.stage.forget(shape);
    const { path } = this;
    this.stage.compare(false);
    withdraw("resumed");
    return this.queue(label, async () => {
      try {
        const state = await json("POST", `${path}/${action}`, body instanceof Function ? body() : body);
        done?.(state);
        await this.adopt(state);
        return state;
      } catch (error) {
        await this.refresh().catch(() => {}); // a stroke is kept even if its fill fails
        throw error;
      } finally {
        this.stage.forget(shape);
      }
    });
  }

  // `act`, unless the same was just asked for and has not been done.
  once(label, action, body) {
    return this.isDoing(label) || this.act(label, action, body);
  }

  async refresh() {
    if (this.state) await this.adopt(await json("GET", this.path));
  }

  // Take in a newer state. One that does not follow from the last was changed elsewhere too, such as in another tab.
  async adopt(state) {
    if (state.id !== this.state?.id || state.revision < this.state.revision) return;
    const follows = state.since === this.state.revision;
    const isResized = state.width !== this.state.width || state.height !== this.state.height;
    const isOther = String(state.jobs) !== String(this.state.jobs);
    const isFilled = state.pixels !== this.state.pixels;
    this.state = state;
    if (isFilled) this.announce("fill");
    if (isOther) {
      this.stage.open(state, isResized);
      this.announce("job");
    }
    this.#warn(state.warnings);
    const shown = this.stage.update(state, isOther ? {} : follows ? state.changed : undefined);
    this.announce("change");
    await shown;
  }

  #warn(warnings) {
    if (warnings?.length) notify(warnings.join(" "));
  }

  announce(type) {
    this.dispatchEvent(new Event(type));
  }
}
