// Choose which picture is open: by picker, drop, paste, the address bar or the list of earlier work.

import { json, request } from "./api.js";
import { $, element, icon } from "./dom.js";
import { attempt, clearErrors, notify } from "./notices.js";

export class Library {
  constructor(session, { suffixes, max_upload: limit }) {
    Object.assign(this, { session, limit });
    for (const input of document.querySelectorAll("input[type=file]")) input.accept = suffixes.join();
    onFile($("#picture-file"), (file) => this.upload(file));
    onFile($("#mask-file"), (file) => session.act("Reading the mask…", "import", file));
    $("#pick").onclick = () => $("#picture-file").click();
    $("#home").onclick = () => this.show(null);
    addEventListener("paste", ({ clipboardData }) => this.upload(clipboardData.files[0]));
    addEventListener("dragover", (event) => {
      event.preventDefault();
      $("#dropping").hidden = !event.dataTransfer.types.includes("Files");
    });
    addEventListener("dragleave", () => ($("#dropping").hidden = true));
    addEventListener("drop", (event) => {
      event.preventDefault();
      $("#dropping").hidden = true;
      this.upload(event.dataTransfer.files[0]);
    });
  }

  upload(file) {
    if (file?.size > this.limit) notify(`${file.name} is over the limit of ${this.limit / 1e6} MB.`, "alert");
    else if (file) this.session.queue(`Opening ${file.name}…`, async () => this.#enter(await json("POST", "documents", file)));
  }

  // The document with this id, or with null the welcome page.
  async show(id) {
    await this.session.queue("Opening…", async () => this.#enter(id && (await json("GET", `documents/${id}`))));
    if (!this.session.state) await attempt("Opening…", () => this.#welcome());
  }

  async #enter(state) {
    const left = this.session.state;
    clearErrors();
    history.replaceState(null, "", state ? `#document=${state.id}` : location.pathname);
    document.body.dataset.screen = state ? "workspace" : "welcome";
    this.session.open(state);
    if (!left || left.id === state?.id) return;
    if (state && left.unsaved) notify(`Your edits to ${left.name} are kept. The logo leads back to them.`);
    await request("DELETE", `documents/${left.id}?if_unedited=true`);
  }

  async #welcome() {
    const { documents } = await json("GET", "documents");
    const edited = documents.filter((summary) => summary.edited).sort((a, b) => b.unsaved - a.unsaved);
    $("#recent ul").replaceChildren(...edited.map((summary) => this.#row(summary)));
    $("#recent").hidden = !edited.length;
    document.body.dataset.screen = "welcome";
  }

  #row({ id, name, modified, unsaved }) {
    const when = new Date(1000 * modified).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const note = element("small", {}, `${unsaved ? "Not saved" : "Saved"} · ${when}`);
    const discard = async () => {
      if (unsaved && !confirm(`Discard your unsaved edits to ${name}?`)) return;
      await attempt("Discarding…", () => request("DELETE", `documents/${id}`).then(() => this.#welcome()));
    };
    return element(
      "li",
      {},
      element("button", { onclick: () => this.show(id) }, element("bdi", {}, name), note),
      element("button", { onclick: discard, ariaLabel: `Discard ${name}`, title: "Discard" }, icon("close")),
    );
  }
}

function onFile(input, use) {
  input.onchange = () => {
    if (input.files.length) use(input.files[0]);
    input.value = ""; // or the same file could not be chosen twice
  };
}
