import { card, figure, fill, h, table } from "./dom.js";
import * as format from "./format.js";
import { leftOutCard } from "./left-out.js";
import { service } from "./status.js";

const STATES = {
  ok: "The service is watching the inbox, and reports no problem.",
  starting: "The service is starting its workers.",
};

function routes(states) {
  if (!states.length) return card("Routes", h("p.faint", "Nobody is told of alerts by e-mail, chat or pager. Add a [[notify]] route to the settings file."));
  return card("Routes", table(["Route", "Last delivered", "Waiting", "Stuck"], states.map((route) => [
    route.name,
    route.last_success_at ? format.ago(route.last_success_at) : "never",
    String(route.waiting),
    route.error ? h("span.chip.alert", { title: route.error }, route.stuck ? String(route.stuck) : "failing") : "0",
  ])));
}

export function openHealth(main, signal) {
  let shown = "";
  const leftOut = leftOutCard(signal);
  function render() {
    if (!service.status) return;
    const { health, settings, unreviewed } = service.status;
    const last = health.last_searched_at ? format.ago(health.last_searched_at) : "never";
    if (shown === (shown = JSON.stringify([service.status, last]))) return;
    fill(main,
      h(".stack",
        card("Service", STATES[health.state] && h("p.notice.good", STATES[health.state]),
          health.problems.map((problem) => h("p.notice.bad", problem)),
          h(".figures", figure(last, "last scene searched"), figure(health.workers ?? 0, "workers ready"), figure(unreviewed, "scenes to review"))),
        routes(health.routes ?? []),
        card("Scenes now", h(".figures", figure(health.waiting, "arriving"), figure(health.queued, "queued"), figure(health.running, "being searched"))),
        card("Last 24 hours", h(".figures", figure(health.done_last_day, "searched"), figure(health.failed_last_day, "failed"))),
        leftOut,
        card("For other programs", h(".row", ["healthz", "metrics", "openapi.json"].map((href) => h("a.button", { href }, `/${href}`))))),
      card("Settings", table(["Setting", "Value", "From"],
        Object.entries(settings).map(([name, { value, source }]) =>
          [name, String(value ?? "–"), source === "default" ? h("span.faint", source) : h("span.chip", source)]))));
  }
  service.addEventListener("status", render, { signal });
  render();
}
