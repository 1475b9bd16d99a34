/** Joins the parts. */
import { AddressBar } from "./address_bar.js";
import { explain } from "./api.js";
import { ClickSelection } from "./click_selection.js";
import { Controls } from "./controls.js";
import { find } from "./dom.js";
import { Finder } from "./finder.js";
import { Inspector } from "./inspector.js";
import { fragmentOfSet } from "./link.js";
import { LookPanel } from "./look_panel.js";
import { Mirror } from "./mirror.js";
import { showNotice } from "./notice.js";
import { sleep } from "./pacing.js";
import { Probe } from "./probe.js";
import { dragAt } from "./query_handles.js";
import { QueryPanel } from "./query_panel.js";
import { fillMenu, listSets } from "./sets.js";
import { StatsPanel } from "./stats_panel.js";
import { showStatus } from "./status.js";
import { TabOrder } from "./tab_order.js";
import { View } from "./view.js";

/** @import {Link} from "./link.js" */
/** @import {Situation} from "./notice.js" */

const LIST_EVERY_MS = 2000;
/** The status also changes when nothing happens, as what the daemon said grows old. */
const STATUS_EVERY_MS = 200;

const surface = find("overlay", HTMLCanvasElement);
const menu = find("set", HTMLSelectElement);
export const view = new View(find("boxes", HTMLCanvasElement), surface);
const inspector = new Inspector(view);
const queryPanel = new QueryPanel(view, reveal);
const lookPanel = new LookPanel(view, () => queryPanel.refresh());
const clicks = new ClickSelection(view);
const tabOrder = new TabOrder(showSituation);
const addressBar = new AddressBar({ describe, restore });
const panels = [inspector, queryPanel];
/** @type {Situation} */
const situation = { view, trouble: "", names: undefined, mirror: undefined };
/** Whether the camera has been aimed at this set. From then on only the user moves it. */
let isAimed = false;

const openSet = () => situation.mirror?.probe.set ?? "";

function showSituation() {
  const { mirror } = situation;
  mirror?.setPaused(!tabOrder.mayWatch);
  showStatus(situation, showNotice(situation));
  for (const { read } of panels) read.setTrouble(mirror?.probe.trouble ?? "No set is open.");
}

/** @param {string | undefined} id */
function select(id) {
  view.select(id);
  for (const panel of panels) panel.refresh();
}

/** @param {string} id */
function reveal(id) {
  select(id);
  if (view.scene.boxOf(id)) view.frame();
}

function aimOnce() {
  if (isAimed || view.scene.count === 0 || situation.mirror?.revision === 0) return;
  isAimed = true;
  view.frame();
}

/** @param {(id: string) => boolean} touches */
function showChange(touches) {
  aimOnce();
  if (view.look.selected && touches(view.look.selected)) inspector.refresh();
  queryPanel.refresh();
  lookPanel.refresh();
  showSituation();
  if (view.scene.isStale) view.redraw();
}

/** @param {string} set */
function follow(set) {
  const probe = new Probe(set);
  const mirror = new Mirror(probe, view.scene, { onState: showSituation, onChange: showChange });
  probe.run((changed) => {
    mirror.advance();
    showSituation();
    for (const panel of panels) {
      if (changed) panel.refresh();
      else panel.read.retry();
    }
  });
  return mirror;
}

/** @param {string} set empty for none */
function open(set) {
  situation.mirror?.probe.stop();
  situation.mirror?.setPaused(true);
  view.scene.clear();
  situation.mirror = set ? follow(set) : undefined;
  document.title = set ? `${set} · aabbd` : "aabbd";
  fillMenu(menu, situation.names ?? [], set);
}

/** @returns {Link} */
function describe() {
  const { look, camera } = view;
  return {
    set: openSet(),
    upAxis: camera.upAxis,
    pose: isAimed ? camera.pose : undefined,
    cut: look.cut,
    hidden: look.hidden,
    glass: [...look.glass],
    box: look.selected,
    query: queryPanel.describe(),
  };
}

/** @param {Link} link */
function restore({ set, upAxis, pose, cut, hidden, glass, box, query }) {
  const { look, camera } = view;
  if (set !== openSet()) open(set);
  camera.upAxis = upAxis ?? camera.upAxis;
  if (pose) camera.pose = pose;
  look.cut = cut;
  look.hidden = hidden;
  look.glass = new Set(glass);
  view.select(box);
  view.repaint();
  isAimed = pose !== undefined;
  aimOnce();
  showSituation();
  lookPanel.showLook();
  inspector.open(set);
  inspector.refresh();
  queryPanel.open(set, query);
}

async function followSets() {
  for (; ; await sleep(LIST_EVERY_MS)) {
    try {
      const names = (situation.names = await listSets());
      situation.trouble = "";
      if (!openSet() && names.length > 0) addressBar.redirect(fragmentOfSet(names[0]));
      fillMenu(menu, names, openSet());
    } catch (error) {
      situation.trouble = explain(error);
    }
    showSituation();
  }
}

new Controls(surface, view, {
  onClick: (pixel) => select(clicks.click(pixel)),
  onDoubleClick() {
    select(clicks.doubleClick());
    view.frame();
  },
  dragAt: (pixel) => queryPanel.form && dragAt(queryPanel.form, view.camera, pixel),
});
new Finder(view.scene, reveal);
new StatsPanel();
view.onFailure = showSituation;
surface.addEventListener("keydown", ({ key }) => key === "Escape" && select(undefined));
menu.addEventListener("change", () => addressBar.go(fragmentOfSet(menu.value)));
setInterval(showSituation, STATUS_EVERY_MS);
find("unstarted", HTMLElement).remove();
addressBar.follow();
followSets();
