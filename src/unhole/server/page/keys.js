// What a key press is called in the list of commands, and whom it is for.

import { $ } from "./dom.js";

const BY_PLACE = { BracketLeft: "[", BracketRight: "]", Space: "Space" };
const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

export const shown = (keys) => {
  const named = ARROWS[keys] ?? keys;
  return /Mac|iP/.test(navigator.platform) ? named.replace("Ctrl+", "⌘").replace("Shift+", "⇧") : named;
};

export function keysOf({ key = "", code = "", ctrlKey, metaKey, shiftKey, altKey }) {
  // A layout without Latin letters goes by where the key lies.
  const isLatin = /^[!-~]$/.test(key) || /^[A-Z]\w+$/.test(key);
  const placed = isLatin ? null : (BY_PLACE[code] ?? code.match(/^(?:Key|Digit)(.)$/)?.[1]);
  const name = placed ?? (key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key);
  if (altKey && name.startsWith("Arrow")) return `Alt+${name}`; // the browser's Back and Forward
  return (ctrlKey || metaKey) && !altKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name; // with Alt, it is AltGr
}

// Whether the keys belong to what has the focus.
export function areForTarget(keys, target) {
  if ($("dialog:modal") || (keys === "Escape" && $(":popover-open"))) return true;
  if (target.matches?.("input[type=number]")) return !["Enter", "Ctrl+S"].includes(keys);
  if (/^(Arrow|Page)/.test(keys)) return Boolean(target.matches?.("select, input[type=range]"));
  if (keys === "Space" && target.matches?.("input[type=checkbox]")) return true;
  return ["Space", "Enter"].includes(keys) && Boolean(target.closest?.("button, summary, input[type=color]"));
}
