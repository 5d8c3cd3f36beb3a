// Tie commands to their buttons and keys, and list the keys.

import { $, element } from "./dom.js";

const shown = (keys) => (/Mac|iP/.test(navigator.platform) ? keys.replace("Ctrl+", "⌘").replace("Shift+", "⇧") : keys);

export function bind(commands, session) {
  const allowed = ({ always, when }) => always || (session.state && (!when || when()));
  for (const command of commands) {
    const { id, name, keys, run, release } = command;
    if (keys) {
      const key = element("dd", {}, element("kbd", {}, shown(keys[0])));
      $("#shortcuts dl").append(element("div", {}, element("dt", {}, name), key));
    }
    if (!id) continue;
    const button = $(`#${id}`);
    button.title = keys ? `${name} (${shown(keys[0])})` : name;
    session.addEventListener("change", () => (button.disabled = !allowed(command)));
    if (release) bindHold(button, run, release);
    else button.onclick = run;
  }

  const find = (event) => commands.find(({ keys }) => keys?.includes(keysOf(event)));
  addEventListener("keydown", (event) => {
    const command = find(event);
    if (!command || isForTarget(event)) return;
    event.preventDefault();
    if (allowed(command) && (!event.repeat || command.repeats)) command.run();
  });
  addEventListener("keyup", ({ key }) => find({ key })?.release?.());
  addEventListener("blur", () => commands.forEach(({ release }) => release?.()));
  // A control that was clicked lets go of the keyboard, so that Enter and Space keep their meanings.
  addEventListener("click", ({ detail, target }) => detail && target.closest("button, input")?.blur());
  addEventListener("pointerdown", ({ target }) => target.closest("#stage") && document.activeElement.blur());
}

function bindHold(button, run, release) {
  button.onpointerdown = run;
  button.onpointerup = button.onpointerleave = button.onblur = release;
  button.onkeydown = button.onkeyup = ({ type, key }) => [" ", "Enter"].includes(key) && (type === "keydown" ? run : release)();
  button.oncontextmenu = (event) => event.preventDefault();
}

function keysOf({ key = "", ctrlKey, metaKey, shiftKey, altKey }) {
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  return (ctrlKey || metaKey) && !altKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name; // with Alt, it is AltGr
}

// Whether the key belongs to what has the focus.
function isForTarget({ target, key }) {
  if ($("dialog[open]") || (key === "Escape" && $(":popover-open"))) return true;
  return [" ", "Enter"].includes(key) && target.closest?.("button, select, input");
}
