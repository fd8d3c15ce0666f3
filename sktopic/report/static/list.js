// A searchable list beside the details of its chosen item: the frame of most tabs.

import { button, element, note, positionAfterKey, setChildren } from "./dom.js";
import { folded, plural } from "./format.js";

const ITEMS_AT_ONCE = 200;
let listsMade = 0;

/**
 * `find(query, order)` returns the items to list, which are numbers; `summary(item)` and
 * `details(item)` draw one; `onChoose(item)` hears of the reader's choices.
 */
export function listWithDetails({ noun, prompt, orders, find, summary, details, onChoose }) {
  const prefix = `rp-list-${listsMade++}`;
  let items = [];
  let nShown = ITEMS_AT_ONCE;
  let chosen = null;

  const search = element("input", {
    type: "search",
    dir: "auto",
    placeholder: prompt,
    "aria-label": prompt,
    oninput: applySearch,
    onkeydown(event) {
      if (event.key === "ArrowDown" || event.key === "ArrowUp") moveByKey(event);
    },
  });
  const order =
    orders &&
    element(
      "select",
      { "aria-label": `Order of ${noun}s`, onchange: refresh },
      orders.map((name) => element("option", {}, name)),
    );
  const count = element("span", { role: "status" });
  const list = element("ul", {
    role: "listbox",
    tabindex: 0,
    "aria-label": `${noun}s`,
    onkeydown: moveByKey,
  });
  const more = button("rp-button", showMore, "Show more");
  const pane = element("div", { class: "rp-details" });
  const tools = element("div", { class: "rp-list-tools" }, count, order);
  const side = element("div", { class: "rp-list" }, search, tools, list, more);

  function refresh() {
    items = find(folded(search.value).trim(), order?.value);
    nShown = ITEMS_AT_ONCE;
    count.textContent = plural(items.length, noun);
    drawList();
  }

  function applySearch() {
    refresh();
    if (items.length) choose(items[0]);
    else setChildren(pane, note(`No ${noun} in this report matches the search.`));
  }

  function showMore() {
    nShown += ITEMS_AT_ONCE;
    drawList();
  }

  function drawList() {
    const options = items.slice(0, nShown).map((item) => {
      const attributes = { role: "option", id: `${prefix}-${item}`, onclick: () => choose(item) };
      return element("li", attributes, summary(item));
    });
    setChildren(list, options);
    more.hidden = items.length <= nShown;
    markChosen();
  }

  function markChosen() {
    const option = list.querySelector(`#${prefix}-${chosen}`);
    for (const other of list.children) other.setAttribute("aria-selected", other === option);
    list.setAttribute("aria-activedescendant", option?.id ?? "");
    if (!option) return;
    // Unlike scrollIntoView, this leaves the page where it is.
    const [top, spare] = [option.offsetTop, list.clientHeight - option.offsetHeight];
    if (top < list.scrollTop || top > list.scrollTop + spare) list.scrollTop = top - spare / 2;
  }

  function moveByKey(event) {
    const position = positionAfterKey(
      event.key,
      items.indexOf(chosen),
      Math.min(items.length, nShown + 1),
    );
    if (position === undefined) return;
    event.preventDefault();
    if (position >= nShown) showMore();
    choose(items[position]);
  }

  function choose(item) {
    draw(item);
    onChoose(item);
  }

  function draw(item) {
    chosen = item;
    setChildren(pane, details(item));
    markChosen();
  }

  /** Show an item, or the first one; a search that would hide it is dropped. */
  function show(item, query = null) {
    const hides = item !== undefined && !items.includes(item);
    if (query !== null || hides) search.value = query ?? "";
    refresh();
    const wanted = [item, query === null ? chosen : null].find((one) => items.includes(one));
    if (items.length) draw(wanted ?? items[0]);
    else applySearch();
    return chosen;
  }

  return { node: element("div", { class: "rp-split" }, side, pane), show };
}
