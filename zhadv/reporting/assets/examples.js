"use strict";
// Draws a page of examples at a time. Users' text goes in only as text nodes.
const PAGE = 20;
const byId = (id) => document.getElementById(id);
const { strings, labels, runs, statuses, rows, victims, say, strategyNames } = JSON.parse(
  byId("data").textContent,
);
// A row's fields. EDITS is flat: start, end, replacement and strategy, for each edit in turn.
const [RUN, ID, LABEL, STATUS, TEXT, EDITS, BEFORE, AFTER, ERROR] = Array(9).keys();
const attacks = runs.map(([, name, rate]) => (rate ? `${name} ${+(rate * 100).toFixed(3)}%` : name));
const strategyName = (name) => (Object.hasOwn(strategyNames, name) ? strategyNames[name] : name);

function strategiesOf(row) {
  return row[EDITS].filter((_, at) => at % 4 === 3).map((name) => strings[name]);
}

// The text as [original, replacement, strategy] pieces. What is unedited has no strategy.
function pieces(row) {
  const characters = Array.from(strings[row[TEXT]]); // offsets count code points
  const between = (start, end) => characters.slice(start, end).join("");
  const found = [];
  let cursor = 0;
  for (let at = 0; at < row[EDITS].length; at += 4) {
    const [start, end, replacement, strategy] = row[EDITS].slice(at, at + 4);
    const kept = between(cursor, start);
    found.push([kept, kept], [between(start, end), replacement, strings[strategy]]);
    cursor = end;
  }
  return [...found, [between(cursor), between(cursor)]];
}

const searchable = [];
function mentions(row, at, wanted) {
  if (/^#\d+$/.test(wanted)) return row[ID] === Number(wanted.slice(1));
  searchable[at] ??= `${strings[row[TEXT]]}\n${pieces(row).map((p) => p[1]).join("")}`.toLowerCase();
  return searchable[at].includes(wanted);
}

// Each menu's values for a row, and how a value is shown.
const filters = {
  status: [(row) => [statuses[row[STATUS]]], (name) => say[name]],
  class: [(row) => labels[row[LABEL]], String],
  strategy: [strategiesOf, strategyName],
  attack: [(row) => [attacks[row[RUN]]], String],
  victim: [(row) => [victims[runs[row[RUN]][0]]], String],
};

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function answer(verdict) {
  if (!verdict) return "";
  const [label, score] = verdict;
  return element("span", "answer", strings[label], score === null ? "" : ` · ${score.toFixed(2)}`);
}

function line(className, parts, verdict) {
  const text = element("p", className);
  text.lang = "zh-Hans";
  for (const part of parts) text.append(part);
  return element("div", "line", text, answer(verdict));
}

function example(row) {
  const status = statuses[row[STATUS]];
  const facts = [labels[row[LABEL]].join(", "), `${say.row} #${row[ID]}`, attacks[row[RUN]]];
  if (victims.length > 1) facts.push(victims[runs[row[RUN]][0]]);
  const parts = pieces(row);
  const original = parts.map(([old, , name]) => (name && old ? element("mark", "old", old) : old));
  const disguised = parts.map(([, now, name]) =>
    name ? element("ruby", "", element("mark", "new", now), element("rt", "", strategyName(name))) : now,
  );
  return element(
    "article",
    status,
    element("div", "about", element("span", "badge", say[status]), facts.filter(Boolean).join(" · ")),
    line("original", original, row[BEFORE]),
    row[EDITS].length ? line("disguised", disguised, row[AFTER]) : "",
    row[ERROR] ? element("p", "worse", row[ERROR]) : "",
  );
}

let matches = rows;
function showMore() {
  const shown = byId("examples").childElementCount;
  byId("examples").append(...matches.slice(shown, shown + (shown ? 5 * PAGE : PAGE)).map(example));
  byId("more").hidden = byId("examples").childElementCount >= matches.length;
}

function refilter() {
  const wanted = byId("search").value.trim().toLowerCase();
  const chosen = Object.entries(filters)
    .map(([id, [valuesOf]]) => [valuesOf, byId(id).value])
    .filter(([, value]) => value);
  matches = rows.filter(
    (row, at) =>
      chosen.every(([valuesOf, value]) => valuesOf(row).includes(value)) &&
      (!wanted || mentions(row, at, wanted)),
  );
  byId("count").textContent = say.count
    .replace("{shown}", matches.length.toLocaleString("en"))
    .replace("{total}", rows.length.toLocaleString("en"));
  byId("examples").replaceChildren();
  showMore();
}

for (const [id, [valuesOf, shown]] of Object.entries(filters)) {
  const values = [...new Set(rows.flatMap(valuesOf))];
  values.sort(new Intl.Collator("zh", { numeric: true }).compare);
  for (const value of values) byId(id).add(new Option(shown(value), value));
  byId(id).hidden = values.length < 2;
  byId(id).addEventListener("change", refilter);
}
byId("search").addEventListener("input", refilter);
byId("more").addEventListener("click", showMore);
refilter();
