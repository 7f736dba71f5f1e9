"use strict";
// Draws a text with its edits. Users' text goes in only as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { strings, say } = data;
// Characters kept on each side of an edit in a long text.
const CONTEXT = 14;
// A shorter text is shown whole. It is about two lines.
const LONG_TEXT = 100;
// Folding fewer characters than this would save no room.
const SHORTEST_FOLD = 16;
// The edits that are listed above a long text. They fill a few lines of a phone.
const MOST_LISTED = 12;
const INVISIBLE = new RegExp(`(${data.invisible})`, "u");
// In an edit, white space and combining marks are as easy to miss.
const EASY_TO_MISS = new RegExp(`(${data.invisible}|[\\p{M}\\s])`, "u");
const strategyNames = new Map(data.strategyNames);

const fill = (sentence, values) =>
  sentence.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en"));
const code = (char) => `U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
const visible = (text) => text.replace(new RegExp(INVISIBLE, "gu"), (char) => `⟨${code(char)}⟩`);

function element(tag, className, children = []) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) made.append(child);
  return made;
}

// A text's nodes, with a badge for each character that matches `hidden`.
function revealed(text, hidden = INVISIBLE) {
  return text.split(hidden).flatMap((part, at) => {
    if (at % 2 === 0) return part || [];
    const badge = element("span", "unseen", [part]);
    badge.dataset.shown = part === " " ? "␣" : code(part);
    return badge;
  });
}

// The text as [original, replacement, strategy] pieces. What is unedited has no strategy.
// `edits` is flat: start, end, replacement and strategy, for each edit in turn.
function pieces(text, edits) {
  const characters = Array.from(text); // offsets count code points
  const between = (start, end) => characters.slice(start, end).join("");
  const found = [];
  let cursor = 0;
  for (let at = 0; at < edits.length; at += 4) {
    const [start, end, replacement, strategy] = edits.slice(at, at + 4);
    const kept = between(cursor, start);
    found.push([kept, kept], [between(start, end), replacement, strings[strategy]]);
    cursor = end;
  }
  return [...found, [between(cursor), between(cursor)]];
}

// Unedited text with its middle folded away, unless that would hide what is searched for.
function folded(text, head, tail, wanted) {
  const characters = Array.from(text);
  const count = characters.length - head - tail;
  if (count < SHORTEST_FOLD || (wanted && text.toLowerCase().includes(wanted))) return revealed(text);
  const part = (start, end) => revealed(characters.slice(start, end).join(""));
  const button = element("button", "unfold");
  button.ariaLabel = fill(say.folded, { count });
  button.addEventListener("click", () => button.closest(".attempt").classList.add("whole"));
  return [...part(0, head), button, element("span", "", part(head, head + count)), ...part(head + count)];
}

function marked(className, text) {
  const mark = element("mark", className, revealed(text, EASY_TO_MISS));
  // Two characters that look the same differ here.
  mark.title = Array.from(text).slice(0, CONTEXT).map(code).join(" ");
  return mark;
}

// A long text's first edits side by side, since its original alone can fill the screen.
function editList(text, edits) {
  const made = pieces(text, edits).filter(([, , strategy]) => strategy !== undefined);
  const short = (piece) => {
    const characters = Array.from(piece);
    return characters.length > CONTEXT ? `${characters.slice(0, CONTEXT).join("")}…` : piece;
  };
  const listed = made.slice(0, MOST_LISTED).map(([old, now]) =>
    element("span", "", [...(old ? [marked("old", short(old)), "→"] : ["+"]), marked("new", short(now))]),
  );
  const rest = made.length - listed.length;
  return element("p", "edits", [say.edits, ...listed, rest ? fill(say.more_edits, { count: rest }) : ""]);
}

// The nodes of the original, and those of the disguised text.
function bothTexts(text, edits, wanted) {
  const parts = pieces(text, edits);
  const draw = (edited) =>
    parts.flatMap(([old, now, strategy], at) => {
      if (strategy !== undefined) return edited(old, now, strategy);
      if (text.length <= LONG_TEXT) return revealed(old);
      if (!edits.length) return folded(old, LONG_TEXT, 0, wanted);
      return folded(old, at ? CONTEXT : 0, at < parts.length - 1 ? CONTEXT : 0, wanted);
    });
  return [
    draw((old) => (old ? marked("old", old) : [])),
    draw((_, now, name) =>
      element("ruby", "", [marked("new", now), element("rt", "", [strategyNames.get(name)])]),
    ),
  ];
}
