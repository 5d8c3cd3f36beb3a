// Mouse, touch and pen on the stage: one pointer draws or drags, and two fingers move and zoom.

const PEN_ERASER = 32; // in PointerEvent.buttons

// `drawing` has begin(point, erases), extend(point), finish(event), cancel() and hover(place).
export function followGestures(stage, drawing) {
  const { node, camera } = stage;
  const pointers = new Map(); // where each one that is down was last seen
  let draws = false;
  let penIsDown = false;

  function abandon() {
    if (draws) drawing.cancel();
    draws = false;
  }

  node.onpointerdown = (event) => {
    if (penIsDown) return; // the palm
    if (event.pointerType === "pen") pointers.clear();
    abandon(); // the first finger of a pinch has begun a stroke
    penIsDown = event.pointerType === "pen";
    pointers.set(event.pointerId, stage.place(event));
    node.setPointerCapture(event.pointerId);
    const erases = Boolean(event.buttons & PEN_ERASER);
    if (pointers.size === 1 && (event.button === 0 || erases)) {
      draws = drawing.begin(camera.toPicture(stage.place(event)), erases || event.altKey);
    }
  };

  node.onpointermove = (event) => {
    const place = stage.place(event);
    drawing.hover(event.pointerType === "touch" ? null : place);
    if (!pointers.has(event.pointerId)) return;
    const before = spread(pointers);
    pointers.set(event.pointerId, place);
    if (draws) {
      const events = event.getCoalescedEvents?.() ?? [];
      for (const each of events.length ? events : [event]) drawing.extend(camera.toPicture(stage.place(each)));
    } else {
      const after = spread(pointers);
      camera.pan(after.centre[0] - before.centre[0], after.centre[1] - before.centre[1]);
      if (before.width && after.width) camera.zoom(after.width / before.width, after.centre);
    }
  };

  node.onpointerup = node.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (event.type === "pointercancel") abandon();
    if (draws) drawing.finish(event);
    draws = penIsDown = false;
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
