import { get, inOrder, newestOnly, query, send } from "../api.js";
import { empty, fill, h, onKeys, toast } from "../dom.js";
import * as format from "../format.js";
import { signed } from "../reviewer.js";
import { refreshStatus, service } from "../status.js";
import { KIND_KEYS, regionList, regionPanel, titleOf } from "./panel.js";
import { Queue } from "./queue.js";
import { Stage } from "./stage.js";
import { isOpen, verdictWords } from "./wording.js";

const UNDER_THETA = 3;
const MOST_UNDER_THETA = 1000;
// What this tab has judged, newest last: a report's id, and the labels of one step.
const steps = [];

export function openReview(main, signal) {
  const queue = new Queue(signal);
  const stage = new Stage(signal, { onChoose: (item) => actions.choose(item, false), onDrawn: draw });
  const [middle, detail, regions] = [h(".stage"), h(".detail.stack"), h(".regions.stack")];
  const right = h("aside.right", { hidden: true }, detail, regions);
  const [next, newestScene, newestReading] = [inOrder(), newestOnly(signal), newestOnly(signal)];
  let wanted = null, scene = null, items = [], chosenId = null, shownDetail = "";

  const chosen = () => items.find((item) => item.id === chosenId);
  const isCurrent = () => scene && scene.report.id === wanted.id;

  function render() {
    // Not rebuilt for a note, which is saved by the very press that may be on its way to a button.
    const { verdict, kind, who, region_id, note } = chosen()?.label ?? {};
    const state = JSON.stringify([scene.report.id, chosenId, verdict, kind, who, region_id]);
    const field = detail.querySelector("input");
    if (field !== document.activeElement) {
      if (field) field.value = note ?? "";
      if (state !== shownDetail) fill(detail, regionPanel(scene.report, chosen(), actions));
      shownDetail = state;
    }
    fill(regions, regionList(scene, items, chosen(), actions));
    regions.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", container: "nearest" });
    stage.mark(items, chosen());
  }

  function choose(item, shouldFly = true) {
    if (!item) return;
    detail.querySelector("input:focus")?.blur();
    chosenId = item.id;
    render();
    if (shouldFly) stage.focus(item);
  }

  const read = (reading) => get(`reports/${encodeURIComponent(wanted.id)}?${query({ under: wanted.under, also: wanted.rank })}`, reading);

  function adopt(answer) {
    scene = answer;
    const drawn = scene.other_labels.filter((label) => label.origin !== "scene");
    items = [...scene.regions, ...drawn.map((label) => ({ id: label.id, pixel_outline: label.pixel_outline, label }))];
    if (!chosen()) chosenId = (items.find((item) => item.rank === wanted.rank) ?? items.find(isOpen) ?? items[0])?.id;
    render();
  }

  const reread = async () => isCurrent() && adopt(await read(newestReading()));

  /** Keys act in the order they were pressed, each on what the one before left chosen. */
  const act = (task) => next(async () => {
    if (!isCurrent()) return;
    const [reportId, labels] = [scene.report.id, []];
    try {
      await task(async (method, path, body) => {
        const label = await send(method, path, signed(body));
        labels.push(label.id);
        return label;
      });
    } finally {
      if (labels.length) steps.push({ reportId, labels });
      refreshStatus();
    }
  });

  function judge(verdict, kind) {
    act(async (record) => {
      const item = chosen();
      if (!item) return;
      const wasOpen = isOpen(item);
      item.label = await record("PUT", `verdicts/${item.id}`, { verdict, kind, note: item.label?.note });
      newestReading();
      const following = wasOpen && items.find(isOpen);
      toast(`${titleOf(item)}: ${verdictWords(item.label)}.${wasOpen && !following ? " Scene reviewed: N opens the next." : ""}`);
      if (following) choose(following);
      else render();
    });
  }

  function draw(outline) {
    act(async (record) => {
      chosenId = (await record("POST", `reports/${scene.report.id}/drawings`, { pixel_outline: outline })).id;
      toast("The slick is labelled as oil.");
      await reread();
    });
  }

  const undo = () => next(async () => {
    const step = steps.at(-1);
    if (!step) return toast("Nothing to undo.");
    // Never out of sight: the first press goes back to the scene.
    if (step.reportId !== scene?.report.id) {
      location.hash = `#/review/${step.reportId}`;
      return toast("Your last verdict was on this scene. Press Z again to undo it.");
    }
    let label;
    for (const id of steps.pop().labels.reverse()) label = await send("POST", `verdicts/${id}/undo`, signed());
    toast("Undone.");
    await reread();
    choose(items.find((item) => item.id === (label.region_id ?? label.id)));
    refreshStatus();
  });

  const actions = {
    judge, undo,
    choose: (item, shouldFly) => next(() => choose(items.find((each) => each.id === item.id), shouldFly)),
    amend(changes) {
      const id = chosenId;
      act(async (record) => {
        const item = items.find((each) => each.id === id);
        const { verdict, kind, note } = item.label;
        item.label = await record("PUT", `verdicts/${id}`, { verdict, kind, note, ...changes });
        render();
      });
    },
    dismiss: (open) => act(async (record) => {
      for (const item of open) await record("PUT", `verdicts/${item.id}`, { verdict: "look-alike" });
    }),
    callNoOil: () => act((record) => record("PUT", `verdicts/${scene.report.id}`, { verdict: "look-alike" })),
    more: () => ((wanted.under = Math.min(wanted.under * 3, MOST_UNDER_THETA)), reread()),
  };

  function showIdle() {
    const last = service.status?.health.last_searched_at;
    if (service.status?.unreviewed) return fill(middle, empty(`${format.count(service.status.unreviewed, "scene")} to review`, "See the Alerts list."));
    if (service.status?.unreviewed_possible) return fill(middle, empty(`${format.count(service.status.unreviewed_possible, "scene")} to review`, "See the Possible list."));
    const { home, inbox } = service.status?.settings ?? {};
    fill(middle, last
      ? empty("Nothing to review", `The last scene was searched ${format.ago(last)}.`)
      : empty("No scene has been searched yet", inbox && `Scenes are taken from ${inbox.value ?? `${home.value}/inbox`}`));
  }

  async function follow(id, rank) {
    const loading = newestScene();
    newestReading();
    wanted = id ? { id, rank: rank && Number(rank), under: UNDER_THETA } : null;
    queue.choose(id);
    if (!id) {
      [scene, right.hidden] = [null, true];
      return queue.catchUp();
    }
    if (!queue.scenes.length) queue.catchUp();
    const [answer, chart] = await Promise.all([read(loading), get(`reports/${encodeURIComponent(id)}/chart`, loading)]);
    [chosenId, right.hidden] = [null, false];
    detail.querySelector("input")?.blur();
    fill(middle, stage.parts);
    stage.show(answer, chart, loading);
    adopt(answer);
    if (rank) stage.focus(chosen());
  }

  function turnScene(way) {
    const others = queue.scenes.filter((each) => each.unreviewed && each.report_id !== wanted?.id);
    const index = queue.scenes.findIndex((each) => each.report_id === wanted?.id);
    const isFinished = steps.at(-1)?.reportId === wanted?.id && !items.some(isOpen);
    const following = (way > 0 && isFinished && others[0]) || queue.scenes[index + way];
    if (!following) return toast("That is the end of the list.");
    // At once, so that a key which is already waiting cannot judge the scene that was left.
    wanted = { id: following.report_id };
    location.hash = `#/review/${wanted.id}`;
  }

  const turnRegion = (way) => next(() => choose(items[(items.indexOf(chosen()) + way + items.length) % items.length]));
  // A held key must not judge region after region.
  const once = (action) => (event) => event.repeat || action();
  onKeys(signal, {
    ...stage.keys,
    ...Object.fromEntries(Object.entries(KIND_KEYS).map(([key, kind]) => [key, once(() => judge("look-alike", kind))])),
    o: once(() => judge("oil")), l: once(() => judge("look-alike")), u: once(() => judge("unsure")), z: once(undo),
    j: () => turnRegion(1), k: () => turnRegion(-1), f: () => stage.focus(chosen()),
    n: () => next(() => turnScene(1)), p: () => next(() => turnScene(-1)),
    r: () => scene && (location.hash = `#/report/${scene.report.id}`),
  });
  queue.addEventListener("listed", () => {
    if (wanted) return;
    const first = queue.scenes.find((each) => each.unreviewed);
    if (first) location.replace(`#/review/${first.report_id}`);
    else showIdle();
  });
  service.addEventListener("change", () => next(reread), { signal });
  fill(main, queue.element, middle, right);
  return follow;
}
