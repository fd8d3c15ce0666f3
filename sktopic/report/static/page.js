// Starts the stand-alone page, and keeps its place in the address so that Back works.

import { mountReport } from "./report.js";

const report = mountReport(
  document.getElementById("report"),
  JSON.parse(document.getElementById("report-data").textContent),
  {
    place: location.hash.slice(1),
    onNavigate(place, isSmallStep) {
      const address = new URL(location.href);
      address.hash = place;
      history[isSmallStep ? "replaceState" : "pushState"](null, "", address);
    },
  },
);

addEventListener("hashchange", () => report.show(location.hash.slice(1)));
