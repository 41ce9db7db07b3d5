// The right side of Review: the chosen region, its verdict, and the scene's other regions.

import { button, empty, facts, h } from "../dom.js";
import * as format from "../format.js";
import { closeUpOf, isOpen, letterOf, outcomeWords, regionFacts, stateChip, stateOf, verdictText } from "./wording.js";

const KINDS = ["calm", "rain-cell", "natural-film", "wake", "ice", "other"];
const MOST_REASONS = 5;

export const titleOf = (item) => (item.rank ? `Region ${item.rank}` : "Drawn outline");

/** The key of each kind of look-alike. */
export const KIND_KEYS = Object.fromEntries(KINDS.map((kind, index) => [index + 1, kind]));

export function regionPanel(report, item, actions) {
  if (!item && report.reason) return empty(outcomeWords(report), report.reason);
  if (!item) return empty("No dark regions", "The search found nothing in this scene. Draw a slick if it missed one.");
  const { label } = item;
  const verdictButton = (verdict, text, key) =>
    button(text, key, () => actions.judge(verdict), { class: `verdict ${verdict}`, "aria-pressed": label?.verdict === verdict });
  const reason = ({ text }) => h("li", text);
  return [
    h("header.row", h("h2", titleOf(item)), stateChip(stateOf(item)),
      item.rank && h("b.score.last", { title: `Stronger than the best region of this share of oil-free reference chips. Theta was ${format.theta(report.theta)}.` },
        format.score(item.score))),
    item.rank && h("a.close-up", { href: closeUpOf(report, item), target: "_blank" },
      h("img", { src: closeUpOf(report, item), alt: "Close-up", onerror: ({ target }) => target.parentNode.remove() })),
    h(".verdicts", verdictButton("oil", "Oil", "O"), verdictButton("look-alike", "Look-alike", "L"), verdictButton("unsure", "Unsure", "U")),
    label && h("small.faint", verdictText(label), isOpen(item) && ". That was before this search: give it again to confirm."),
    label && h(".row",
      label.verdict === "look-alike" && h("select", { "aria-label": "Kind of look-alike", onchange: ({ target }) => actions.amend({ kind: target.value || null }) },
        h("option", { value: "" }, "Kind…"),
        KINDS.map((kind, index) => h("option", { value: kind, selected: kind === label.kind }, `${index + 1}  ${kind.replace("-", " ")}`))),
      h("input", { value: label.note, placeholder: "Note", "aria-label": "Note", maxlength: 10000,
        onchange: ({ target }) => (actions.amend({ note: target.value }), target.blur()) })),
    item.rank && facts(regionFacts(item)),
    item.sources?.length > 0 && [
      h("h3", "Sources: leads, not proof"),
      item.sources.map((source, index) => h("details.source", { open: source.likely },
        h("summary", `${letterOf(index)}  ${source.text}, ${source.likely ? "likely, " : ""}score ${source.score.toFixed(2)}`),
        h("ul", source.reasons.map((text) => h("li", text))))),
    ],
    item.reasons?.length > 0 && [
      h("h3", "Why it scored so"),
      h("ul.reasons", item.reasons.slice(0, MOST_REASONS).map(reason)),
      item.reasons.length > MOST_REASONS && h("details", h("summary", `${item.reasons.length - MOST_REASONS} more`),
        h("ul.reasons", item.reasons.slice(MOST_REASONS).map(reason))),
    ],
  ];
}

export function regionList(scene, items, chosen, actions) {
  const row = (item) => h("button.region", { "aria-current": item === chosen, onclick: () => actions.choose(item) },
    h(`span.badge.${stateOf(item)}`, item.rank ?? "✎"),
    h("b", item.rank ? format.score(item.score) : "drawn"),
    h("span.faint", format.measure(item.area_km2, "km²")), stateChip(stateOf(item)));
  const whole = scene.other_labels.find((label) => label.origin === "scene");
  const unjudged = items.filter((item) => isOpen(item) && !item.label);
  return [
    h("header.row", h("h3", "Regions"), h("small.faint.last", h("kbd", "J"), h("kbd", "K"), " region ", h("kbd", "N"), h("kbd", "P"), " scene")),
    h(".list", items.map(row),
      scene.regions_unlisted > 0 && button(`More from under theta (${scene.regions_unlisted})`, null, actions.more, { class: "quiet" })),
    whole && h("small.faint", `Whole scene: ${verdictText(whole)}`),
    h(".row",
      button("Undo", "Z", actions.undo),
      unjudged.length > 1 && button("Rest: look-alike", null, () => actions.dismiss(unjudged), { title: `Call the ${unjudged.length} regions that are left look-alikes` }),
      !whole && !items.some((item) => item.standing === "alert" || item.label) && button("No oil here", null, actions.callNoOil)),
  ];
}
