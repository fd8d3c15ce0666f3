// The Topics tab: a topic's words, its place among the others, and its documents.

import { wordCloud } from "./cloud.js";
import {
  bar,
  barTable,
  button,
  card,
  element,
  heading,
  note,
  setChildren,
  userText,
  whileAttended,
} from "./dom.js";
import { passage } from "./excerpt.js";
import {
  decimal,
  documentName,
  folded,
  percent,
  shareText,
  topicLabel,
  topicLink,
  topWords,
  weightText,
} from "./format.js";
import { listWithDetails } from "./list.js";
import { topicMap } from "./map.js";
import { renameControl } from "./rename.js";
import { findWords } from "./words.js";

const WORDS_IN_BARS = 20;
const FIRST_DOCUMENTS = 5;
const TOPIC_ORDERS = {
  "By share": (topic) => topic.share,
  "By coherence": (topic) => topic.coherence ?? -2,
  "By id": () => 0,
};

export function topicsTab(context, onChoose) {
  const { data } = context;
  const largestShare = Math.max(...data.topics.map((topic) => topic.share));
  // These choices stay as the reader moves from topic to topic.
  const choices = { stop: data.topics[0].rankings.length - 1, view: "Bars" };
  return listWithDetails({
    noun: "topic",
    prompt: "Find topics by a word or name",
    orders: Object.keys(TOPIC_ORDERS),
    find: (query, order) => findTopics(data, query, order),
    summary(topic) {
      const { name, share } = data.topics[topic];
      return [
        element("span", { class: "rp-label" }, topicLabel(data, topic)),
        element("span", { class: "rp-figure" }, percent(share)),
        name !== null && element("small", {}, userText(topWords(data, topic, 5).join(", "))),
        bar(share / largestShare),
      ];
    },
    details: (topic) => topicDetails(context, topic, choices),
    onChoose,
  });
}

/** Without a query, all topics in order; with one, those so named and then those of the word. */
function findTopics(data, query, order) {
  const key = (topic) => TOPIC_ORDERS[order](data.topics[topic]);
  const all = [...data.topics.keys()].sort((one, other) => key(other) - key(one));
  if (!query) return all;
  const named = all.filter(
    (topic) => `${topic}` === query || folded(data.topics[topic].name ?? "").includes(query),
  );
  const words = findWords(data, query).map((word) => data.words[word]);
  const exact = words.filter((word) => folded(word.text) === query);
  const using = (exact.length ? exact : words).flatMap((word) => word.topics);
  return [...new Set([...named, ...using.map(([topic]) => topic)])];
}

function topicDetails(context, topic, choices) {
  const { data } = context;
  const { share, coherence, neighbours } = data.topics[topic];
  const map = topicMap(context, topic);
  const figures = [
    ["Share", percent(share)],
    ["Coherence", decimal(coherence)],
  ];
  const nearest = neighbours.length > 0 && [
    element("h4", {}, "Most alike"),
    element(
      "div",
      { class: "rp-links" },
      neighbours.map((other) => topicLink(context, other)),
    ),
  ];
  return [
    heading(topicLabel(data, topic), figures, context.onRename && renameControl(context, topic)),
    element(
      "div",
      { class: "rp-pair" },
      wordsCard(context, topic, choices, map),
      card("Map", null, map.node, nearest),
    ),
    data.documents.length > 0 && documentsCard(context, topic),
  ];
}

function wordsCard(context, topic, choices, map) {
  const { rankings } = context.data.topics[topic];
  const picture = element("div", { class: "rp-words" });
  const views = { Bars: wordBars, Cloud: wordCloud };
  const switches = Object.keys(views).map((view) =>
    button("rp-button", () => redraw({ view }), view),
  );

  function redraw(change) {
    Object.assign(choices, change);
    for (const one of switches) one.setAttribute("aria-pressed", one.textContent === choices.view);
    const words = rankings[choices.stop].map((word) => wordInTopic(context, word, topic, map));
    const draw = views[choices.view];
    setChildren(picture, words.length ? draw(words, context.data) : note("This topic is empty."));
  }

  redraw({});
  return card(
    "Words",
    element("div", { class: "rp-switch", role: "group", "aria-label": "View" }, switches),
    rankings.length > 1 &&
      relevanceSlider(choices.stop, rankings.length - 1, (stop) => redraw({ stop })),
    picture,
  );
}

function wordInTopic({ data, go }, position, topic, map) {
  const word = data.words[position];
  const [, weight, part] = word.topics.find(([id]) => id === topic);
  const events = {
    onclick: () => go("words", position),
    ...whileAttended(
      () => map.showWord(word),
      () => map.showWord(null),
    ),
  };
  return { text: word.text, weight, part, events };
}

function wordBars(words, data) {
  const rows = words.slice(0, WORDS_IN_BARS).map(({ text, weight, part, events }) => ({
    label: button("rp-link", null, userText(text)),
    size: weight,
    figures: [weightText(data, weight), ...(data.isSigned ? [] : [percent(part, 0)])],
    events,
  }));
  const title = "The part of the word's uses that are in this topic";
  const own = element("abbr", { title }, "Own");
  return barTable(data.isSigned ? ["Word", "Loading"] : ["Word", "Probability", own], rows);
}

function relevanceSlider(stop, lastStop, onMove) {
  const value = element("span", { class: "rp-lambda" });
  const slider = element("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 1 / lastStop,
    value: stop / lastStop,
    "aria-label": "Relevance, from distinctive words at 0 to frequent words at 1",
    oninput() {
      showValue();
      onMove(Math.round(slider.valueAsNumber * lastStop));
    },
  });

  function showValue() {
    value.textContent = `λ = ${decimal(slider.valueAsNumber)}`;
  }

  showValue();
  const [left, right] = ["Distinctive", "Frequent"].map((text) => element("span", {}, text));
  return element("div", { class: "rp-slider" }, left, slider, right, value);
}

function documentsCard({ data, go }, topic) {
  const best = data.topics[topic].documents;
  const bestWords = new Set(topWords(data, topic, WORDS_IN_BARS).map(folded));
  const styleOf = (text) => ({
    "data-colour": 0,
    class: bestWords.has(folded(text)) ? "rp-top-word" : null,
  });
  const draw = ([position, share]) => {
    const entry = data.documents[position];
    const header = element(
      "header",
      {},
      button("rp-link", () => go("documents", position), userText(documentName(entry))),
      element("span", { class: "rp-figure" }, shareText(data, share)),
    );
    return element("li", {}, header, passage(entry, topic, styleOf));
  };
  const list = element("ol", { class: "rp-documents" }, best.slice(0, FIRST_DOCUMENTS).map(draw));
  const more = button("rp-button", showRest, `Show ${best.length - FIRST_DOCUMENTS} more`);

  function showRest() {
    list.append(...best.slice(FIRST_DOCUMENTS).map(draw));
    list.children[FIRST_DOCUMENTS].querySelector("button").focus();
    more.remove();
  }

  return card(
    "Documents with the most of this topic",
    best.length > 0 && note("Its words are marked, and its top words are bold."),
    best.length ? list : note("No document in this report has any of it."),
    best.length > FIRST_DOCUMENTS && more,
  );
}
