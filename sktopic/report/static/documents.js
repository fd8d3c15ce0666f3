// The Documents tab: a document's topics, and which of its words went to each.

import { barTable, button, card, element, heading, note, userText, whileAttended } from "./dom.js";
import { excerpt } from "./excerpt.js";
import { documentName, folded, shareText, topicLink, topicName, whole } from "./format.js";
import { listWithDetails } from "./list.js";

const PREVIEW_LENGTH = 120;
const SIMILAR_DOCUMENTS = 5;

export function documentsTab(context, onChoose) {
  const { data } = context;
  let searched = null; // folded at the first search, since most readers never make one
  return listWithDetails({
    noun: "document",
    prompt: "Search the text and ids shown",
    find(query) {
      const all = [...data.documents.keys()];
      if (!query) return all;
      searched ??= data.documents.map((entry) => folded(`${documentName(entry)}\n${entry.text}`));
      const found = all.filter((position) => searched[position].includes(query));
      const isNamed = (position) => searched[position].startsWith(`${query}\n`);
      return found.sort((one, other) => isNamed(other) - isNamed(one));
    },
    summary(position) {
      const entry = data.documents[position];
      const label = element("span", { class: "rp-label" }, userText(documentName(entry)));
      return [label, preview(entry)];
    },
    details: (position) => documentDetails(context, data.documents[position]),
    onChoose,
  });
}

function preview(entry) {
  return element("small", { dir: "auto" }, entry.text.slice(0, PREVIEW_LENGTH));
}

function documentDetails(context, entry) {
  const { data } = context;
  const colours = new Map(entry.topics.map(([topic], rank) => [topic, rank]));
  const text = excerpt(entry, (_, topic) => ({
    "data-colour": colours.get(topic) ?? "other",
    title: `Topic ${topic}: ${topicName(data, topic)}`,
  }));
  const showOnly = (colour) => {
    for (const mark of text.children) {
      mark.classList.toggle("rp-faded", colour !== null && mark.dataset.colour !== `${colour}`);
    }
  };
  const rows = entry.topics.map(([topic, share], colour) => ({
    label: topicLink(context, topic),
    size: share,
    figures: [shareText(data, share)],
    colour,
    events: whileAttended(
      () => showOnly(colour),
      () => showOnly(null),
    ),
  }));
  const figures = [["Known words", whole(entry.words)]];
  if ("id" in entry) figures.unshift(["Document", `${entry.row + 1}`]);
  const topics = card(
    "Topics of this document",
    null,
    barTable(["Topic", data.isSigned ? "Score" : "Share"], rows),
    entry.words > 0
      ? note("Each word has the colour of its likeliest topic. Point at a topic to see it alone.")
      : note("The model knows no word of this document."),
  );
  return [
    heading(userText(documentName(entry)), figures),
    element(
      "div",
      { class: "rp-pair" },
      card(
        data.hasTexts ? "Text" : "Words, the commonest first",
        null,
        text,
        entry.cut && note("The report holds only the start of this document."),
      ),
      element("div", { class: "rp-stack" }, topics, similarCard(context, entry)),
    ),
  ];
}

/** List the documents whose main topics are most like this one's. */
function similarCard({ data, go }, entry) {
  const size = (share) => (data.isSigned ? share : Math.sqrt(share));
  const own = new Map(entry.topics.map(([topic, share]) => [topic, size(share)]));
  const likeness = data.documents.map((other) => {
    if (other === entry || other.words === 0 || entry.words === 0) return 0;
    let [product, squares] = [0, 0];
    for (const [topic, share] of other.topics) {
      product += size(share) * (own.get(topic) ?? 0);
      squares += size(share) ** 2;
    }
    return product / Math.sqrt(squares);
  });
  const items = [...likeness.keys()]
    .filter((position) => likeness[position] > 0)
    .sort((one, other) => likeness[other] - likeness[one])
    .slice(0, SIMILAR_DOCUMENTS)
    .map((position) => {
      const other = data.documents[position];
      const open = () => go("documents", position);
      const link = button("rp-link", open, userText(documentName(other)));
      return element("li", {}, link, preview(other));
    });
  const list = element("ol", { class: "rp-documents" }, items);
  return items.length > 0 && card("With similar main topics", null, list);
}
