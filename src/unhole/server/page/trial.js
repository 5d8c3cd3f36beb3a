// Send the request that a form on the API page describes, and show the answer.

import { $, element } from "./dom.js";

export function inputFor({ name, type, required, enum: choices, default: usual }) {
  choices ??= type === "boolean" ? ["true", "false"] : null;
  if (choices) return element("select", { name }, ...["", ...choices].map((choice) => element("option", {}, choice)));
  return element("input", { name, required, type: type === "file" ? "file" : "text", placeholder: usual ?? "" });
}

export async function send(form, method, path, mediaType) {
  const given = [...new FormData(form)].filter(([, value]) => value.name ?? value);
  const headers = $("#token").value ? { Authorization: `Bearer ${$("#token").value}` } : {};
  let body;
  if (mediaType === "application/json") {
    headers["Content-Type"] = mediaType;
    body = JSON.stringify(Object.fromEntries(given));
  } else if (mediaType) {
    body = new FormData();
    for (const entry of given) body.append(...entry);
  }
  const response = await fetch(`.${path}`, { method, headers, body });
  const type = response.headers.get("Content-Type") ?? "";
  const status = element("code", {}, `${response.status} ${type} ${response.headers.get("X-Warnings") ?? ""}`);
  if (!type.startsWith("image/")) return [status, element("pre", {}, JSON.stringify(await response.json(), null, 2))];
  const href = URL.createObjectURL(await response.blob());
  return [status, element("a", { href, download: "" }, element("img", { src: href, alt: "Download the result" }))];
}
