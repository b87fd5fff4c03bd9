import { type Control, control } from "../api";
import type { ParamValue, State } from "../protocol";
import { brief, byId, element, setSlider, setText } from "./dom";
import { attempt } from "./notices";

const RATES = [1, 2, 5, 10, 30, 60, 120, 300, 1000];
const PACE_WINDOW_MS = 1000;

/** Play, pause, step, speed, restart, and a recording's time slider. */
export class Toolbar {
  private state: State | null = null;
  private readonly seed = byId<HTMLInputElement>("seed");
  private readonly rate = byId<HTMLSelectElement>("rate");
  private readonly time = byId<HTMLInputElement>("time");
  private dragging = false;
  private pace = { since: 0, tick: 0 };

  constructor(private readonly params: () => Record<string, ParamValue>) {
    const send = (body: Control): void => void attempt(control(body));
    byId("play").onclick = () => send({ action: this.state?.phase === "running" ? "pause" : "play" });
    byId("step").onclick = () => send({ action: "step" });
    byId("restart").onclick = () => this.restart();
    this.seed.onkeydown = (event) => void (event.key === "Enter" && this.restart());
    this.rate.onchange = () => send({ action: "rate", value: Number(this.rate.value) });
    this.time.onpointerdown = () => (this.dragging = true);
    this.time.onpointerup = this.time.onpointercancel = () => (this.dragging = false);
    this.time.oninput = () => {
      setSlider(this.time, this.time.valueAsNumber);
      send({ action: "seek", value: this.time.valueAsNumber });
    };
  }

  restart(): void {
    if (!this.state?.recording)
      void attempt(control({ action: "restart", seed: this.seed.value.trim(), params: this.params() }));
  }

  showState(state: State): void {
    if (state.seed !== this.state?.seed) this.seed.value = state.seed;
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
    document.body.classList.toggle("recording", state.recording !== null);
    for (const id of ["play", "step"]) byId<HTMLButtonElement>(id).disabled = ["ended", "failed"].includes(state.phase);
    [this.time.min, this.time.max] = (state.recording ?? [0, 0]).map(String);
  }

  showTick(tick: number): void {
    setText(byId("tick"), tick.toLocaleString("en"));
    if (this.state?.recording && !this.dragging) setSlider(this.time, tick);
    const now = performance.now();
    const measuring = this.pace.since > 0 && tick >= this.pace.tick;
    if (this.state?.phase !== "running" || (measuring && now - this.pace.since < PACE_WINDOW_MS)) return;
    const perSecond = ((tick - this.pace.tick) * 1000) / (now - this.pace.since);
    if (measuring) setText(byId("pace"), `${brief(perSecond < 10 ? perSecond : Math.round(perSecond))} / s`);
    this.pace = { since: now, tick };
  }
}
