// Small pictures from the server. They are fetched one at a time, and only when they come into view.

import { request } from "./api.js";
import { element } from "./dom.js";

const paths = new WeakMap();
const visible = new Set();
let isFetching = false;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) visible[isIntersecting ? "add" : "delete"](target);
  fetchMore();
}, { rootMargin: "100px" });

export const thumbnail = () => element("canvas", { className: "thumbnail", width: 1, height: 1 });

// `version` changes when the picture at this path does.
export function show(canvas, path, version) {
  if (canvas.dataset.version === `${path} ${version}`) return;
  canvas.dataset.version = `${path} ${version}`;
  paths.set(canvas, path);
  observer.observe(canvas);
  fetchMore();
}

export const showDocument = (canvas, { id, position }) => show(canvas, `documents/${id}/thumbnail`, position);

async function fetchMore() {
  if (isFetching) return;
  isFetching = true;
  for (let canvas; (canvas = [...visible].find((each) => each.isConnected && paths.has(each))); ) {
    const path = paths.get(canvas);
    paths.delete(canvas);
    try {
      const bitmap = await createImageBitmap(await (await request("GET", path)).blob());
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height, title: "" }).getContext("2d").drawImage(bitmap, 0, 0);
      canvas.dataset.state = "shown";
    } catch (error) {
      canvas.title = error.message;
      canvas.dataset.state = error.status === 400 ? "unreadable" : "missing";
    }
  }
  isFetching = false;
}
