// Mouse, touch and pen on the stage: one pointer draws or drags, and two fingers move and zoom.

import { isNear, isRepeat } from "./taps.js";

const PEN_ERASER = 32; // in PointerEvent.buttons
const PALM = 60; // CSS pixels: a wider touch is no finger
const AFTER_PEN = 500; // ms for which a touch is still taken for the hand that holds the pen

// `claims(point)` says whether a press had another use. For `drawing`, see drawing.js.
export function followGestures(stage, drawing, claims) {
  const { node, camera } = stage;
  const pointers = new Map(); // where each one that is down was last seen
  let stroke = null; // the press that began it, whether that came straight after a tap, and whether it has moved since
  let penSeen = -Infinity;

  function abandon() {
    if (stroke) drawing.cancel();
    stroke = null;
  }

  // The first finger of a pinch begins a stroke too, but has hardly moved when the second lands.
  function isPalm({ pointerType, timeStamp, width, height }) {
    if (pointerType !== "touch") return false;
    const isBusy = stroke && (stroke.moved || stroke.press.pointerType !== "touch");
    return isBusy || timeStamp - penSeen < AFTER_PEN || (stroke && Math.max(width, height) > PALM);
  }

  node.onpointerdown = (event) => {
    if (isPalm(event)) return;
    if (event.pointerType === "pen") pointers.clear();
    abandon();
    const point = camera.toPicture(stage.place(event));
    const erases = Boolean(event.buttons & PEN_ERASER);
    const mayDraw = !pointers.size && (event.button === 0 || erases);
    if (mayDraw && claims(point)) return;
    pointers.set(event.pointerId, stage.place(event));
    node.setPointerCapture(event.pointerId);
    if (mayDraw && drawing.begin(point, { erases, subtracts: event.altKey })) stroke = { press: event, repeats: isRepeat(), moved: false };
  };

  node.onpointermove = (event) => {
    const place = stage.place(event);
    drawing.hover(event.pointerType === "touch" ? null : place);
    if (!pointers.has(event.pointerId)) return;
    const before = spread(pointers);
    pointers.set(event.pointerId, place);
    if (stroke) stroke.moved ||= !isNear(event, stroke.press);
    if (stroke && !drawing.isPaused) {
      const events = event.getCoalescedEvents?.() ?? [];
      for (const each of events.length ? events : [event]) drawing.extend(camera.toPicture(stage.place(each)));
    } else {
      const after = spread(pointers);
      camera.pan(after.centre[0] - before.centre[0], after.centre[1] - before.centre[1]);
      if (before.width && after.width) camera.zoom(after.width / before.width, after.centre);
    }
  };

  // The system cancels a touch when it sees a palm. What was drawn until then is kept, as marks.
  node.onpointerup = node.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (event.pointerType === "pen") penSeen = event.timeStamp;
    const isCancelled = event.type === "pointercancel";
    if (stroke && !stroke.moved && (isCancelled || stroke.repeats)) abandon();
    if (stroke) drawing.finish(event.shiftKey || isCancelled);
    stroke = null;
  };

  node.onpointerleave = () => drawing.hover(null);
  node.oncontextmenu = (event) => event.preventDefault();

  node.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const turn = Math.min(Math.max(pixels * (event.ctrlKey ? 0.01 : 0.002), -0.3), 0.3); // Ctrl: a trackpad's pinch
    camera.zoom(Math.exp(-turn), stage.place(event));
  };
}

function spread(pointers) {
  const [a, b = a] = pointers.values();
  return { centre: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], width: Math.hypot(a[0] - b[0], a[1] - b[1]) };
}
