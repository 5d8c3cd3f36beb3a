// The blind two-choice test: every pair of differing fills of every shown case, once, in random order.
const $ = (selector) => document.querySelector(selector);
const key = `unhole-choices-${$("#choose").dataset.report}`;
const choices = JSON.parse(localStorage.getItem(key)) ?? [];

const trials = [...document.querySelectorAll(".case")].flatMap((row, place) => {
  const fills = [...row.querySelectorAll("[data-method]")];
  return fills.flatMap((a, i) =>
    fills.slice(0, i).flatMap((b, j) => {
      const pair = Math.random() < 0.5 ? [a, b] : [b, a];
      const picture = row.previousElementSibling.firstChild.textContent.trim();
      return a.src === b.src ? [] : [{ id: `${place}-${i}-${j}`, picture, pair, order: Math.random() }];
    }),
  );
});
trials.sort((a, b) => a.order - b.order);
const next = () => trials.find((trial) => !choices.some((choice) => choice.id === trial.id));

function share(wins, count) {
  const z = 1.96, middle = (wins + z ** 2 / 2) / (count + z ** 2);
  const margin = (z * Math.sqrt((wins * (count - wins)) / count + z ** 2 / 4)) / (count + z ** 2);
  const percent = (value) => `${Math.max(0, Math.round(100 * value))}%`;
  return [`${wins} of ${count}`, percent(wins / count), `${percent(middle - margin)} to ${percent(middle + margin)}`];
}

function tally() {
  const methods = [...new Set(choices.flatMap((choice) => [choice.chosen, choice.other]))].sort();
  const wins = (a, b) => choices.filter((c) => (a ?? c.chosen) === c.chosen && (b ?? c.other) === c.other).length;
  const against = (a, b) => [a, b ?? "all others", ...share(wins(a, b), wins(a, b) + wins(b, a))];
  const pairs = methods.flatMap((a, i) => methods.slice(i + 1).filter((b) => wins(a, b) + wins(b, a)).map((b) => against(a, b)));
  const rows = [...methods.map((a) => against(a)), ...(methods.length > 2 ? pairs : [])];
  const table = $("#tally table");
  table.replaceChildren();
  for (const texts of [["Method", "Against", "Chosen", "Share", "Interval"], ...rows]) {
    const row = table.insertRow();
    for (const text of texts) row.appendChild(document.createElement(row.rowIndex ? "td" : "th")).textContent = text;
  }
  $("#save").href = `data:application/json,${encodeURIComponent(JSON.stringify(choices, null, 1))}`;
}

function show(finished = false) {
  localStorage.setItem(key, JSON.stringify(choices));
  const trial = next(), asking = Boolean(trial) && !finished;
  $("#none").hidden = trials.length > 0;
  $("#trial").hidden = !asking;
  $("#tally").hidden = asking || !trials.length;
  $("#more").hidden = !trial;
  $("#back").disabled = $("#finish").disabled = !choices.length;
  if (!asking) return tally();
  $("#count").textContent = `${choices.length + 1} of ${trials.length}`;
  document.querySelectorAll(".pair img").forEach((image, side) => {
    const width = Number(trial.pair[side].getAttribute("width"));
    Object.assign(image, { src: trial.pair[side].src, width: width * Math.ceil(384 / width) });
  });
}

function choose(side) {
  const { id, picture, pair } = next();
  choices.push({ id, picture, chosen: pair[side].dataset.method, other: pair[1 - side].dataset.method });
  show();
}

function forget(count) {
  choices.splice(-count);
  show();
}

$("#left").onclick = () => choose(0);
$("#right").onclick = () => choose(1);
$("#back").onclick = () => forget(1);
$("#finish").onclick = () => show(true);
$("#more").onclick = () => show();
$("#reset").onclick = () => confirm("Forget every choice?") && forget(choices.length);
addEventListener("keydown", (event) => {
  const side = ["ArrowLeft", "ArrowRight"].indexOf(event.key);
  if (side >= 0 && !event.repeat && !event.altKey && $("#trial").checkVisibility()) choose(side);
});
show();
