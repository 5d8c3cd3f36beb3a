// Talk to the server. The token travels in a header: a cookie would go to every other port of this machine too.

import { recall } from "./preferences.js";

const UNREACHABLE = "The editor is not running. Start it again with “unhole edit”; your edits are kept.";
const EXPIRED = "The editor has been started again. Use its new link; your edits are kept.";

// `body` is an object, sent as JSON, or a File.
export async function request(method, path, body, token = recall("token", "")) {
  const headers = { Authorization: `Bearer ${token}` };
  if (body instanceof File) {
    const form = new FormData();
    form.append("file", body);
    body = form;
  } else if (body) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  for (;;) {
    const response = await fetch(`api/${path}`, { method, headers, body }).catch(() => {
      throw new Error(UNREACHABLE);
    });
    if (response.ok) return response;
    if (response.status !== 503) throw await failure(response);
    await new Promise((resolve) => setTimeout(resolve, 1000 * (response.headers.get("Retry-After") ?? 2)));
  }
}

export const json = async (...given) => (await request(...given)).json();

async function failure(response) {
  const { status } = response;
  const { detail } = await response.json().catch(() => ({ detail: `Something went wrong in the server (${status}).` }));
  return Object.assign(new Error(status === 401 ? EXPIRED : detail), { status });
}
