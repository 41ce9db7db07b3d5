import { get } from "./api.js";
import { card, fill, h, table } from "./dom.js";

// Each look lists the whole inbox.
const EVERY_MS = 10_000;

/** A card of the inbox's files that are part of no scene. It keeps itself current until `signal` aborts. */
export function leftOutCard(signal) {
  const body = h("div");
  let shown = "";
  async function look() {
    const found = await get("left-out", signal).catch((error) => ({ problem: error.message }));
    if (signal.aborted) return;
    if (shown !== (shown = JSON.stringify(found))) fill(body, ...describe(found));
    setTimeout(look, EVERY_MS);
  }
  look();
  return card("Left out of the inbox", body);
}

function describe({ problem, count, files }) {
  if (problem) return [h("p.notice.bad", problem)];
  if (!count) return [h("p.faint", "Every file in the inbox is part of a scene.")];
  return [
    h("p.faint", `Not searched: ${count.toLocaleString("en")}.` + (count > files.length ? ` The first ${files.length} are listed.` : "")),
    table(["File", "Rule", "Why"], files.map(({ name, rule, reason }) => [name, h("span.chip", rule), reason])),
  ];
}
