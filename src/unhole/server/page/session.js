// The open document. Actions reach the server one at a time, in the order in which they were made.

import { json } from "./api.js";
import { attempt, clearErrors, notify } from "./notices.js";

export class Session extends EventTarget {
  state = null;
  pending = 0;
  #last = Promise.resolve();

  constructor(stage) {
    super();
    this.stage = stage;
  }

  get path() {
    return `documents/${this.state.id}`;
  }

  // With null, no document is open.
  open(state) {
    this.state = state;
    this.#announce("open");
    if (state) this.stage.open(state);
    for (const warning of state?.warnings ?? []) notify(warning);
    this.#announce("change");
  }

  // Run `work` after all that was asked for before.
  async queue(label, work) {
    const turn = this.#last;
    this.pending++;
    this.#announce("change");
    this.#last = attempt(label, () => turn.then(work));
    await this.#last;
    this.pending--;
    this.#announce("change");
  }

  // Change the document that is open now. `shape` is shown until the result is.
  act(label, action, body, shape) {
    const { path } = this;
    return this.queue(label, async () => {
      try {
        await this.adopt(await json("POST", `${path}/${action}`, body));
        clearErrors();
      } catch (error) {
        await this.adopt(await json("GET", path)); // a stroke is kept even if its fill fails
        throw error;
      } finally {
        this.stage.shapes.delete(shape);
        this.stage.redraw(true);
      }
    });
  }

  // Take in a newer state. One that skips a revision was changed elsewhere too, such as in another tab.
  async adopt(state) {
    if (state.id !== this.state?.id) return;
    const steps = state.revision - this.state.revision;
    const isKnown = steps === 0 || (steps === 1 && Object.keys(state.changed).length);
    const isResized = state.width !== this.state.width || state.height !== this.state.height;
    const isOther = String(state.jobs) !== String(this.state.jobs);
    this.state = state;
    if (isOther) {
      this.stage.open(state, isResized);
      this.#announce("job");
    }
    for (const warning of state.warnings) notify(warning);
    this.#announce("change");
    await this.stage.update(state, isOther ? {} : isKnown ? state.changed : undefined);
  }

  #announce(type) {
    this.dispatchEvent(new Event(type));
  }
}
