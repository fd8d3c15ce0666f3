// A document's text, with the words that went to some topics marked.

import { element } from "./dom.js";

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
function densestPassage(characters, marks, length) {
  let [start, most] = [0, 0];
  for (let first = 0, last = 0; first < marks.length; first++) {
    const from = Math.max(0, Math.min(marks[first].start - 20, characters.length - length));
    while (last < marks.length && marks[last].end <= from + length) last++;
    // The opening says what a document is, so only a much denser passage replaces it.
    const count = (last - first) * (first === 0 ? 1.5 : 1);
    if (count > most) [start, most] = [from < length / 3 ? 0 : from, count];
  }
  const nextSpace = (position) => {
    const distance = characters.slice(position, position + 20).findIndex((c) => /\s/.test(c));
    return Math.min(characters.length, position + Math.max(0, distance));
  };
  return [start && nextSpace(start), nextSpace(start + length)];
}

/**
 * Draw the text. `styleOf(topic)` gives the attributes of a topic's marks, or null for none.
 * With a `length`, only a passage of about that many characters is drawn.
 */
export function excerpt(entry, styleOf, length = null) {
  const { characters, marks } = unpack(entry);
  const shown = marks.filter((mark) => styleOf(mark.topic));
  const [from, to] = length ? densestPassage(characters, shown, length) : [0, characters.length];
  const slice = (start, end) => characters.slice(start, end).join("");
  const parts = [from > 0 && "…"];
  let done = from;
  for (const { start, end, topic } of shown) {
    if (start < from || end > to) continue;
    parts.push(slice(done, start), element("mark", styleOf(topic), slice(start, end)));
    done = end;
  }
  parts.push(slice(done, to), (entry.cut || to < characters.length) && " …");
  return element("p", { class: length ? "rp-text" : "rp-text rp-whole", dir: "auto" }, parts);
}
