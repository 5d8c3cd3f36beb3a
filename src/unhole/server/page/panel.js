// The settings panel, which a narrow screen shows only when it is asked for.

import { $ } from "./dom.js";

export const showPanel = (shown) => void ($("#settings").ariaExpanded = String(shown));

const isShown = () => $("#settings").ariaExpanded === "true" && $("#settings").checkVisibility();

export function offerPanel() {
  $("#settings").onclick = () => showPanel(!isShown());
  $("#close-panel").onclick = () => showPanel(false);
}

// A press on the picture while the panel or a menu is open only closes that. False if none is.
export function dismiss() {
  const wasOpen = isShown() || Boolean($(":popover-open"));
  showPanel(false);
  return wasOpen;
}
