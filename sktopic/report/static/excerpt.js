// A document's text, with the words that went to some topics marked.

import { element } from "./dom.js";

const PASSAGE_LENGTH = 380;

/** Return a document's characters and its marks {start, end, topic}, both in code points. */
function unpack(entry) {
  const marks = [];
  for (let i = 0, end = 0; i < entry.marks.length; i += 3) {
    const start = end + entry.marks[i];
    end = start + entry.marks[i + 1];
    marks.push({ start, end, topic: entry.marks[i + 2] });
  }
  return { characters: Array.from(entry.text), marks };
}

/** Return the start and end of the stretch that has the most marks, between whole words. */
function densestPassage(characters, marks) {
  let [start, most] = [0, 0];
  for (let first = 0, last = 0; first < marks.length; first++) {
    const from = Math.max(0, Math.min(marks[first].start - 20, characters.length - PASSAGE_LENGTH));
    while (last < marks.length && marks[last].end <= from + PASSAGE_LENGTH) last++;
    // The opening says what a document is, so only a much denser passage replaces it.
    const count = (last - first) * (first === 0 ? 1.5 : 1);
    if (count > most) [start, most] = [from < PASSAGE_LENGTH / 3 ? 0 : from, count];
  }
  const nextSpace = (position) => {
    const distance = characters.slice(position, position + 20).findIndex((c) => /\s/.test(c));
    return Math.min(characters.length, position + Math.max(0, distance));
  };
  return [start && nextSpace(start), nextSpace(start + PASSAGE_LENGTH)];
}

/** Draw all the text that the report has. `styleOf(text, topic)` gives a mark's attributes. */
export function excerpt(entry, styleOf) {
  const { characters, marks } = unpack(entry);
  const parts = marked(characters, marks, [0, characters.length], styleOf);
  return element("p", { class: "rp-text rp-whole", dir: "auto" }, parts, entry.cut && " …");
}

/** Draw a few lines that are rich in one topic's words, and mark those alone. */
export function passage(entry, topic, styleOf) {
  const { characters, marks } = unpack(entry);
  const own = marks.filter((mark) => mark.topic === topic);
  const [from, to] = densestPassage(characters, own);
  return element(
    "p",
    { class: "rp-text", dir: "auto" },
    from > 0 && "…",
    marked(characters, own, [from, to], styleOf),
    (entry.cut || to < characters.length) && " …",
  );
}

function marked(characters, marks, [from, to], styleOf) {
  const slice = (start, end) => characters.slice(start, end).join("");
  const parts = [];
  let done = from;
  for (const { start, end, topic } of marks) {
    if (start < from || end > to) continue;
    const text = slice(start, end);
    parts.push(slice(done, start), element("mark", styleOf(text, topic), text));
    done = end;
  }
  return [...parts, slice(done, to)];
}
