// Turn the pointer's path into a shape, and send it.

import { $ } from "./dom.js";
import { notify } from "./notices.js";
import { TOOLS } from "./tools.js";

const CLICK = 6; // CSS pixels: a shorter drag is a click
const MOST_POINTS = 20_000;

export class Drawing {
  #shape = null;
  #tool = null;
  #place = null;

  constructor(session, toolbox, options, { selecting, review, colouring }) {
    Object.assign(this, { session, toolbox, options, selecting, review, colouring, stage: session.stage });
    session.addEventListener("leave", () => this.cancel());
  }

  // Space is held, or the Move tool is in the hand.
  get isPaused() {
    return !this.toolbox.current.kind;
  }

  // False if nothing is drawn. A pen's eraser `erases` any paint; Alt `subtracts` the tool's own.
  begin(point, { erases, subtracts }) {
    if (this.isPaused || !this.session.isEditable) return false;
    if (this.stage.comparing) {
      notify("This is the original. Let go of Compare to edit.");
      return false;
    }
    const { kind, sized, paint } = (this.#tool = erases ? TOOLS.eraser : this.toolbox.current);
    const { width, height } = this.session.state;
    const size = sized || subtracts ? this.options.size : this.#guideWidth;
    const colour = this.#tool === TOOLS.brush && !subtracts ? this.colouring.colour : null;
    const margin = paint === "hole" && !colour ? this.options.margin : 0;
    this.#shape = { kind, paint, colour, subtracts, margin, points: [point], drawn_on: [width, height], ...(kind === "stroke" && { size }) };
    this.stage.shapes.add(this.#shape);
    this.stage.redraw(true);
    return true;
  }

  extend(point) {
    if (!this.#shape) return;
    const { kind, points } = this.#shape;
    if (kind === "rectangle" || kind === "object") points.splice(1, 1, ...(this.#isNear(point, points[0], CLICK) ? [] : [point]));
    else if (!this.#isNear(point, points.at(-1), 1)) points.push(point);
    if (points.length > MOST_POINTS) this.#shape.points = points.filter((_, i) => i % 2 === 0);
    this.stage.redraw(true);
  }

  // With `onlyMarks`, nothing is filled yet.
  async finish(onlyMarks) {
    const [shape, tool] = [this.#shape, this.#tool];
    const fewest = { lasso: 3, rectangle: 2 }[shape?.kind] ?? 1;
    if (!shape || shape.points.length < fewest) return this.cancel();
    this.#shape = null;
    if (shape.kind === "object" && !(await this.selecting.ready())) return this.stage.forget(shape);
    if (shape.colour) return this.colouring.colourise(shape);
    const isClick = shape.points.every((point) => this.#isNear(point, shape.points[0], CLICK));
    const fills = tool.fills && !shape.subtracts && this.options.atOnce && !onlyMarks;
    const body = { ...shape, ...(fills && this.options.filler) };
    if (isClick && tool === TOOLS.brush && !shape.subtracts && this.review.switches) {
      this.stage.forget(shape);
      return this.session.act("Marking…", "draw", { ...body, switches: (CLICK * devicePixelRatio) / this.stage.camera.scale });
    }
    this.session.act(fills ? "Removing…" : shape.kind === "object" ? "Finding the object…" : "Marking…", "draw", body, shape);
  }

  cancel() {
    this.stage.forget(this.#shape);
    this.#shape = null;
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
