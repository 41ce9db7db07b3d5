// The middle of Review: one scene's heading, tools and map.

import { get } from "../api.js";
import { button, fill, h } from "../dom.js";
import { instruments, toneControls } from "../map/instruments.js";
import { MapView } from "../map/map.js";
import { Tiles } from "../map/tiles.js";
import { drawCoast, drawOutlines, drawSketch, drawSources, drawTargets, itemAt, shapeOf } from "./marks.js";
import { outcomeWords, sceneCautions, sceneLine } from "./wording.js";

const LEAST_VIEW_M = 9000;
const EXPORTS = { ".geojson": "GeoJSON", ".csv": "CSV", ".kml": "KML", ".shp.zip": "Shapefile" };

export class Stage {
  #items = [];
  #chosen = null;
  #chart = null;
  #sketch = null;
  #heading = h("header.scene");
  #notice = h(".map-notice");
  #hint = h(".map-notice", { hidden: true });
  #stored = h(".stored");

  constructor(signal, { onChoose, onDrawn }) {
    const map = (this.map = new MapView(signal));
    this.onDrawn = onDrawn;
    const toggle = () => h("input", { type: "checkbox", checked: true, onchange: () => map.redraw() });
    const [outlines, targets] = [toggle(), toggle()];
    map.layers = [
      (context) => drawCoast(context, map, this.#chart),
      (context) => targets.checked && drawTargets(context, map, this.#chart, this.#items),
      (context) => targets.checked && drawSources(context, map, this.#chosen),
      (context) => outlines.checked && drawOutlines(context, map, this.#items, this.#chosen),
      (context) => this.#sketch && drawSketch(context, map, this.#sketch),
    ];
    map.element.append(this.#stored, ...instruments(map, () => this.#chart), this.#notice, this.#hint);
    map.addEventListener("pick", ({ detail: pixel }) => {
      if (this.#sketch) return this.#setSketch([...this.#sketch, pixel]);
      const item = itemAt(this.#items, pixel, map);
      if (item) onChoose(item);
    });
    this.parts = [this.#heading, h(".toolbar", toneControls(map, 1.5),
      h("label", outlines, "Outlines", h("kbd", "H")), h("label", targets, "Ships, sites"),
      button("Draw a missed slick", "D", () => this.#startSketch(), { class: "last" })), map.element];
    this.keys = {
      ...map.keys,
      h: () => outlines.click(),
      d: () => this.#startSketch(),
      enter: () => Boolean(this.#sketch) && this.#finishSketch(),
      escape: () => this.#setSketch(null),
      backspace: () => this.#sketch && this.#setSketch(this.#sketch.slice(0, -1)),
    };
  }

  show({ report, exports }, chart, signal) {
    const path = `reports/${report.id}`;
    const cautions = sceneCautions(report);
    fill(this.#heading,
      h("div", h("h1", { title: report.scene.name }, report.scene.name), h("p.faint", h(`span.chip.${report.outcome}`, outcomeWords(report)), " ", sceneLine(report.scene)),
        cautions.length > 0 && h("small.caution", cautions.join(" "))),
      h("a.button", { href: `#/report/${report.id}` }, "Report", h("kbd", "R")),
      h("details.menu", h("summary.button", "Export"), h("div", { onclick: ({ currentTarget }) => (currentTarget.parentNode.open = false) },
        exports.map((suffix) => h("a", { href: `api/${path}/exports/${suffix.slice(1)}`, download: true }, EXPORTS[suffix])))));
    this.#chart = chart;
    this.#setSketch(null);
    fill(this.#stored);
    if (!chart) return this.#showStored(path, "This scene's regions are no longer kept.");
    this.map.show(chart);
    fill(this.#notice, "Reading the scene…");
    get(`${path}/imagery`, signal).then(({ levels }) => {
      this.map.tiles = new Tiles(path, levels);
      this.map.redraw();
      fill(this.#notice);
    }, (error) => signal.aborted || this.#showStored(path, `${error.message}.`));
  }

  mark(items, chosen) {
    [this.#items, this.#chosen] = [items, chosen];
    this.map.redraw();
  }

  focus(item) {
    if (item && this.#chart) this.map.flyTo(this.map.around(shapeOf(item.pixel_outline).bounds, 0.55, LEAST_VIEW_M));
  }

  /** Without the stored picture, the outlines stay in view on a blank chart. */
  #showStored(path, reason) {
    if (!this.#chart) this.map.image = null;
    fill(this.#notice, reason);
    const onload = () => picture.isConnected && fill(this.#notice, `${reason} This is the picture that went out with the alert.`);
    const picture = h("img", { src: `api/${path}/overview`, alt: "The stored overview", onload, onerror: () => picture.remove() });
    fill(this.#stored, picture);
  }

  #startSketch() {
    if (this.map.tiles) this.#setSketch(this.#sketch ? null : []);
  }

  #setSketch(corners) {
    this.#sketch = corners;
    this.map.element.classList.toggle("aiming", Boolean(corners));
    this.#hint.hidden = !corners;
    fill(this.#hint, "Click around the slick.",
      button("Save as oil", "Enter", () => this.#finishSketch(), { disabled: !(corners?.length > 2) }),
      button("Cancel", "Esc", () => this.#setSketch(null)));
    this.map.redraw();
  }

  #finishSketch() {
    const corners = this.#sketch;
    if (corners.length < 3) return;
    this.#setSketch(null);
    this.onDrawn({ type: "Polygon", coordinates: [[...corners, corners[0]]] });
  }
}
