// Progress, news and errors. Each topic has one notice at most, so they cannot pile up.

import { $, element } from "./dom.js";

const tasks = [];
const notices = new Map();

// News goes by itself. `offer` is a button's label and what it does.
export function notify(message, { topic = "news", offer, role = "status" } = {}) {
  withdraw(topic);
  const close = () => notices.get(topic) === notice && withdraw(topic);
  const buttons = [element("button", { ariaLabel: "Dismiss", className: "dismiss", onclick: close }, "×")]; // an icon needs the server
  if (offer) buttons.unshift(element("button", { onclick: () => (close(), offer[1]()) }, offer[0]));
  const notice = element("div", { className: "pill notice", role }, message, ...buttons);
  notices.set(topic, notice);
  $("#notices").append(notice);
  if (role === "status") setTimeout(close, (offer ? 12_000 : 3000) + 50 * message.length);
}

// An error stays until it is dismissed, or its topic is withdrawn.
export const complain = ({ message }, topic = "action") => notify(message, { topic, role: "alert" });

// Without topics, all of them.
export function withdraw(...topics) {
  for (const topic of topics.length ? topics : [...notices.keys()]) {
    notices.get(topic)?.remove();
    notices.delete(topic);
  }
}

// Show a label while the work runs, and its error if it fails. The work is given a function that changes the label.
export async function attempt(label, work, topic = "action") {
  const task = { label };
  tasks.push(task);
  showProgress();
  try {
    return await work((label) => showProgress(Object.assign(task, { label })));
  } catch (error) {
    complain(error, topic);
  } finally {
    tasks.splice(tasks.indexOf(task), 1);
    showProgress();
  }
}

function showProgress() {
  Object.assign($("#progress"), { hidden: !tasks.length, textContent: tasks.at(-1)?.label ?? "" });
}
