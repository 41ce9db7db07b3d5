import { get, send } from "./api.js";
import { button, card, facts, figure, fill, h, table, toast } from "./dom.js";
import * as format from "./format.js";
import { signed } from "./reviewer.js";
import { service } from "./status.js";

const OUTCOME_COLOURS = { promoted: "look-alike", refused: "alert", held: "alert", failed: "failed", running: "unsure" };
const ACTIONS = { promote: "promoted", deploy: "deployed", rollback: "rolled back to", release: "resumed promotion" };

export async function openModels(main, signal) {
  let shown = "";
  async function refresh() {
    const overview = await get("models", signal);
    if (shown !== (shown = JSON.stringify(overview))) fill(main, page(overview, act));
  }
  async function act(path, done, question) {
    if (question && !confirm(question)) return;
    const answer = await send("POST", `models/${path}`, signed());
    toast(answer?.notice ? `${done} But ${answer.notice}.` : done);
    await refresh();
  }
  service.addEventListener("status", refresh, { signal });
  await refresh();
}

function page({ deployed, problem, pinned, held, can_roll_back, labels, models, runs, deployments }, act) {
  const id = (text) => text && h("code", text.slice(0, 8));
  const outcome = (word) => word && h(`span.chip.${OUTCOME_COLOURS[word] ?? ""}`, word.replaceAll("-", " "));
  const deploy = (model) => button("Deploy", null,
    () => act(`${model.id}/deploy`, "Deployed from the next scene on.", "Deploy this model without asking the gate?"), { disabled: pinned });
  const orNone = (rows, headings, text) => (rows.length ? table(headings, rows) : h("p.faint", text));
  return [
    h(".stack",
      card("In force", problem && h("p.notice.bad", problem),
        deployed && facts([["Learner", format.learner(deployed.name)], ["Model", h("code", deployed.id)], ["Default theta", format.theta(deployed.default_theta)]]),
        pinned && h("p.notice", "The model is pinned by --model or SLICKWATCH_MODEL, so nothing here can change it."),
        held && h("p.notice", "Since the rollback, no newly trained model is promoted."),
        h(".row",
          button("Train now", null, () => act("train", "Training has started."), { class: "primary" }),
          button("Roll back", null, () => act("rollback", "Rolled back.", "Go back to the model before this one?"), { disabled: pinned || !can_roll_back }),
          held && button("Resume promotion", null, () => act("release", "Retraining may promote again.")))),
      card("Labels to learn from",
        h(".figures", figure(labels.oil, "oil"), figure(labels["look-alike"], "look-alike"), figure(labels.unsure, "unsure, not used"))),
      card("Models", table(["Model", "Learner", "Added", "Gate", ""], models.map((model) => [
        id(model.id), format.learner(model.learner), model.shipped ? "shipped" : format.time(model.added_at), outcome(model.outcome),
        model.deployed ? h("span.chip.look-alike", "in force") : deploy(model)])))),
    h(".stack",
      card("Training runs and the gate's decisions", orNone(
        runs.map((run) => [[h("span.unbroken", format.time(run.started_at)), h("div.faint", run.is_nightly ? "nightly" : run.who)], outcome(run.outcome), id(run.model_id), run.reason]),
        ["Started", "Outcome", "Model", "Why"], "None yet. A trained model goes into force only if it passes the gate.")),
      card("Deployments", orNone(
        deployments.map((each) => [format.time(each.at), each.who, [ACTIONS[each.action], " ", id(each.model_id)]]),
        ["When", "Who", "What"], "The model has never been changed here."))),
  ];
}
