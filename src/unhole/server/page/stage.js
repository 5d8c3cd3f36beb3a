// Draw the picture, its marks, and the shapes that the server has not yet taken in.

import { Camera } from "./camera.js";
import { $, element } from "./dom.js";
import { complain, withdraw } from "./notices.js";
import { Tiles } from "./tiles.js";

const MISSING = "Part of the picture cannot be shown, and is being asked for again.";

export class Stage {
  camera = new Camera(() => this.redraw());
  shapes = new Set();
  outlines = []; // of finds, each a list of corners
  comparing = false;
  #views = null;
  #frame = 0;
  #pictureIsDue = false;
  #waiting = [];
  #reported = null;

  constructor({ tile, paints }) {
    Object.assign(this, { tile, paints, node: $("#stage") });
    [this.picture, this.marks, this.lines] = ["#picture", "#marks", "#outlines"].map((id) => $(id).getContext("2d"));
    this.checks = this.picture.createPattern(chequers(), "repeat");
    new ResizeObserver(() => this.#resize()).observe(this.node);
  }

  // With null, nothing is shown.
  open(state, fit = true) {
    for (const view of Object.values(this.#views ?? {})) view.close();
    this.#views = null;
    for (const resolve of this.#waiting.splice(0)) resolve();
    if (!state) return;
    // The last tile of a change is drawn at once, not a frame later. A hidden tab gets no frames.
    const onload = (isLast) => ((isLast && this.#waiting.length) || document.hidden ? this.#draw() : this.redraw());
    const view = (name) => [name, new Tiles(state, name, this.tile, onload)];
    this.#views = Object.fromEntries(["picture", "original", "marks"].map(view));
    this.#views.marks.extent = state.marked;
    if (fit) this.shapes.clear();
    if (fit) Object.assign(this.camera, { picture: [state.width, state.height], fitted: true });
    this.#resize();
  }

  // Resolves when the change is on the screen. Without `changed`, anything may have changed.
  update(state, changed = { picture: this.#views.picture.whole, marks: this.#views.marks.whole }) {
    this.#views.marks.extent = state.marked;
    for (const [name, box] of Object.entries(changed)) this.#views[name].invalidate(box);
    const shown = new Promise((resolve) => this.#waiting.push(resolve));
    if (this.#views.picture.settled) this.#draw(); // or else it is drawn when the new pixels come
    return shown;
  }

  compare(held) {
    if (held === this.comparing) return;
    this.comparing = held;
    $("#original-badge").hidden = !held;
    $("#compare").ariaPressed = String(held);
    this.redraw();
  }

  forget(shape) {
    if (this.shapes.delete(shape)) this.redraw(true);
  }

  // Where an event happened, in the camera's units.
  place({ clientX, clientY }) {
    const { left, top } = this.node.getBoundingClientRect();
    return [(clientX - left) * devicePixelRatio, (clientY - top) * devicePixelRatio];
  }

  // `marksOnly` spares the picture while a stroke is drawn.
  redraw(marksOnly = false) {
    this.#pictureIsDue ||= !marksOnly;
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#pictureIsDue) this.#draw();
      else this.#drawMarks();
    });
  }

  #resize() {
    const { width, height } = this.node.getBoundingClientRect();
    if (!width || !height) return;
    const size = [width, height].map((side) => Math.round(side * devicePixelRatio));
    for (const { canvas } of [this.picture, this.marks, this.lines]) [canvas.width, canvas.height] = size;
    const dockFloats = $("#dock").getBoundingClientRect().top < this.node.getBoundingClientRect().bottom - 1;
    this.camera.resize(size, (dockFloats ? [24, 58] : [8, 0]).map((side) => side * devicePixelRatio));
    this.#draw();
  }

  #draw() {
    if (!this.#views) return;
    const { picture: context, camera } = this;
    const view = this.#views[this.comparing ? "original" : "picture"];
    this.#pictureIsDue = false;
    context.reset();
    context.fillStyle = this.checks;
    context.fillRect(...camera.rectangle(view.whole));
    view.draw(context, camera);
    this.#drawMarks();
    const settled = view.settled && this.#views.marks.settled;
    this.#report(view.failure ?? this.#views.marks.failure);
    this.node.ariaBusy = String(!settled);
    if (settled) for (const resolve of this.#waiting.splice(0)) resolve();
    this.ondraw?.();
  }

  #report(failure) {
    if (!failure) withdraw("tiles");
    else if (failure !== this.#reported) complain({ message: `${MISSING} ${failure.message}` }, "tiles");
    this.#reported = failure;
  }

  #drawMarks() {
    if (!this.#views) return;
    const { marks: context, camera } = this;
    context.reset();
    this.lines.reset();
    if (this.comparing) return;
    this.#drawOutlines();
    this.#views.marks.draw(context, camera);
    context.rect(...camera.rectangle(this.#views.marks.whole));
    context.clip();
    context.setTransform(camera.scale, 0, 0, camera.scale, ...camera.origin);
    context.lineCap = context.lineJoin = "round";
    for (const shape of this.shapes) this.#drawShape(shape, 2 * devicePixelRatio / camera.scale);
  }

  // White on black shows on any picture.
  #drawOutlines() {
    const { lines: context, camera } = this;
    context.setTransform(camera.scale, 0, 0, camera.scale, ...camera.origin);
    context.lineJoin = "round";
    for (const corners of this.outlines) {
      for (const [i, [x, y]] of corners.entries()) context[i ? "lineTo" : "moveTo"](x + 0.5, y + 0.5);
      context.closePath();
    }
    for (const [strokeStyle, width] of [["#0009", 3.5], ["#fff", 1.5]]) {
      Object.assign(context, { strokeStyle, lineWidth: (width * devicePixelRatio) / camera.scale }).stroke();
    }
  }

  #drawShape({ kind, points, size, paint, colour, subtracts, margin }, hairline) {
    const context = this.marks;
    const [[x, y], [farX, farY]] = [points[0], points.at(-1)];
    context.globalCompositeOperation = (paint === "erase" || subtracts) && kind !== "object" ? "destination-out" : "source-over";
    context.fillStyle = context.strokeStyle = colour ?? this.paints[paint] ?? "#fff";
    context.lineWidth = Math.max(kind === "object" ? 0 : (size ?? 0) + 2 * margin, hairline);
    context.beginPath();
    if (kind === "object" && points.length === 1) context.arc(x, y, 5 * hairline, 0, 2 * Math.PI);
    else if (kind === "object" || kind === "rectangle") context.rect(x, y, farX - x, farY - y);
    else for (const point of [[x + 0.01, y], ...points]) context.lineTo(...point); // a path of no length is not drawn
    if (kind === "lasso") context.closePath();
    if (kind === "lasso" || kind === "rectangle") context.fill();
    context.stroke();
  }
}

// What shows through a transparent picture.
function chequers() {
  const canvas = element("canvas", { width: 20, height: 20 });
  const context = canvas.getContext("2d");
  context.fillStyle = "#8882";
  context.fillRect(0, 0, 10, 10);
  context.fillRect(10, 10, 10, 10);
  return canvas;
}
