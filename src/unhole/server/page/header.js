// The name and facts of the open picture, and the choice of light or dark.

import { $ } from "./dom.js";
import { recall, remember } from "./preferences.js";

export function describe({ state }) {
  document.title = state ? `${state.unsaved ? "• " : ""}${state.name} – unhole` : "unhole";
  if (!state) return;
  const { name, width, height, format, bits, unsaved, can_undo: changed } = state;
  const standing = unsaved ? ["Not saved"] : changed ? ["Saved"] : [];
  $("#name").textContent = name;
  $("#facts").textContent = [`${width} × ${height}`, `${bits}-bit ${format}`, ...standing].join(" · ");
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
