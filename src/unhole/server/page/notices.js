// Progress, news and errors.

import { $, element } from "./dom.js";

const tasks = [];

// An error stays until it is dismissed, or until the next action succeeds.
export function notify(message, role = "status") {
  for (const old of document.querySelectorAll(".notice")) if (old.firstChild.data === message) old.remove();
  const close = element("button", { ariaLabel: "Dismiss", onclick: () => notice.remove() }, "×"); // an icon needs the server
  const notice = element("div", { className: "pill notice", role }, message, close);
  $("#notices").append(notice);
  if (role === "status") setTimeout(() => notice.remove(), 3000 + 50 * message.length);
}

export const complain = (error) => notify(error.message, "alert");

export function clearErrors() {
  for (const old of document.querySelectorAll(".notice[role=alert]")) old.remove();
}

// Show a label while the work runs, and its error if it fails.
export async function attempt(label, work) {
  const task = { label };
  tasks.push(task);
  showProgress();
  try {
    return await work();
  } catch (error) {
    complain(error);
  } finally {
    tasks.splice(tasks.indexOf(task), 1);
    showProgress();
  }
}

function showProgress() {
  Object.assign($("#progress"), { hidden: !tasks.length, textContent: tasks[0]?.label ?? "" });
}
