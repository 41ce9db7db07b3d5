// The lists of scenes. They follow the service, with no reload.

import { ApiError, get, newestOnly, query } from "../api.js";
import { button, empty, fill, h, toast } from "../dom.js";
import * as format from "../format.js";
import { service } from "../status.js";
import { stateChip } from "./wording.js";

const PAGE = 50;
const LISTS = {
  alerts: ["Alerts", "No alerts", "A scene with a region above theta appears here as soon as it is searched."],
  possible: ["Possible", "No possible slicks", "Scenes with a doubtful region, too weak for an alert, wait here for a verdict."],
  muted: ["Muted", "No muted scenes", "Scenes in which every region above theta was muted by a zone or a classifier."],
  not_judged: ["Not judged", "None went unjudged", "Scenes in which under half of the water could be judged, each with its reason."],
  clean: ["Clean", "No clean scenes", "Scenes in which most of the water was judged, and nothing looked like oil."],
  failed: ["Failed", "No failed scenes", "Scenes that could not be searched, each with its reason."],
  other: ["Other", "Nothing else", "Scenes that are arriving, being searched, or duplicates."],
};
const VERDICTS = { "": "Any verdict", unreviewed: "Unreviewed", oil: "Oil", "look-alike": "Look-alike", unsure: "Unsure" };

export class Queue extends EventTarget {
  scenes = [];
  #show = "alerts";
  #offset = 0;
  #chosen = null;
  #tabs = h(".tabs");
  #list = h(".list");

  /** Tells "listed" after each refresh. */
  constructor(signal) {
    super();
    this.newest = newestOnly(signal);
    const field = (type, name, label) => h("input", { type, name, placeholder: label, "aria-label": label });
    this.form = h("form.search", { oninput: () => this.#turnTo(0), onsubmit: (event) => event.preventDefault() },
      field("search", "name", "Scene name"),
      h("details", h("summary", "Date, zone and verdict"), h(".pairs",
        h("label", "From", field("date", "since", "From")), h("label", "To", field("date", "until", "To")),
        field("search", "zone", "Zone"),
        h("select", { name: "verdict", "aria-label": "Verdict" },
          Object.entries(VERDICTS).map(([value, text]) => h("option", { value }, text))))));
    this.element = h("aside.left", this.#tabs, this.form, this.#list);
    service.addEventListener("change", () => this.catchUp(), { signal });
    service.addEventListener("status", () => this.#isBehind && this.catchUp(), { signal });
  }

  choose(reportId) {
    this.#chosen = reportId;
    for (const entry of this.#list.querySelectorAll("a")) entry.ariaCurrent = entry.hash === `#/review/${reportId}`;
    this.#list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", container: "nearest" });
  }

  async #refresh() {
    const counts = {
      possible: [service.status?.unreviewed_possible, "Waiting for review"],
      failed: [service.status?.health.failed_last_day, "In the last 24 hours"],
    };
    fill(this.#tabs, Object.entries(LISTS).map(([show, [title]]) =>
      button([title, counts[show]?.[0] > 0 && h(`span.chip.${show}`, { title: counts[show][1] }, counts[show][0])], null,
        () => ((this.#show = show), this.#turnTo(0)), { "aria-pressed": show === this.#show })));
    const search = Object.fromEntries(new FormData(this.form));
    const isFiltered = Object.values(search).some(Boolean);
    const found = await get(`queue?${query({ ...search, show: this.#show, limit: PAGE, offset: this.#offset })}`, this.newest());
    const possible = this.#show === "alerts" && !isFiltered && !this.#offset ? found.possible : [];
    const [open, rest] = [found.scenes.filter((scene) => scene.unreviewed), found.scenes.filter((scene) => !scene.unreviewed)];
    this.scenes = [...open, ...possible, ...rest].filter((scene) => scene.report_id);
    const group = (title, scenes) => scenes.length > 0 && [title && h("h3", title), scenes.map((scene) => this.#entry(scene))];
    fill(this.#list,
      !found.total && !possible.length && (isFiltered ? empty("Nothing matches", "Widen the search.") : empty(...LISTS[this.#show].slice(1))),
      group("To review", open), group("Possible", possible), group(["alerts", "possible"].includes(this.#show) && "Reviewed", rest),
      found.total > PAGE && this.#pager(found.total));
    this.dispatchEvent(new Event("listed"));
  }

  #isBusy = false;
  #isBehind = false;

  /** Changes that come faster than answers must not keep cancelling them. A failure is tried again. */
  async catchUp() {
    this.#isBehind = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      while (this.#isBehind) {
        this.#isBehind = false;
        await this.#refresh();
      }
    } catch (error) {
      this.#isBehind = true;
      if (!(error instanceof ApiError)) throw error;
      toast(`The list is out of date. ${error.message}`, "bad");
    } finally {
      this.#isBusy = false;
    }
  }

  #turnTo(offset) {
    this.#offset = offset;
    this.#list.scrollTop = 0;
    this.#refresh();
  }

  #pager(total) {
    const last = Math.min(this.#offset + PAGE, total);
    return h(".pager",
      button("‹", null, () => this.#turnTo(this.#offset - PAGE), { disabled: !this.#offset, "aria-label": "Page before" }),
      `${this.#offset + 1}–${last} of ${total.toLocaleString("en")}`,
      button("›", null, () => this.#turnTo(last), { disabled: last === total, "aria-label": "Next page" }));
  }

  #entry(scene) {
    const heading = [h("span.title", { title: scene.name }, scene.name), h("small", format.time(scene.time))];
    if (!scene.report_id) {
      return h(".entry", h("div", heading, h("p.reason", h(`span.chip.${scene.state}`, scene.state), " ", scene.reason)));
    }
    return h(scene.unreviewed ? "a.entry.open" : "a.entry",
      { href: `#/review/${scene.report_id}`, "aria-current": scene.report_id === this.#chosen },
      h("div", heading, scene.reason && h("p.reason", scene.reason), h(".chips",
        scene.unreviewed > 0 && h(scene.alert ? "span.chip.alert" : "span.chip.possible", `${scene.unreviewed} to review`),
        scene.verdicts.map(stateChip),
        scene.regions_muted > 0 && h("span.chip.muted", `${scene.regions_muted} muted`),
        scene.zones.map((zone) => h("span.chip", zone)))),
      h("b.score", { title: "Best score" }, scene.best_score == null ? "–" : format.score(scene.best_score)));
  }
}
