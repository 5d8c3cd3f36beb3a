// Tell the second press of a double tap or double click, wherever on the page the first one fell.

const PAUSE = 400; // ms
const SLOP = { mouse: 6, pen: 12, touch: 24 }; // CSS pixels

let [down, tap, repeats] = [null, null, false];

export const isNear = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <= (SLOP[a.pointerType] ?? SLOP.mouse);

// Whether the newest press follows a tap at once, in the same place.
export const isRepeat = () => repeats;

addEventListener("pointerdown", (event) => {
  repeats = Boolean(tap) && event.timeStamp - tap.timeStamp < PAUSE && isNear(event, tap) && event.buttons === down.buttons;
  down = event;
}, true);
addEventListener("pointerup", (event) => (tap = down && isNear(event, down) ? event : null), true);
addEventListener("keydown", ({ repeat }) => repeat || (tap = null), true);
