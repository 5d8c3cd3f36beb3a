// Tie commands to their buttons and keys, and list the keys.

import { $, element } from "./dom.js";
import { areForTarget, keysOf, shown } from "./keys.js";

const BACKLOG = 10; // actions: a held key adds no more than these to what is waiting

export function bind(commands, session) {
  const allowed = ({ always, when }) => always || (session.state && (!when || when()));
  for (const command of commands) {
    const { id, name, keys, run, release, repeats } = command;
    if (keys && name) {
      const key = element("dd", {}, element("kbd", {}, shown(keys[0])));
      $("#shortcuts dl").append(element("div", {}, element("dt", {}, name), key));
    }
    if (!id) continue;
    const button = $(`#${id}`);
    button.title = keys ? `${name} (${shown(keys[0])})` : name;
    session.addEventListener("change", () => (button.disabled = !allowed(command)));
    if (release) bindHold(button, run, release);
    else button.onclick = repeats ? () => run() : single(run);
  }

  const find = (pressed) => commands.find(({ keys, when }) => keys?.includes(pressed) && allowed({ when }));
  addEventListener("keydown", (event) => {
    const pressed = keysOf(event);
    const command = find(pressed) ?? commands.find(({ keys }) => keys?.includes(pressed));
    if (!command || areForTarget(pressed, event.target)) return;
    if (allowed(command) || pressed.startsWith("Ctrl+")) event.preventDefault();
    if (allowed(command) && (!event.repeat || (command.repeats && session.pending < BACKLOG))) command.run();
  });
  addEventListener("keyup", ({ key, code }) => find(keysOf({ key, code }))?.release?.());
  addEventListener("blur", () => commands.forEach(({ release }) => release?.()));
  // A control that was clicked lets go of the keyboard, so that Enter and Space keep their meanings.
  addEventListener("click", ({ detail, target }) => detail && target.closest("button, input:not([type=number])")?.blur());
  addEventListener("change", ({ target }) => target.matches("#panel select:hover") && target.blur());
  addEventListener("pointerdown", ({ target }) => target.closest("#stage") && document.activeElement.blur());
}

// A click handler that passes over the second click of a double click.
export const single = (run) => ({ detail }) => detail > 1 || void run();

function bindHold(button, run, release) {
  button.onpointerdown = run;
  button.onpointerup = button.onpointerleave = button.onblur = release;
  button.onkeydown = button.onkeyup = ({ type, key }) => [" ", "Enter"].includes(key) && (type === "keydown" ? run : release)();
  button.oncontextmenu = (event) => event.preventDefault();
}
