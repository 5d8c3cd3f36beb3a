// Talk to the server. The token travels in a header: a cookie would go to every other port of this machine too.

import { recall } from "./preferences.js";

const UNREACHABLE = "The editor is not running. Start it again with “unhole edit”; your edits are kept.";
const SLOW = "The editor did not answer in time.";
// In place of what the server says, which is meant for programmers.
const REFUSALS = {
  401: "The editor has been started again. Use its new link; your edits are kept.",
  422: "The editor cannot use that value. Nothing was changed.",
};

// `body` is an object, sent as JSON, or a File.
export async function request(method, path, body, { token = recall("token", ""), signal } = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  if (body instanceof File) body = await formOf(body);
  else if (body) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  for (;;) {
    const response = await fetch(`api/${path}`, { method, headers, body, signal }).catch(() => {
      throw new Error(signal?.aborted ? SLOW : UNREACHABLE);
    });
    if (response.ok) return response;
    if (response.status !== 503) throw await failure(response);
    await new Promise((resolve) => setTimeout(resolve, 1000 * (response.headers.get("Retry-After") ?? 2)));
  }
}

export const json = async (...given) => (await request(...given)).json();

// A file that cannot be read makes `fetch` fail just as a missing server does, so it is tried first.
async function formOf(file) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error(`Cannot read ${file.name}: it has been moved or changed, or it is not a file.`);
  });
  const form = new FormData();
  form.append("file", file);
  return form;
}

async function failure(response) {
  const { status } = response;
  const { detail } = await response.json().catch(() => ({ detail: `Something went wrong in the server (${status}).` }));
  return Object.assign(new Error(REFUSALS[status] ?? detail), { status });
}
