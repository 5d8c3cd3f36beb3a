// Start the editor: make its parts and introduce them.

import { json } from "./api.js";
import { bind } from "./bindings.js";
import { Chooser } from "./chooser.js";
import { Colouring } from "./colouring.js";
import { commands } from "./commands.js";
import { $, icon } from "./dom.js";
import { Drawing } from "./drawing.js";
import { followGestures } from "./gestures.js";
import { describe, offerThemes } from "./header.js";
import { jobs, pickColour } from "./jobs.js";
import { inLink, Library, linkedDocument } from "./library.js";
import { complain, notify } from "./notices.js";
import { Options } from "./options.js";
import { dismiss, offerPanel } from "./panel.js";
import { offerPicking } from "./picking.js";
import { remember } from "./preferences.js";
import { Review } from "./review.js";
import { listWaysToSave } from "./saving.js";
import { Selecting } from "./selecting.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";
import { Strip } from "./strip.js";
import { Toolbox } from "./tools.js";

async function start() {
  const [token, id] = [inLink("key"), linkedDocument()];
  if (token !== null) {
    await json("GET", "methods", null, { token }); // or any site could replace the token with a wrong one
    remember("token", token);
    history.replaceState(null, "", id ? `#document=${id}` : location.pathname);
  }
  const [config, methods] = await Promise.all([json("GET", "documents"), json("GET", "methods")]);
  const stage = new Stage(config);
  const session = new Session(stage);
  const [toolbox, options, chooser] = [new Toolbox(), new Options(methods), new Chooser(session)];
  const [review, colouring] = [new Review(session, toolbox, options), new Colouring(session, toolbox)];
  const drawing = new Drawing(session, toolbox, options, { selecting: new Selecting(session, toolbox, config), review, colouring });
  const strip = new Strip(session, (id) => library.show(id));
  const library = new Library(session, config, (summary, beside) => strip.add(summary, beside));
  followGestures(stage, drawing, (point) => dismiss() || (!drawing.isPaused && pickColour(session, point)));
  offerPicking(config, { open: (...given) => library.open(...given), mask: (file) => session.act("Reading the mask…", "import", file) });
  bind([...commands({ session, toolbox, options, drawing, chooser, review, colouring, library, strip }), ...jobs({ session, options, review, colouring, config })], session);

  session.addEventListener("change", () => describe(session));
  session.addEventListener("open", () => {
    if (!session.state) return;
    toolbox.choose("brush");
    options.reset(session.state);
    listWaysToSave(session);
  });
  session.addEventListener("job", () => listWaysToSave(session));
  toolbox.addEventListener("change", () => ($("#size").disabled = !toolbox.current.sized));
  for (const source of [toolbox, options]) source.addEventListener("change", () => drawing.hover());
  $("#size").addEventListener("input", () => drawing.hover(stage.camera.stage.map((side) => side / 2)));
  $("#size").addEventListener("change", () => drawing.hover(null));
  stage.ondraw = () => {
    $("#actual").textContent = `${Math.round(100 * stage.camera.scale)}%`;
    drawing.hover();
  };
  addEventListener("beforeunload", (event) => (session.pending || library.adding || session.state?.standing === "unsaved") && event.preventDefault());
  // Another tab may have moved on.
  addEventListener("visibilitychange", () => document.hidden || session.pending || session.refresh().catch(complain));

  await library.show(id);
  if (token === null || !id) return;
  library.offerAfresh();
  const other = config.documents.find(({ standing, discarded, id: its }) => standing === "unsaved" && !discarded && its !== id);
  if (other) notify(`You have unsaved edits to ${other.name}.`, { offer: ["Show all", () => $("#home").click()] });
}

for (const button of document.querySelectorAll("[data-icon]")) button.prepend(icon(button.dataset.icon));
addEventListener("hashchange", () => inLink("key") !== null && location.reload()); // a new link was pasted into this tab
offerThemes();
offerPanel();
start().catch((error) => {
  document.body.dataset.screen = "locked";
  if (error.status !== 401) complain(error);
});
