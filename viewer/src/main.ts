import { Connection, type Listener } from "./connection";
import { Keyboard } from "./keyboard";
import { Histories } from "./model/histories";
import { merged, planOf } from "./model/plan";
import { World } from "./model/world";
import { bindCapture } from "./panels/capture";
import { byId } from "./panels/dom";
import { Fields } from "./panels/fields";
import { Inspector } from "./panels/inspector";
import { showLegend } from "./panels/legend";
import { showNotice } from "./panels/notices";
import { Params } from "./panels/params";
import { Plots } from "./panels/plots";
import { bindSaves } from "./panels/saves";
import { Timeline } from "./panels/timeline";
import { Timing } from "./panels/timing";
import { Toolbar } from "./panels/toolbar";
import { showFault, Troubles } from "./panels/troubles";
import type { Frame, Run, State } from "./protocol";
import { createRenderer, Picture } from "./scene/picture";
import { Selection } from "./selection";

/** The panels beside the picture are brought up to date this often. */
const PANEL_MS = 150;

/** Joins the connection, the picture and the panels. */
class Page implements Listener {
  private readonly canvas = byId<HTMLCanvasElement>("scene");
  private readonly renderer = createRenderer(this.canvas);
  private picture?: Picture;
  private state?: State;
  private readonly histories = new Histories();
  private readonly toolbar = new Toolbar();
  private readonly timeline: Timeline = new Timeline((future) => this.plots.highlight(future));
  private readonly params = new Params((changes) => this.toolbar.restart(changes));
  private readonly plots: Plots = new Plots(this.histories, (tick) => void this.timeline.seek(tick));
  private readonly fields = new Fields(() => this.picture && this.draw(this.picture.world));
  private readonly timing = new Timing();
  private readonly selection: Selection = new Selection(this.canvas, byId("marks"), () => this.picture, {
    changed: () => this.inspector.showSelection(),
    redraw: () => this.redraw(),
  });
  private readonly inspector = new Inspector(this.selection, {
    world: () => this.picture?.world,
    state: () => this.state,
    canSeek: () => this.timeline.canSeek,
    seek: (tick) => void this.timeline.seek(tick),
  });
  private readonly troubles = new Troubles({
    restart: () => this.toolbar.restart(),
    inspect: (key) => this.inspector.open(key),
    canRewind: () => this.timeline.canSeek,
  });
  private readonly connection = new Connection(this);
  private stale = false;
  private drawPlanned = false;
  private panelsPlanned = false;

  constructor() {
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    new ResizeObserver(() => this.planPanels()).observe(byId("right"));
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    byId("fit").onclick = () => {
      if (this.selection.following) this.selection.setFollowing(false);
      this.picture?.fit();
    };
    const name = (): string => `${this.state?.title.replace(/\.\w+$/, "")}-${this.picture?.world.frame?.tick ?? 0}`;
    bindCapture(this.canvas, () => this.picture?.render(), name);
    bindSaves(() => ({ run: this.picture?.world.run, state: this.state, name: name() }));
    new Keyboard(() => this.picture, this.selection, this.timeline);
  }

  onConnected(connected: boolean): void {
    byId("offline").hidden = connected;
    this.state = undefined;
  }

  onRun(run: Run): void {
    const before = this.picture?.world;
    const world = new World(run);
    this.fields.fit(run);
    this.fields.begin(run, planOf(run, this.fields.choices));
    this.draw(world);
    this.params.begin(run.params);
    this.plots.begin(run);
    this.timing.begin(run.modules);
    if (before) this.selection.carryOver(before, world);
    this.inspector.begin();
  }

  onState(state: State): void {
    if (this.state && state.notice.serial !== this.state.notice.serial) showNotice(state.notice.text);
    if (state.phase !== "running" || state.future !== this.state?.future) this.timing.forget();
    this.state = state;
    this.timeline.showState(state);
    this.toolbar.showState(state, this.timeline.canSeek);
    this.troubles.show(state);
    // What a control does depends on the phase, so this cannot wait for the other panels.
    this.params.follow(state, this.picture?.world.frame ?? null);
    this.planPanels();
  }

  onFrame(frame: Frame): void {
    const { picture } = this;
    const first = picture?.world.frame === null;
    const changed = first || frame.columns.length > 0;
    this.histories.apply(frame.plots);
    this.redraw(changed);
    if (frame.run !== picture?.world.run.run) return;
    picture.world.apply(frame);
    if (changed) picture.keepInSight(first);
    this.toolbar.showTick(frame.tick);
    this.timeline.showTick(frame.tick);
    this.selection.orders.follow();
    this.planPanels();
  }

  /** Makes the picture anew, as the model and the user now want it, and asks for the columns that the page needs. */
  private draw(world: World): void {
    const plan = planOf(world.run, this.fields.choices);
    const hooks = { redraw: () => this.redraw(), report: showNotice };
    this.picture = new Picture(world, plan, this.renderer, hooks, this.picture);
    const homes = plan.residents.map(({ kind, field }) => ({ kind, fields: [field], whole: false }));
    const watches = merged([...plan.watches, ...homes, ...this.fields.watches()]);
    world.keepOnly(watches);
    this.connection.watch(world.run.run, watches);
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
      const { picture, state } = this;
      const frame = picture?.world.frame;
      if (!frame || !state) return;
      showLegend(picture);
      this.fields.show(picture.world);
      this.params.follow(state, frame);
      this.plots.show(frame, state);
      this.timing.show(frame);
      void this.inspector.refresh();
    }, PANEL_MS);
  }
}

try {
  new Page();
} catch (error) {
  const cause = `The viewer cannot start: ${(error as Error).message}\nIt needs a browser with WebGL 2.`;
  showFault({ cause, file: "", line: 0, source: "", context: "", agent: "", traceback: "" });
}
