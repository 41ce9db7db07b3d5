import { get, inOrder, newestOnly, send } from "../api.js";
import { button, empty, figure, fill, h, onKeys } from "../dom.js";
import * as format from "../format.js";
import { toneControls } from "../map/instruments.js";
import { MapView } from "../map/map.js";
import { Tiles } from "../map/tiles.js";
import { classList } from "./classes.js";
import { imageList, projectChooser, projectPath } from "./library.js";
import { mutingPanel } from "./muting.js";
import { Overlay } from "./overlay.js";

const OPACITY = 0.45;

export function openTeach(main, signal) {
  const map = new MapView(signal);
  const overlay = new Overlay(map, signal);
  const [chooser, images, classes, tree, stage] = [h(".stack"), h(".stack"), h(".stack"), h(".stack"), h(".stage")];
  const [next, newest] = [inOrder(), newestOnly(signal)];
  const muting = mutingPanel(signal);
  const unsent = new Set();
  let project = null, image = null, classId = null, clickSize = 3;

  const path = () => projectPath(project.name);
  const imagePath = () => `${path()}/images/${image.id}`;
  const repaint = (near) => project?.images.some(({ id }) => id === image?.id) && overlay.repaint(imagePath(), project.classes, near);

  /** Changes go out in order, and none waits for the overlay of the one before. */
  const change = (method, place, body, near) => next(async () => {
    const answer = await send(method, place, body);
    if (answer.name !== project?.name) return;
    project = answer;
    repaint(near);
    if (!near) map.redrawMarks();
    render();
  });

  const undo = () => project && change("POST", `${path()}/undo`);
  const choose = (id) => {
    classId = id;
    render();
  };
  const actions = {
    choose,
    add: (name) => change("POST", `${path()}/classes`, { name }).then(() => choose(project.classes.at(-1).id)),
    change: (id, changes) => change("PATCH", `${path()}/classes/${id}`, changes),
    erase: (id) => change("DELETE", `${path()}/classes/${id}`),
  };

  async function teach({ detail: [column, row] }) {
    if (!map.contains([column, row])) return;
    if (classId == null) throw new Error("Name a class first, on the right.");
    const click = { image_id: image.id, column, row, class_id: classId, size: clickSize };
    unsent.add(click);
    map.redrawMarks();
    await change("POST", `${path()}/clicks`, click, [column, row]).catch((error) => {
      map.redrawMarks();
      throw error;
    }).finally(() => unsent.delete(click));
  }

  function drawClicks(context) {
    for (const click of [...project.click_places, ...unsent].filter((each) => each.image_id === image.id)) {
      context.beginPath();
      context.arc(...map.toPoint([Math.floor(click.column) + 0.5, Math.floor(click.row) + 0.5]), 5, 0, 7);
      const fillStyle = project.classes.find((each) => each.id === click.class_id)?.colour;
      Object.assign(context, { fillStyle, strokeStyle: "#fff", lineWidth: 2 });
      context.fill();
      context.stroke();
    }
  }

  let shownClasses = "";
  function render() {
    muting.offer(project);
    if (!project) return [images, classes, tree].forEach((part) => fill(part));
    if (!project.classes.some((each) => each.id === classId)) classId = project.classes[0]?.id;
    const remove = (id) => change("DELETE", `${path()}/images/${id}`).then(() => follow(project.name, image?.id));
    fill(images, imageList(project, image?.id, remove));
    // Left alone when nothing changed, for the user may be typing a name.
    if (shownClasses !== (shownClasses = JSON.stringify([project.classes, classId]))) {
      fill(classes, h("h3", "Classes"), classList(project.classes, classId, actions));
    }
    fill(tree, h("h3", "Tree"),
      h(".figures", figure(project.clicks, "clicks"), figure(project.examples, "examples"), figure(project.tree_nodes, "nodes")),
      project.clicks_lost > 0 && h("p.notice",
        `An upgrade changed the features, and ${project.clicks_lost} of these clicks no longer count, because their image is gone. Add it and click again.`),
      project.features_used.length
        ? h(".chips", project.features_used.map((name) => h("span.chip", name.replace("_", " "))))
        : h("p.faint", "Click one example of each class. Then click only on mistakes."),
      h(".row", button("Undo", "Z", undo, { disabled: !project.can_undo }),
        project.clicks > 0 && h("a.button", { href: `api/${path()}/classifier`, download: `${project.name}.json` }, "Save classifier")));
  }

  const opacity = h("input", { type: "range", min: 0, max: 1, step: 0.05, oninput: () => setOpacity(opacity.value) });
  function setOpacity(value) {
    overlay.canvas.style.opacity = opacity.value = value;
  }
  setOpacity(OPACITY);
  const cursor = h("output.cursor");
  const toolbar = h(".toolbar",
    h("label", "Click", h("select", { onchange: (event) => (clickSize = Number(event.target.value), event.target.blur()) },
      h("option", { value: 3 }, "3 × 3"), h("option", { value: 1 }, "1 pixel"))),
    h("label", "Overlay", h("kbd", "H"), opacity), toneControls(map, 1));
  map.element.append(cursor);
  map.element.classList.add("aiming");
  map.layers = [drawClicks];
  map.addEventListener("pick", teach);
  map.addEventListener("settle", () => repaint());
  map.addEventListener("hover", ({ detail }) => (cursor.textContent = map.contains(detail) ? format.pixel(detail) : ""));

  async function follow(name, imageId) {
    const loading = newest();
    const { projects } = await get("projects", loading);
    name = projects.includes(name) ? name : projects[0];
    const opened = name ? await get(projectPath(name), loading) : null;
    const shown = opened?.images.find((each) => each.id === imageId) ?? opened?.images[0];
    [project, image, map.image] = [opened, shown, null];
    overlay.clear();
    fill(chooser, h("h3", "Project"), projectChooser(projects, name, () => follow()));
    render();
    if (!project) {
      return fill(stage, empty("Teach a classifier by clicking",
        "Create a project, add a scene or a picture, and name what you see in it. Every click revises the classifier at once.",
        "Deployed in the service, it can mute a local nuisance."));
    }
    if (!image) return fill(stage, empty("No image yet", "Add a scene that the service has searched, or upload a picture."));
    fill(stage, toolbar, map.element);
    map.show({ ...image, metres: [1 / image.cell_px[0], 0, 0, 1 / image.cell_px[1]] });
    map.tiles = new Tiles(imagePath(), image.levels);
  }

  const digits = [..."123456789"].map((key) => [key, () => project?.classes[key - 1] && choose(project.classes[key - 1].id)]);
  onKeys(signal, { ...map.keys, ...Object.fromEntries(digits), z: undo, h: () => setOpacity(opacity.valueAsNumber ? 0 : OPACITY) });
  fill(main, h("aside.left.padded", chooser, images), stage, h("aside.right.padded", classes, tree, muting.element));
  return follow;
}
