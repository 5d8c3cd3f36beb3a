// Turn the pointer's path into a shape, and send it.

import { $ } from "./dom.js";

const CLICK = 6; // CSS pixels: a shorter drag is a click

export class Drawing {
  #shape = null;
  #tool = null;
  #place = null;

  constructor(session, toolbox, options) {
    Object.assign(this, { session, toolbox, options, stage: session.stage });
  }

  // False if the tool does not draw.
  begin(point, erases) {
    const { kind, sized, paint: own } = (this.#tool = this.toolbox.current);
    if (!kind) return false;
    const paint = erases ? "erase" : own;
    const size = sized || erases ? this.options.size : this.#guideWidth;
    const margin = paint === "hole" ? this.options.margin : 0;
    this.#shape = { kind, paint, margin, points: [point], ...(kind === "stroke" && { size }) };
    this.stage.shapes.add(this.#shape);
    this.stage.redraw(true);
    return true;
  }

  extend(point) {
    if (!this.#shape) return;
    const { kind, points } = this.#shape;
    if (kind === "rectangle" || kind === "object") points.splice(1, 1, ...(this.#isNear(point, points[0], CLICK) ? [] : [point]));
    else if (!this.#isNear(point, points.at(-1), 1)) points.push(point);
    this.stage.redraw(true);
  }

  finish({ shiftKey }) {
    const shape = this.#shape;
    const fewest = { lasso: 3, rectangle: 2 }[shape?.kind] ?? 1;
    if (!shape || shape.points.length < fewest) return this.cancel();
    this.#shape = null;
    const fills = this.#tool.fills && shape.paint === "hole" && this.options.atOnce && !shiftKey;
    const label = fills ? "Removing…" : shape.kind === "object" ? "Finding the object…" : "Marking…";
    this.session.act(label, "draw", { ...shape, method: fills ? this.options.method : null }, shape);
  }

  cancel() {
    this.stage.shapes.delete(this.#shape);
    this.#shape = null;
    this.stage.redraw(true);
  }

  // Show the size of what the brush would cover, at a place on the stage or where it last was.
  hover(place = this.#place) {
    const { sized, paint } = this.toolbox.current;
    this.#place = place;
    $("#ring").hidden = !(place && sized);
    if (!place) return;
    const width = (this.options.size + (paint === "hole" ? 2 * this.options.margin : 0)) * this.stage.camera.scale;
    const [left, top, side] = [...place, width].map((length) => `${length / devicePixelRatio}px`);
    Object.assign($("#ring").style, { left, top, width: side, height: side });
  }

  // Enough to survive the reduction of a large hole.
  get #guideWidth() {
    return Math.max(3, this.session.state.margin);
  }

  #isNear(a, b, pixels) {
    return Math.hypot(a[0] - b[0], a[1] - b[1]) * this.stage.camera.scale < pixels * devicePixelRatio;
  }
}
