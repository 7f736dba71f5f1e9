// Draws the examples a page at a time: each row once, with its other attempts folded below it.
const PAGE = 20;
const { labels, attacks, statuses, rows: records, victims } = data;
// A record's fields.
const [VICTIM, RUN, ID, LABEL, STATUS, TEXT, EDITS, BEFORE, AFTER, WHY, ERROR] = Array(11).keys();
const attackOf = (record) => attacks[record[VICTIM]][record[RUN]];

// For each victim's row, its records in the order that they have in `some`.
function byRow(some) {
  const found = new Map();
  for (const record of some) {
    const key = `${record[VICTIM]} ${record[ID]}`;
    if (!found.has(key)) found.set(key, []);
    found.get(key).push(record);
  }
  return [...found.values()];
}

function line(className, nodes, verdict) {
  const text = element("p", className, nodes);
  text.lang = "zh-Hans";
  if (!verdict) return element("div", "line", [text]);
  const [label, score] = verdict;
  const answer = visible(strings[label]) + (score === null ? "" : ` · ${score.toFixed(2)}`);
  return element("div", "line", [text, element("span", "answer", [answer])]);
}

function attempt(record, wanted) {
  const status = statuses[record[STATUS]];
  const facts = [labels[record[LABEL]].join(", "), fill(say.row, { id: `${record[ID]}` }), attackOf(record)];
  if (victims.length > 1) facts.push(victims[record[VICTIM]]);
  const about = visible(facts.filter(Boolean).join(" · "));
  const [text, edits] = [strings[record[TEXT]], record[EDITS]];
  const [original, disguised] = bothTexts(text, edits, wanted);
  const long = text.length > LONG_TEXT;
  const [why, error] = [strings[record[WHY]], strings[record[ERROR]]];
  return element("div", `attempt ${status}${long ? " long" : ""}`, [
    element("div", "about", [element("span", "badge", [say[status]]), about]),
    long && edits.length ? editList(text, edits) : "",
    line("original", original, record[BEFORE]),
    edits.length ? line("disguised", disguised, record[AFTER]) : "",
    why && element("p", "why", [why]),
    error && element("samp", "", [visible(error)]),
  ]);
}

function example([first, ...others], wanted) {
  const article = element("article", "", [attempt(first, wanted)]);
  article.dataset.row = first[ID];
  if (others.length) {
    const summary = element("summary", "", [fill(say.others, { count: others.length })]);
    const details = element("details", "", [summary]);
    const draw = () => details.append(...others.map((record) => attempt(record, wanted)));
    details.addEventListener("toggle", draw, { once: true });
    article.append(details);
  }
  return article;
}

const allRows = byRow(records).length;

function showExamples(some, wanted) {
  const [rows, list] = [byRow(some), byId("examples")];
  function showMore(count) {
    const start = list.childElementCount;
    list.append(...rows.slice(start, start + count).map((row) => example(row, wanted)));
    const shown = list.childElementCount;
    byId("more").hidden = byId("rest").hidden = shown >= rows.length;
    byId("rest").textContent = fill(say.rest, { shown, total: rows.length });
  }
  byId("count").textContent = fill(say.count, { shown: rows.length, total: allRows });
  byId("more").onclick = () => showMore(5 * PAGE);
  list.replaceChildren();
  showMore(PAGE);
}
