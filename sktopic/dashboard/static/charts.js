// Draws each element that has data-chart with Plotly, in the page's colours.

const HOME = new URL("..", import.meta.url);
const N_COLOURS = 8;
const DASHES = ["solid", "dash", "dot"];
const SYMBOLS = ["circle", "diamond", "square"];
const CONFIGURATION = { responsive: true, displayModeBar: false, showTips: false };
const TRACES = { best: bestTraces, boxes: boxTraces, pareto: paretoTraces };

const drawn = new WeakMap();

function bestTraces(chart) {
  return chart.series.map((series) => ({
    type: "scatter",
    mode: "lines+markers",
    x: series.x,
    y: series.y,
    line: { shape: "hv", color: colourOf(series), dash: variant(DASHES, series), width: 2 },
    marker: { size: 5 },
    hoverinfo: "text",
    text: series.x.map((trial, i) => label(series, trial, [chart.y, series.y[i]])),
  }));
}

function boxTraces(chart) {
  return chart.series.map((series) => ({
    type: "box",
    x: series.x,
    y: series.y,
    line: { color: colourOf(series), width: 1.5 },
    marker: { color: colourOf(series), size: 3 },
    hoverinfo: "x+y",
    yhoverformat: ".4g",
  }));
}

function paretoTraces(chart) {
  const front = chart.series
    .flatMap(({ x, y, front }) => x.map((_, i) => [x[i], y[i]]).filter((_, i) => front[i]))
    .sort((first, second) => first[0] - second[0]);
  const staircase = {
    type: "scatter",
    mode: "lines",
    x: front.map(([x]) => x),
    y: front.map(([, y]) => y),
    line: { shape: "vh", color: colour("--report-muted"), width: 1, dash: "dot" },
    hoverinfo: "skip",
  };
  const points = chart.series.map((series) => ({
    type: "scatter",
    mode: "markers",
    x: series.x,
    y: series.y,
    customdata: series.trial.map((trial) => `${HOME}experiments/${series.key}/trials/${trial}/fit`),
    marker: {
      color: colourOf(series),
      symbol: variant(SYMBOLS, series),
      size: series.front.map((isOnFront) => (isOnFront ? 14 : 7)),
      opacity: series.front.map((isOnFront) => (isOnFront ? 1 : 0.55)),
      line: { color: colour("--report-card"), width: 1 },
    },
    hoverinfo: "text",
    text: series.trial.map((trial, i) =>
      label(series, trial, [chart.x, series.x[i]], [chart.y, series.y[i]]),
    ),
  }));
  return [staircase, ...points];
}

function layoutOf(chart) {
  const axis = (title) => ({
    title: { text: asText(title), standoff: 10 },
    gridcolor: colour("--report-line"),
    zeroline: false,
    automargin: true,
  });
  return {
    xaxis: { ...axis(chart.x), ...(chart.kind !== "pareto" && trialAxis(chart)) },
    yaxis: axis(chart.y),
    font: { color: colour("--report-muted"), family: "system-ui, sans-serif" },
    hoverlabel: { bgcolor: colour("--report-card"), font: { color: colour("--report-text") } },
    hovermode: "closest",
    margin: { t: 8, r: 8, b: 40, l: 56 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    uirevision: `${chart.x} ${chart.y}`, // a zoom outlasts new trials
  };
}

function trialAxis(chart) {
  const last = Math.max(4, ...chart.series.map((series) => series.x.at(-1) ?? 0));
  const margin = Math.max(0.5, last / 80);
  return { range: [-margin, last + margin], showgrid: false, ...(last < 15 && { dtick: 1 }) };
}

function label(series, trial, ...scores) {
  const lines = scores.map(([name, value]) => `${name} ${value.toPrecision(4)}`);
  return [`${series.name}, trial ${trial}`, ...lines].map(asText).join("<br>");
}

/** Plotly reads some tags, links among them, in any text that it is given. */
function asText(text) {
  return text.replace(/[&<>]/g, (mark) => `&#${mark.codePointAt(0)};`);
}

function colourOf(series) {
  return colour(`--series-${series.colour % N_COLOURS}`);
}

function variant(variants, series) {
  return variants[Math.floor(series.colour / N_COLOURS) % variants.length];
}

/** Return a CSS variable's colour in the present scheme. */
function colour(name) {
  document.body.style.outlineColor = `var(${name})`;
  return getComputedStyle(document.body).outlineColor;
}

function openModel({ points: [point] }) {
  if (!point.customdata) return;
  const form = Object.assign(document.createElement("form"), { method: "post" });
  form.action = point.customdata;
  document.body.append(form);
  form.submit();
}

/** Scores that differ by rounding alone would stretch an axis over their last digits. */
function withoutNoise(_, value) {
  return typeof value === "number" ? Number(value.toPrecision(10)) : value;
}

function drawAll({ again = false } = {}) {
  for (const element of document.querySelectorAll("[data-chart]")) {
    const [before, now] = [drawn.get(element), element.dataset.chart];
    if (before === now && !again) continue;
    drawn.set(element, now);
    const chart = JSON.parse(now, withoutNoise);
    Plotly.react(element, TRACES[chart.kind](chart), layoutOf(chart), CONFIGURATION);
    if (before === undefined) element.on("plotly_click", openModel);
  }
}

drawAll();
document.addEventListener("updated", () => drawAll());
matchMedia("(prefers-color-scheme: dark)").onchange = () => drawAll({ again: true });
