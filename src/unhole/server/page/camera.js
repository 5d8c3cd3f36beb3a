// Which part of the picture the stage shows. Its units are the screen's own pixels, so a scale of 1 is truly sharp.

const CLOSEST = 32;

export class Camera {
  scale = 1;
  x = 0; // where the picture's top left corner lies on the stage
  y = 0;
  stage = [1, 1];
  picture = [1, 1];
  inset = [0, 0]; // kept free by a fitted picture: on every side, and more at the bottom
  fitted = true;

  constructor(onchange) {
    this.onchange = onchange;
  }

  fit() {
    this.scale = this.#fitting;
    this.x = (this.stage[0] - this.picture[0] * this.scale) / 2;
    this.y = (this.stage[1] - this.inset[1] - this.picture[1] * this.scale) / 2;
    this.#settle(true);
  }

  resize(stage, inset) {
    const shift = stage.map((side, i) => (side - this.stage[i]) / 2);
    Object.assign(this, { stage, inset });
    if (this.fitted) this.fit();
    else this.pan(...shift);
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.#settle(false);
  }

  zoom(factor, [x, y] = this.stage.map((side) => side / 2)) {
    const scale = Math.min(Math.max(this.scale * factor, Math.min(this.#fitting / 2, 1)), CLOSEST);
    const grown = scale / this.scale - 1;
    this.scale = Math.abs(scale - 1) < 1e-9 ? 1 : scale;
    this.pan((this.x - x) * grown, (this.y - y) * grown);
  }

  // The picture is drawn from a whole pixel, or it would blur.
  get origin() {
    return [Math.round(this.x), Math.round(this.y)];
  }

  toPicture(place) {
    return this.origin.map((start, i) => (place[i] - start) / this.scale);
  }

  get visible() {
    return [...this.toPicture([0, 0]).reverse(), ...this.toPicture(this.stage).reverse()];
  }

  // A box's x, y, width and height on the stage, in whole pixels so that tiles meet without a seam.
  rectangle(box) {
    const [top, left, bottom, right] = box.map((edge) => Math.round(edge * this.scale));
    const [x, y] = this.origin;
    return [x + left, y + top, right - left, bottom - top];
  }

  get #fitting() {
    const room = [this.stage[0] - 2 * this.inset[0], this.stage[1] - 2 * this.inset[0] - this.inset[1]];
    return Math.min(...room.map((side, i) => Math.max(side, 50) / this.picture[i]), CLOSEST / 4);
  }

  // The picture cannot be pushed out of sight.
  #settle(fitted) {
    const held = (at, i) => Math.min(Math.max(at, 0.2 * this.stage[i] - this.picture[i] * this.scale), 0.8 * this.stage[i]);
    [this.x, this.y, this.fitted] = [held(this.x, 0), held(this.y, 1), fitted];
    this.onchange();
  }
}
