// One printed page for a scene.

import { get } from "../api.js";
import { button, facts, fill, h, table } from "../dom.js";
import * as format from "../format.js";
import { closeUpOf, outcomeWords, placeText, regionFacts, sceneCautions, sceneLine, stateOf, verdictText } from "./wording.js";

const MOST_ROWS = 6;
const MOST_NOTE_LETTERS = 160;
const ORDER = ["oil", "alert", "possible", "unsure", "look-alike"];

export function openReport(main, signal) {
  return async (id) => {
    const path = `reports/${encodeURIComponent(id)}`;
    const scene = await get(`${path}?under=0`, signal);
    fill(main,
      h(".row.on-screen", h("a.button", { href: `#/review/${id}` }, "Back to the scene"), button("Print", null, () => print(), { class: "primary" })),
      sheet(scene, `api/${path}`));
  };
}

function sheet({ report, regions, other_labels }, path) {
  const drawn = other_labels.filter((label) => label.origin !== "scene").map((label) => ({ label }));
  const items = [...regions, ...drawn].filter((item) => ORDER.includes(stateOf(item)))
    .sort((one, other) => ORDER.indexOf(stateOf(one)) - ORDER.indexOf(stateOf(other)));
  const lead = items.find((item) => item.rank);
  const picture = (src, alt) => h("img", { src, alt, onerror: ({ target }) => target.remove() });
  const tally = (state) => items.filter((item) => stateOf(item) === state).length;
  return h("article.sheet",
    h("header", h("h1", "Satellite radar slick report"), h("span", `Printed ${format.time(new Date().toISOString())}`)),
    h("h2", report.scene.name), h("p", h("b", outcomeWords(report)), " · ", sceneLine(report.scene)),
    h("p.summary", `${tally("oil")} judged oil · ${tally("alert") + tally("possible")} not yet reviewed · ${tally("unsure")} unsure · ${tally("look-alike")} look-alike`),
    h(".overview", picture(`${path}/overview`, "The scene")),
    lead && h("section.lead", picture(closeUpOf(report, lead), "Close-up"),
      h("div", h("h2", `Region ${lead.rank}, score ${format.score(lead.score)}`), facts(regionFacts(lead)))),
    items.length > 0 && table(["No.", "Score", "Position", "km²", "Verdict"], items.slice(0, MOST_ROWS).map(row)),
    items.length > MOST_ROWS && h("p", `And ${items.length - MOST_ROWS} more, which the console lists.`),
    h("footer", sceneCautions(report).join(" "),
      " A score ranks a region against oil-free sea; it is not a probability. Radar shows smooth water, and cannot prove oil.",
      ` Positions are WGS84. Model ${format.learner(report.model.name)} ${report.model.id}, theta ${format.theta(report.theta)}, report ${report.id}.`));
}

function row(item) {
  const { label } = item;
  const note = label?.note?.length > MOST_NOTE_LETTERS ? `${label.note.slice(0, MOST_NOTE_LETTERS)}…` : label?.note;
  const verdict = label ? [verdictText(label), note].filter(Boolean).join(": ") : "Not yet reviewed";
  if (item.rank) return [item.rank, format.score(item.score), placeText(item), format.size(item.area_km2), verdict];
  const corner = (label.geometry ?? label.pixel_outline).coordinates.flat(Infinity).slice(0, 2);
  return ["drawn", "", `from ${label.geometry ? format.position(corner) : format.pixel(corner)}`, "", verdict];
}
