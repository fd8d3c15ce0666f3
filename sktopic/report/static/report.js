// Draws a report's data into an element. The stand-alone page and the dashboard both start here.
//
// The stand-alone page joins these modules into one, so their top-level names must differ.

import { aboutTab } from "./about.js";
import { documentsTab } from "./documents.js";
import { element, positionAfterKey, setChildren, userText } from "./dom.js";
import { plural } from "./format.js";
import { layOutMap } from "./map.js";
import { topicsTab } from "./topics.js";
import { wordsTab } from "./words.js";

const DATA_VERSION = 1;
const TABS = {
  topics: { title: "Topics", build: topicsTab },
  words: { title: "Words", build: wordsTab },
  documents: { title: "Documents", build: documentsTab },
  about: { title: "Metrics and settings", build: aboutTab },
};

/**
 * Fill `root` with the report of `data`, which Python's `report_data` returns. The page must
 * load report.css, and its `color-scheme` chooses light or dark. Every option may be left out:
 *
 * - `showTitle`: false if the host has its own heading.
 * - `place`: where to start, such as "topics/3".
 * - `onNavigate(place, isSmallStep)`: hears of the reader's moves; a small one is within a list.
 * - `onRename(topic, name)`: offers renaming. The name is null to take it away. If this throws
 *   or rejects, the error's message is shown and the old name stays.
 *
 * Returns {show(place)}.
 */
export function mountReport(root, data, options = {}) {
  if (data.version !== DATA_VERSION) {
    throw new Error(`The report's data has version ${data.version}, not ${DATA_VERSION}.`);
  }
  const { showTitle = true, place = "", onNavigate = () => {}, onRename = null } = options;
  const context = { data, go, redraw, onRename, circles: layOutMap(data.topics) };
  const names = Object.keys(TABS).filter((name) => name !== "documents" || data.documents.length);
  const built = {};
  let current = null;

  const tabs = names.map((name) => {
    const onclick = () => onNavigate(open(name), false);
    return element("button", { type: "button", role: "tab", onclick }, TABS[name].title);
  });
  const tabList = element("div", { role: "tablist", onkeydown: switchByKey }, tabs);
  const panel = element("div", { role: "tabpanel" });

  function switchByKey(event) {
    const tab = tabs[positionAfterKey(event.key, names.indexOf(current), names.length)];
    if (!tab) return;
    event.preventDefault();
    tab.focus();
    tab.click();
  }

  /** Show an item of a tab, or the results of a search there, and return the place. */
  function open(name, item, query) {
    current = name;
    built[name] ??= TABS[name].build(context, (chosen) => onNavigate(`${name}/${chosen}`, true));
    tabs.forEach((tab, position) => {
      tab.setAttribute("aria-selected", names[position] === name);
      tab.tabIndex = names[position] === name ? 0 : -1;
    });
    panel.setAttribute("aria-label", TABS[name].title);
    setChildren(panel, built[name].node);
    const chosen = built[name].show(item, query);
    return chosen === null ? name : `${name}/${chosen}`;
  }

  /** Follow a link. The link itself is gone afterwards, so the new heading takes the focus. */
  function go(name, item, query) {
    onNavigate(open(name, item, query), false);
    panel.querySelector("h2")?.focus();
  }

  function redraw() {
    open(current);
    panel.querySelector("h2")?.focus();
  }

  function show(wanted) {
    const [name, item] = wanted.split("/");
    if (names.includes(name)) open(name, item ? Number(item) : undefined);
    else open("topics");
  }

  root.classList.add("rp-report");
  const header = element("header", { class: "rp-top" }, showTitle && titleBlock(data), tabList);
  setChildren(root, header, panel);
  show(place);
  return { show };
}

function titleBlock(data) {
  const sizes = [
    data.model,
    plural(data.topics.length, "topic"),
    plural(data.nDocuments, "document"),
    plural(data.nWords, "word"),
  ];
  const nPlaceholders = data.setAside?.nPlaceholders;
  if (nPlaceholders) sizes.push(`${plural(nPlaceholders, "placeholder")} set aside`);
  const title = element("h1", {}, userText(data.title));
  return element("div", {}, title, element("p", {}, sizes.join(" · ")));
}
