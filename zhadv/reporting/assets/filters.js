// The address alone holds the filters. The controls and the list are both drawn from it, so they
// agree after Back, Forward and a reload, and a link to the page shows the same examples.
const strategiesOf = (record) => record[EDITS].filter((_, at) => at % 4 === 3).map((name) => strings[name]);
// Each menu's values for a record, and how a value is shown.
const menus = {
  status: [(record) => [statuses[record[STATUS]]], (name) => say[name]],
  class: [(record) => labels[record[LABEL]], visible],
  strategy: [strategiesOf, (name) => strategyNames.get(name)],
  attack: [(record) => [attackOf(record)], visible],
  victim: [(record) => [victims[record[VICTIM]]], visible],
};
const addressed = () => new URLSearchParams(location.hash.slice(1));
const rowNumber = (wanted) => /^[#＃]\s*(\d+)$/.exec(wanted)?.[1];

const searchable = new Map();
function mentions(record, wanted) {
  if (rowNumber(wanted)) return record[ID] === Number(rowNumber(wanted));
  if (!searchable.has(record)) {
    const text = strings[record[TEXT]];
    const disguised = pieces(text, record[EDITS]).map(([, now]) => now);
    searchable.set(record, `${text}\n${disguised.join("")}`.toLowerCase());
  }
  return searchable.get(record).includes(wanted);
}

function whyEmpty(wanted) {
  if (!wanted || records.some((record) => mentions(record, wanted))) return say.filtered_out;
  const missing = rowNumber(wanted) ? fill(say.no_row, { id: rowNumber(wanted) }) : say.no_text;
  return [missing, ...data.coverage].join(say.space);
}

// What was chosen, in words. A cell has no menu, and paper shows none.
function describe(cell, chosen, wanted) {
  const names = [...chosen.map((id) => byId(id).selectedOptions[0].text), visible(wanted)];
  if (cell) {
    const [victim, strategy, label] = cell;
    const values = { strategy: strategyNames.get(strategy), label: visible(label) };
    names.unshift(fill(say.cell, values), victims.length > 1 ? visible(victims[victim]) : "");
  }
  return names.filter(Boolean).join(" · ");
}

function draw() {
  const state = addressed();
  const cell = Object.hasOwn(data.cells, state.get("cell")) ? data.cells[state.get("cell")] : null;
  for (const id of ["search", ...Object.keys(menus)]) {
    const value = state.get(id) ?? "";
    if (byId(id).value !== value) byId(id).value = value;
    if (byId(id).selectedIndex < 0) byId(id).value = ""; // the link was to another report
  }
  const wanted = byId("search").value.trim().toLowerCase();
  const chosen = Object.keys(menus).filter((id) => byId(id).value);
  const tests = chosen.map((id) => [menus[id][0], byId(id).value]);
  const among = cell ? cell[3].map((at) => records[at]) : records;
  const matches = among.filter(
    (record) =>
      tests.every(([valuesOf, value]) => valuesOf(record).includes(value)) &&
      (!wanted || mentions(record, wanted)),
  );
  showExamples(matches, wanted);

  const description = describe(cell, chosen, wanted);
  byId("chosen").textContent = fill(say.chosen, { filters: description });
  byId("chosen").hidden = byId("clear").disabled = !description;
  byId("browse").classList.toggle("filtered", Boolean(description));
  byId("empty").hidden = matches.length > 0;
  byId("empty").textContent = matches.length ? "" : whyEmpty(wanted);
  document.querySelector(".heat [aria-current]")?.removeAttribute("aria-current");
  if (cell) document.querySelector(`[href="#cell=${state.get("cell")}"]`).ariaCurrent = "true";
}

function go(state, method = "pushState") {
  history[method](null, "", `#${state}`);
  draw();
}

function choose(id) {
  const state = addressed();
  // Back undoes a whole search, not one letter of it.
  const typing = id === "search" && state.has(id);
  if (byId(id).value) state.set(id, byId(id).value);
  else state.delete(id);
  go(state, typing ? "replaceState" : "pushState");
}

for (const [id, [valuesOf, shown]] of Object.entries(menus)) {
  const values = [...new Set(records.flatMap(valuesOf))];
  values.sort(new Intl.Collator("zh", { numeric: true }).compare);
  for (const value of values) byId(id).add(new Option(shown(value), value));
  byId(id).hidden = values.length < 2;
  byId(id).addEventListener("change", () => choose(id));
}
byId("search").addEventListener("input", () => choose("search"));
byId("clear").addEventListener("click", () => go(""));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
// A cell replaces the filters. Any other link within the page only scrolls, and so keeps them.
document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!target || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!byId(target)) go(target);
  (byId(target) ?? byId("browse")).scrollIntoView();
});
addEventListener("popstate", draw);
draw();
if (!byId("clear").disabled && !scrollY) byId("browse").scrollIntoView();
