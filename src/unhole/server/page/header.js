// The name and facts of the open picture, and the choice of light or dark.

import { $ } from "./dom.js";
import { recall, remember } from "./preferences.js";

// The page cannot see where a download ends up, so only a file that the editor wrote is called saved.
export const STANDINGS = { unedited: "No edits", unsaved: "Not saved", sent: "Sent to downloads", saved: "Saved" };

export function describe({ state }) {
  document.title = state ? `${state.standing === "unsaved" ? "• " : ""}${state.name} – unhole` : "unhole";
  if (!state) return;
  const { name, width, height, format, bits, standing } = state;
  $("#name").textContent = name;
  $("#facts").textContent = `${width} × ${height} · ${bits}-bit ${format} · `;
  $("#standing").textContent = STANDINGS[standing];
  $("#standing").dataset.standing = standing;
}

export function offerThemes() {
  const { dataset } = document.documentElement;
  dataset.theme = recall("theme", "");
  $("#theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (dataset.theme || system) === "dark" ? "light" : "dark";
    remember("theme", (dataset.theme = other === system ? "" : other));
  };
}
