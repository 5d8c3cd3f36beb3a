// One view of a document, as a cache of tiles. Of each tile, only the part that is out of date is fetched.

import { request } from "./api.js";
import { overlap, reduced, union } from "./boxes.js";
import { element } from "./dom.js";

const KEPT = 96; // tiles of 1 MB, besides those on the screen
const AT_ONCE = 4; // fetches; the browser's other connections stay free for strokes
const PATIENCE = 30_000; // ms for one fetch
const PAUSE = 1500; // ms before one that failed is tried again

export class Tiles {
  #tiles = new Map(); // the least recently shown first
  #wanted = [];
  #fetching = new Set();

  // `onload` is called when there is more to draw. The view is blank outside `extent`.
  constructor(state, view, side, onload) {
    Object.assign(this, { view, side, onload, id: state.id, levels: state.levels });
    this.whole = this.extent = [0, 0, state.height, state.width];
  }

  invalidate(box) {
    for (const tile of this.#tiles.values()) {
      tile.stale = union(tile.stale, overlap(tile.box, reduced(box, tile.level)));
      tile.resting = false;
    }
    this.#fetchMore();
  }

  // Draw what is at hand, and fetch what is not. The smallest copy stands in for tiles that have not come.
  draw(context, camera) {
    const level = Math.min(Math.max(Math.floor(-Math.log2(camera.scale)), 0), this.levels - 1);
    const visible = this.#covering(camera.visible, level);
    const [smallest] = this.#covering(this.whole, this.levels - 1);
    context.imageSmoothingEnabled = camera.scale < 3;
    for (const tile of visible) {
      const source = tile.failure ? tile : (this.#standIn(tile) ?? smallest);
      if (source.canvas) this.#drawPart(context, camera, source, tile);
    }
    this.#wanted = !smallest || smallest.canvas ? visible : [smallest, ...visible];
    for (const key of [...this.#tiles.keys()].slice(0, -KEPT - visible.length)) this.#tiles.delete(key);
    this.#fetchMore();
  }

  get settled() {
    return !this.#fetching.size;
  }

  // The error that keeps a tile off the screen, if any does.
  get failure() {
    return this.#wanted.find((tile) => tile.failure)?.failure;
  }

  close() {
    this.#wanted = [];
  }

  #covering(area, level) {
    const box = overlap(area, this.extent);
    if (!box) return [];
    const [top, left, bottom, right] = reduced(box, level);
    const { side } = this;
    const found = [];
    for (let y = top - (top % side); y < bottom; y += side) {
      for (let x = left - (left % side); x < right; x += side) {
        const key = `${level} ${y} ${x}`;
        const box = overlap([y, x, y + side, x + side], reduced(this.whole, level));
        const tile = this.#tiles.get(key) ?? { level, box, stale: box };
        this.#tiles.delete(key);
        this.#tiles.set(key, tile);
        found.push(tile);
      }
    }
    return found;
  }

  // The tile itself, or else the finest coarser one that is up to date.
  #standIn(tile) {
    if (tile.canvas) return tile;
    for (let level = tile.level + 1; level < this.levels; level++) {
      const [y, x] = reduced(tile.box, level - tile.level).map((edge) => edge - (edge % this.side));
      const coarser = this.#tiles.get(`${level} ${y} ${x}`);
      if (coarser?.canvas && !coarser.stale) return coarser;
    }
  }

  #drawPart(context, camera, source, tile) {
    const box = overlap(tile.box.map((edge) => edge * 2 ** tile.level), this.whole);
    const [top, left, bottom, right] = box.map((edge, i) => edge / 2 ** source.level - source.box[i % 2]);
    context.drawImage(source.canvas, left, top, right - left, bottom - top, ...camera.rectangle(box));
  }

  #fetchMore() {
    for (const tile of this.#wanted) {
      if (this.#fetching.size < AT_ONCE && tile.stale && !tile.resting && !this.#fetching.has(tile)) this.#fetch(tile);
    }
  }

  async #fetch(tile) {
    const part = tile.stale;
    const [y, x, width, height] = [part[0], part[1], part[3] - part[1], part[2] - part[0]];
    const query = new URLSearchParams({ level: tile.level, x, y, width, height });
    tile.stale = null; // a change from now on makes it stale again
    this.#fetching.add(tile);
    try {
      const response = await request("GET", `documents/${this.id}/views/${this.view}?${query}`, null, { signal: AbortSignal.timeout(PATIENCE) });
      const bitmap = await createImageBitmap(await response.blob());
      cleared(tile, part).drawImage(bitmap, x - tile.box[1], y - tile.box[0]);
      bitmap.close();
      tile.failure = null;
    } catch (error) {
      if (tile.canvas) cleared(tile, part); // a gap is truer than the old pixels
      Object.assign(tile, { stale: union(tile.stale, part), failure: tile.failure ?? error, resting: true });
      setTimeout(() => {
        tile.resting = false;
        this.#fetchMore();
      }, PAUSE);
    }
    this.#fetching.delete(tile);
    this.#fetchMore();
    this.onload(this.settled);
  }
}

// The context of a tile's canvas, with a part of it wiped.
function cleared(tile, part) {
  const [top, left, bottom, right] = tile.box;
  tile.canvas ??= element("canvas", { width: right - left, height: bottom - top });
  const context = tile.canvas.getContext("2d");
  context.clearRect(part[1] - left, part[0] - top, part[3] - part[1], part[2] - part[0]);
  return context;
}
