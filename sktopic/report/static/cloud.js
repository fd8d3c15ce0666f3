// A word cloud: the best word in the middle, and each next one as near to it as there is room.

import { shape } from "./dom.js";

const SMALLEST_FONT = 13;
const LARGEST_FONT = 52;
const WIDEST_WORD = 380;
const CLOUD_FONT = "system-ui, sans-serif";

/** Draw words {text, weight, events}; the area of a word's letters grows with its weight. */
export function wordCloud(words) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `600 100px ${CLOUD_FONT}`;
  const heaviest = Math.max(...words.map((word) => word.weight));
  const boxes = [];
  const texts = words
    .filter((word) => word.weight > 0)
    .sort((one, other) => other.weight - one.weight)
    .map(({ text, weight, events }, rank) => {
      const widthPerSize = ruler.measureText(text).width / 100;
      const wanted = Math.min(
        LARGEST_FONT * Math.sqrt(weight / heaviest),
        WIDEST_WORD / widthPerSize,
      );
      const size = Math.max(SMALLEST_FONT, wanted);
      const box = freeBox(boxes, size * widthPerSize + 8, size * 1.2, rank);
      boxes.push(box);
      const shade = Math.min(2, Math.floor(rank / 6));
      const attributes = { x: box.x, y: box.y, "font-size": size, "data-shade": shade };
      return shape("text", { ...attributes, ...events }, text);
    });
  const halfWidth = Math.max(200, ...boxes.map((box) => Math.abs(box.x) + box.width / 2));
  const halfHeight = Math.max(150, ...boxes.map((box) => Math.abs(box.y) + box.height / 2));
  const attributes = {
    class: "rp-cloud",
    role: "img",
    "aria-label": `Word cloud: ${words.map((word) => word.text).join(", ")}`,
    "font-family": CLOUD_FONT,
    viewBox: `${-halfWidth} ${-halfHeight} ${2 * halfWidth} ${2 * halfHeight}`,
  };
  return shape("svg", attributes, texts);
}

/** Walk out along a spiral to the first place that overlaps none of the boxes. */
function freeBox(boxes, width, height, startAngle) {
  for (let turned = 0; ; turned += 0.1) {
    const x = 1.2 * turned * Math.cos(startAngle + turned);
    const y = turned * Math.sin(startAngle + turned);
    const overlaps = (box) =>
      2 * Math.abs(box.x - x) < box.width + width && 2 * Math.abs(box.y - y) < box.height + height;
    if (!boxes.some(overlaps)) return { x, y, width, height };
  }
}
