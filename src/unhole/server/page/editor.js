// Start the editor: make its parts and introduce them.

import { json } from "./api.js";
import { bind } from "./bindings.js";
import { commands } from "./commands.js";
import { $, icon } from "./dom.js";
import { Drawing } from "./drawing.js";
import { followGestures } from "./gestures.js";
import { describe, offerThemes } from "./header.js";
import { jobs } from "./jobs.js";
import { Library } from "./library.js";
import { complain, notify } from "./notices.js";
import { Options } from "./options.js";
import { remember } from "./preferences.js";
import { listWaysToSave } from "./saving.js";
import { prepareSelecting } from "./selecting.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";
import { Toolbox } from "./tools.js";

async function start() {
  const link = new URLSearchParams(location.hash.slice(1));
  const id = link.get("document")?.match(/^\w+$/)?.[0] ?? null;
  if (link.has("key")) {
    await json("GET", "methods", null, link.get("key")); // or any site could replace the token with a wrong one
    remember("token", link.get("key"));
    history.replaceState(null, "", id ? `#document=${id}` : location.pathname);
  }
  const [config, methods] = await Promise.all([json("GET", "documents"), json("GET", "methods")]);
  const stage = new Stage(config);
  const session = new Session(stage);
  const [toolbox, options] = [new Toolbox(), new Options(methods)];
  const drawing = new Drawing(session, toolbox, options);
  followGestures(stage, drawing);
  prepareSelecting(session, toolbox, config);
  bind([...commands({ session, toolbox, options, drawing }), ...jobs(session)], session);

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
  $("#settings").onclick = ({ currentTarget: button }) => (button.ariaExpanded = String(button.ariaExpanded !== "true"));
  addEventListener("beforeunload", (event) => (session.pending || session.state?.unsaved) && event.preventDefault());

  await new Library(session, config).show(id);
  const others = config.documents.filter((other) => other.unsaved && other.id !== id);
  if (link.has("key") && id && others.length) notify(`You have unsaved edits to ${others[0].name}. The logo leads back to them.`);
}

for (const button of document.querySelectorAll("[data-icon]")) button.prepend(icon(button.dataset.icon));
addEventListener("hashchange", () => location.reload()); // a new link was pasted into this tab
offerThemes();
start().catch((error) => {
  document.body.dataset.screen = "locked";
  if (error.status !== 401) complain(error);
});
