// Numbers and labels as readers see them.

import { button, element, userText } from "./dom.js";

export function whole(number) {
  return number.toLocaleString("en");
}

export function plural(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function decimal(number, digits = 2) {
  return number === null ? "–" : number.toFixed(digits).replace("-", "−");
}

export function percent(share, digits = 1) {
  const least = 10 ** -digits;
  return share > 0 && 100 * share < least / 2 ? `<${least}%` : `${decimal(100 * share, digits)}%`;
}

/** A topic's share of a document, or its signed score. */
export function shareText(data, share) {
  return data.isSigned ? decimal(share) : percent(share, 0);
}

/** A word's probability in a topic, or its signed loading. */
export function weightText(data, weight) {
  return data.isSigned ? decimal(weight, 3) : percent(weight, 2);
}

/** Text as searches compare it: without case or accents, and with phrases spelt out. */
export function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("_", " ")
    .toLowerCase();
}

export function topWords(data, topic, count) {
  const mostProbable = data.topics[topic].rankings.at(-1);
  return mostProbable.slice(0, count).map((word) => data.words[word].text);
}

export function topicName(data, topic) {
  return data.topics[topic].name ?? (topWords(data, topic, 3).join(", ") || "(empty)");
}

export function topicLabel(data, topic) {
  return [element("span", { class: "rp-id" }, `${topic}`), " ", userText(topicName(data, topic))];
}

export function topicLink({ data, go }, topic) {
  const link = button("rp-link", () => go("topics", topic), topicLabel(data, topic));
  link.title = topicName(data, topic); // a narrow column cuts it short
  return link;
}

export function documentName(entry) {
  return entry.id ?? `Document ${entry.row + 1}`;
}
