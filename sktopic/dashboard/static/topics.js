// Shows a fitted model with the report's own views.

import { fetchPage, showTrouble } from "./live.js";
import { mountReport } from "./report/report.js";

const mounted = new WeakSet();

async function mount() {
  const root = document.querySelector("[data-views]");
  if (!root || mounted.has(root)) return;
  mounted.add(root);
  try {
    const data = await (await fetch(root.dataset.views)).json();
    for (const [topic, name] of Object.entries(JSON.parse(root.dataset.names))) {
      data.topics[topic].name = name;
    }
    mountReport(root, data, {
      showTitle: false,
      place: location.hash.slice(1),
      onNavigate: (place) => history.replaceState(null, "", `#${place}`),
      onRename(topic, name) {
        const body = new URLSearchParams({ topic, name: name ?? "" });
        return fetchPage(root.dataset.rename, { method: "POST", body });
      },
    });
  } catch (error) {
    showTrouble(`The topics could not be shown. ${error.message}`);
  }
}

mount();
document.addEventListener("updated", mount);
