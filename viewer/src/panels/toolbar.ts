import type { ParamValue, State } from "../protocol";
import { bindBox, brief, byId, element, setText } from "./dom";
import { send } from "./notices";

const RATES = [1, 2, 5, 10, 30, 60, 120, 300, 1000];
const PACE_WINDOW_MS = 1000;

/** Play, pause, step, speed and restart. */
export class Toolbar {
  private state: State | null = null;
  private readonly seed = byId<HTMLInputElement>("seed");
  private readonly rate = byId<HTMLSelectElement>("rate");
  /** What the next restart is to have. */
  private chosenSeed = "";
  private pace = { since: 0, tick: 0 };

  constructor() {
    byId("play").onclick = () => send({ action: this.state?.phase === "running" ? "pause" : "play" });
    byId("step").onclick = () => send({ action: "step" });
    byId("back").onclick = () => send({ action: "back" });
    byId("restart").onclick = () => this.restart();
    bindBox(this.seed, {
      commit: () => (this.chosenSeed = this.seed.value.trim()),
      show: () => (this.seed.value = this.chosenSeed),
      enter: () => this.restart(),
    });
    this.rate.onchange = () => send({ action: "rate", value: Number(this.rate.value) });
  }

  /** The server keeps the params as they are, but for these. */
  restart(params: Record<string, ParamValue> = {}): void {
    if (this.state?.mode === "live") send({ action: "restart", seed: this.chosenSeed, params });
  }

  showState(state: State, canSeek: boolean): void {
    if (state.seed !== this.state?.seed) this.seed.value = this.chosenSeed = state.seed;
    if (state.rate !== this.state?.rate) {
      const rates = [...new Set([...RATES, state.rate])].filter(Boolean).sort((a, b) => a - b);
      const option = (rate: number): Node =>
        element("option", { value: String(rate) }, rate ? `${rate} / s` : "flat out");
      this.rate.replaceChildren(...[...rates, 0].map(option));
      this.rate.value = String(state.rate);
    }
    if (state.phase !== this.state?.phase) {
      setText(byId("pace"), state.phase === "running" ? "" : state.phase);
      this.pace.since = 0;
    }
    this.state = state;
    document.title = `${state.title} · Skein`;
    setText(byId("title"), state.title);
    document.body.classList.toggle("running", state.phase === "running");
    document.body.dataset.mode = state.mode;
    const isStuck = state.mode === "hosted" || state.phase === "ended" || state.phase === "failed";
    for (const id of ["play", "step"]) byId<HTMLButtonElement>(id).disabled = isStuck;
    byId<HTMLButtonElement>("back").disabled = !canSeek;
  }

  showTick(tick: number): void {
    setText(byId("tick"), tick.toLocaleString("en"));
    const now = performance.now();
    const measuring = this.pace.since > 0 && tick >= this.pace.tick;
    if (this.state?.phase !== "running" || (measuring && now - this.pace.since < PACE_WINDOW_MS)) return;
    const perSecond = ((tick - this.pace.tick) * 1000) / (now - this.pace.since);
    if (measuring) setText(byId("pace"), `${brief(perSecond < 10 ? perSecond : Math.round(perSecond))} / s`);
    this.pace = { since: now, tick };
  }
}
