// What is drawn over a scene: coast, bright targets, sources, outlines and their numbers.

import { isAwaited, letterOf, stateOf } from "./wording.js";

const SMALLEST_POINTS = 14;
const MOST_NUMBERED = 60;
const style = getComputedStyle(document.documentElement);
const shapes = new WeakMap();

export const colourOf = (name) => style.getPropertyValue(`--${name}`);

/** The path and bounds of a GeoJSON polygon in pixels. */
export function shapeOf(outline) {
  if (!shapes.has(outline)) {
    const rings = outline.type === "Polygon" ? outline.coordinates : outline.coordinates.flat();
    const bounds = rings.flat().reduce(
      ([left, top, right, bottom], [x, y]) => [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)],
      [Infinity, Infinity, -Infinity, -Infinity]);
    const path = new Path2D();
    for (const ring of rings) {
      ring.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
      path.closePath();
    }
    shapes.set(outline, { path, bounds, corners: rings.flat() });
  }
  return shapes.get(outline);
}

function onScreen(outline, map) {
  const path = new Path2D();
  path.addPath(shapeOf(outline).path, map.matrix);
  return path;
}

/** The smallest item whose bounds are within a few points of a pixel. */
export function itemAt(items, [column, row], map) {
  const margin = SMALLEST_POINTS / (map.camera.zoom * map.image.pixelMetres);
  const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
  const boundsOf = (item) => shapeOf(item.pixel_outline).bounds;
  return items
    .filter((item) => {
      const [left, top, right, bottom] = boundsOf(item);
      return column > left - margin && column < right + margin && row > top - margin && row < bottom + margin;
    })
    .sort((one, other) => area(boundsOf(one)) - area(boundsOf(other)))[0];
}

export function drawCoast(context, map, chart) {
  const [[x0, y0], [x1, y1]] = [[0, 0], [chart.width, chart.height]].map(map.toPoint);
  Object.assign(context, { strokeStyle: colourOf("line"), lineWidth: 1 });
  context.strokeRect(x0, y0, x1 - x0, y1 - y0);
  const land = onScreen((chart.land ??= { type: "Polygon", coordinates: chart.coast }), map);
  Object.assign(context, { strokeStyle: colourOf("land"), fillStyle: `${colourOf("land")}55`, lineWidth: 1.5 });
  context.fill(land, "evenodd");
  context.stroke(land);
}

export function drawTargets(context, map, chart, regions) {
  const { matrix } = map;
  const ring = (pixels, colour, radius) => {
    context.beginPath();
    for (const pixel of pixels) {
      const { x, y } = matrix.transformPoint({ x: pixel[0], y: pixel[1] });
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 7);
    }
    Object.assign(context, { strokeStyle: colourOf(colour), lineWidth: 1.5 });
    context.stroke();
  };
  ring(chart.targets, "target", 6);
  const targets = regions.filter(isAwaited).flatMap((region) => region.bright_targets);
  ring(targets.filter((target) => target.likely_source).map((target) => target.pixel), "source", 10);
}

/** The tracks, sites and letters of one region's sources, the best on top. */
export function drawSources(context, map, region) {
  for (const [index, source] of [...(region?.sources ?? []).entries()].reverse()) {
    if (!source.pixel) continue;
    const colour = source.likely ? colourOf("source") : "#ebebeb";
    const [x, y] = map.toPoint(source.pixel);
    const path = new Path2D();
    for (const pixel of source.pixel_line) path.lineTo(...map.toPoint(pixel));
    if (source.kind === "site") path.rect(x - 6, y - 6, 12, 12);
    for (const [strokeStyle, lineWidth] of [["#0a1119", 3.5], [colour, 1.5]]) {
      Object.assign(context, { strokeStyle, lineWidth });
      context.stroke(path);
    }
    Object.assign(context, { font: "bold 12px sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: colour });
    context.beginPath();
    context.arc(x + 16, y - 16, 9, 0, 7);
    context.fill();
    context.fillStyle = "#0a1119";
    context.fillText(letterOf(index), x + 16, y - 15);
  }
}

export function drawOutlines(context, map, items, chosen) {
  context.lineJoin = "round";
  for (const [index, item] of [...items.entries()].reverse()) {
    const colour = colourOf(stateOf(item));
    const { bounds, corners } = shapeOf(item.pixel_outline);
    const [[x0, y0], [x1, y1]] = [bounds.slice(0, 2), bounds.slice(2)].map(map.toPoint);
    let path = onScreen(item.pixel_outline, map);
    if (Math.hypot(x1 - x0, y1 - y0) < SMALLEST_POINTS) {
      path = new Path2D();
      path.arc((x0 + x1) / 2, (y0 + y1) / 2, SMALLEST_POINTS / 2 + 2, 0, 7);
    }
    context.setLineDash(item.label || isAwaited(item) ? [] : [5, 4]);
    strokeAround(context, path, colour, item === chosen ? 3 : 2);
    if (item.rank && (index < MOST_NUMBERED || item === chosen)) drawBadge(context, map.toPoint(corners[0]), item.rank, colour, item === chosen);
  }
}

/** Outside the path only, so that a thin slick stays in sight. */
function strokeAround(context, path, strokeStyle, width) {
  const outside = new Path2D(path);
  outside.rect(0, 0, context.canvas.clientWidth, context.canvas.clientHeight);
  context.save();
  context.clip(outside, "evenodd");
  Object.assign(context, { strokeStyle, lineWidth: 2 * width - 1 });
  context.stroke(path);
  context.restore();
}

function drawBadge(context, [x, corner], number, colour, isChosen) {
  Object.assign(context, { font: "bold 12px sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: colour });
  const width = context.measureText(number).width + 12;
  const y = corner > 0 ? Math.max(corner, 32) : corner;
  context.setLineDash([]);
  context.beginPath();
  context.roundRect(x - width - 8, y - 28, width, 19, 4);
  context.fill();
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 2, fillStyle: "#0a1119" });
  if (isChosen) context.stroke();
  context.fillText(number, x - width / 2 - 8, y - 18);
}

export function drawSketch(context, map, corners) {
  Object.assign(context, { strokeStyle: colourOf("oil"), fillStyle: `${colourOf("oil")}33`, lineWidth: 2 });
  const path = onScreen({ type: "Polygon", coordinates: [corners] }, map);
  context.fill(path);
  context.stroke(path);
  for (const [x, y] of corners.map(map.toPoint)) context.strokeRect(x - 2, y - 2, 4, 4);
}
