// Draw the API page from the server's own OpenAPI document.

import { $, element } from "./dom.js";
import { fieldsOf } from "./schema.js";
import { inputFor, send } from "./trial.js";

const spec = await (await fetch("openapi.json")).json();

function line(tag, name, note, description, ...more) {
  const title = element("span", {}, element("code", {}, name), element("small", {}, note));
  return element(tag, { className: "line" }, title, element("span", {}, ...description), ...more);
}

function fieldLine(field) {
  const note = field.required ? `${field.type}, required` : field.type;
  return line("label", field.name, note, [field.description ?? ""], inputFor(field));
}

function responseLine([status, { description, content = {}, headers = {} }]) {
  const fields = status < 300 ? fieldsOf(content["application/json"]?.schema ?? {}, spec) : [];
  const parts = [...fields.map((field) => [field.name, field]), ...Object.entries(headers)];
  const notes = parts.map(([name, part]) => element("small", {}, element("code", {}, name), ` ${part.description ?? part.type}`));
  return line("div", status, Object.keys(content).join(", "), [description, ...notes]);
}

function operationCard(method, path, { description, requestBody, responses }) {
  const [mediaType, { schema = {} } = {}] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const answer = element("div", { className: "answer", ariaLive: "polite" });
  const onsubmit = async (event) => {
    event.preventDefault();
    answer.replaceChildren("Waiting…");
    answer.replaceChildren(...(await send(event.target, method, path, mediaType).catch((error) => [error.message])));
  };
  const form = element(
    "form",
    { onsubmit },
    element("p", {}, description),
    ...(mediaType ? [element("h3", {}, `Body: ${mediaType}`), ...fieldsOf(schema, spec).map(fieldLine)] : []),
    element("button", { className: "primary" }, "Send"),
    answer,
    element("h3", {}, "Answers"),
    ...Object.entries(responses).map(responseLine),
  );
  const summary = element("summary", {}, element("b", {}, method), element("code", {}, path));
  return element("details", { open: !$("details") }, summary, form);
}

const token = spec.security ? ' -H "Authorization: Bearer $UNHOLE_TOKEN"' : "";
$("#summary").textContent = `${spec.info.summary} Version ${spec.info.version}.`;
$("#example").textContent = `curl -f${token} -F image=@photo.jpg -F mask=@mask.png -o filled.jpg ${new URL("api/fill", location)}`;
$("#token-field").hidden = !spec.security;
let heading;
for (const [path, operations] of Object.entries(spec.paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    if (heading !== operation.tags[0]) $("main").append(element("h2", {}, (heading = operation.tags[0])));
    $("main").append(operationCard(method.toUpperCase(), path, operation));
  }
}
