import { Connection, type Listener } from "./connection";
import { planOf } from "./model/plan";
import { World } from "./model/world";
import { bindCapture } from "./panels/capture";
import { byId } from "./panels/dom";
import { Inspector } from "./panels/inspector";
import { showLegend } from "./panels/legend";
import { showFault, showNotice } from "./panels/notices";
import { Params } from "./panels/params";
import { Plots } from "./panels/plots";
import { Timing } from "./panels/timing";
import { Toolbar } from "./panels/toolbar";
import type { Frame, Run, State } from "./protocol";
import { createRenderer, Picture } from "./scene/picture";
import { Selection } from "./selection";

/** The panels beside the picture are brought up to date this often. */
const PANEL_MS = 150;
const SHORTCUTS: Record<string, string> = { " ": "play", ".": "step", r: "restart", f: "fit" };

/** Joins the connection, the picture and the panels. */
class Page implements Listener {
  private readonly canvas = byId<HTMLCanvasElement>("scene");
  private readonly renderer = createRenderer(this.canvas);
  private picture?: Picture;
  private state?: State;
  private readonly toolbar: Toolbar = new Toolbar(() => this.params.changed());
  private readonly params = new Params({
    restart: () => this.toolbar.restart(),
    isOver: () => this.state?.phase === "ended" || this.state?.phase === "failed",
  });
  private readonly plots = new Plots();
  private readonly timing = new Timing();
  private readonly selection: Selection = new Selection(this.canvas, byId("marks"), () => this.picture, {
    changed: () => this.inspector.showSelection(),
    redraw: () => this.redraw(),
  });
  private readonly inspector = new Inspector(this.selection, () => this.picture?.world);
  private readonly connection = new Connection(this);
  private stale = false;
  private drawPlanned = false;
  private panelsPlanned = false;

  constructor() {
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    byId("fit").onclick = () => {
      this.selection.setFollowing(false);
      this.picture?.fit();
    };
    const name = (): string => `${this.state?.title.replace(/\.\w+$/, "")}-${this.picture?.world.frame?.tick ?? 0}`;
    bindCapture(this.canvas, () => this.picture?.render(), name);
    addEventListener("keydown", (event) => this.onKey(event));
  }

  onConnected(connected: boolean): void {
    byId("offline").hidden = connected;
    this.state = undefined;
  }

  onRun(run: Run): void {
    const plan = planOf(run);
    const hooks = { redraw: () => this.redraw(), report: showNotice };
    this.picture = new Picture(new World(run), plan, this.renderer, hooks, this.picture);
    this.params.begin(run.params);
    this.plots.begin(run);
    this.timing.begin(run.modules);
    this.selection.set([]);
    this.connection.watch(run.run, plan.watches);
  }

  onState(state: State): void {
    if (this.state && state.notice.serial !== this.state.notice.serial) showNotice(state.notice.text);
    this.state = state;
    this.toolbar.showState(state);
    showFault(state.fault, state.recording ? "" : "Save the file to try again.");
    this.planPanels();
  }

  onFrame(frame: Frame): void {
    const { picture } = this;
    const first = picture?.world.frame === null;
    const changed = first || frame.columns.length > 0;
    this.redraw(changed);
    if (frame.run !== picture?.world.run.run) return;
    picture.world.apply(frame);
    if (changed) picture.keepInSight(first);
    this.toolbar.showTick(frame.tick);
    this.planPanels();
  }

  private onKey(event: KeyboardEvent): void {
    const { target, key } = event;
    const typing =
      target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type !== "range");
    if (
      typing ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      (key === " " && target instanceof HTMLButtonElement)
    )
      return;
    if (key === "Escape") this.selection.set([]);
    if (!Object.hasOwn(SHORTCUTS, key)) return;
    event.preventDefault();
    byId(SHORTCUTS[key]).click();
  }

  /** Frames are acknowledged at the screen's pace even if they leave the picture as it was. */
  private redraw(changed = true): void {
    this.stale ||= changed;
    if (this.drawPlanned) return;
    this.drawPlanned = true;
    requestAnimationFrame(() => {
      this.drawPlanned = false;
      this.connection.acknowledge();
      const { picture } = this;
      if (!picture?.world.frame || !this.stale) return;
      this.stale = false;
      this.selection.aim(picture);
      picture.render();
      this.selection.mark(picture);
    });
  }

  private planPanels(): void {
    if (this.panelsPlanned) return;
    this.panelsPlanned = true;
    setTimeout(() => {
      this.panelsPlanned = false;
      const { picture } = this;
      const recorded = Boolean(this.state?.recording);
      if (!picture?.world.frame) return;
      showLegend(picture);
      this.params.follow(picture.world.frame.params, recorded);
      this.plots.show(picture.world, recorded);
      this.timing.show(picture.world.frame);
      void this.inspector.refresh(!recorded);
    }, PANEL_MS);
  }
}

try {
  new Page();
} catch (error) {
  const cause = `The viewer cannot start: ${(error as Error).message}\nIt needs a browser with WebGL 2.`;
  showFault({ cause, file: "", line: 0, source: "", context: "", traceback: "" }, "");
}
