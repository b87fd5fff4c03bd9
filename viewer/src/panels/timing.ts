import type { Frame } from "../protocol";
import { box, duration, element, fillPanel, setFilled, text } from "./dom";

/** Modules are timed over about this long, so that the figures follow the run. */
const WINDOW_MS = 2000;

interface Sample {
  time: number;
  tick: number;
  totals: number[];
}

/** The time that each module takes, and percentiles of the whole tick. */
export class Timing {
  private modules: string[] = [];
  private samples: Sample[] = [];
  private times: number[] = [];

  begin(modules: string[]): void {
    this.modules = modules;
    this.samples = [];
    this.times = [];
    fillPanel("timing", []);
  }

  /** Call it when the run may have jumped: the time of a replay is not that of the ticks between two frames. */
  forget(): void {
    this.samples = [];
  }

  show({ tick, modules, timing }: Frame): void {
    if (!timing) return;
    const now = { time: performance.now(), tick, totals: modules.map((module) => module.ms) };
    if (tick < (this.samples.at(-1)?.tick ?? 0)) this.forget();
    if (tick !== this.samples.at(-1)?.tick) this.samples.push(now);
    while (this.samples.length > 2 && now.time - this.samples[1].time > WINDOW_MS) this.samples.shift();
    const since = this.samples.length > 1 ? this.samples[0] : { tick: 0, totals: now.totals.map(() => 0) };
    if (this.samples.length > 1 || this.times.length === 0)
      this.times = now.totals.map((total, index) => (total - since.totals[index]) / Math.max(tick - since.tick, 1));
    const { times } = this;
    const whole = times.reduce((a, b) => a + b, 0);
    const rows = this.modules.map((name, index) => {
      const label = text("name", name);
      if (times[index] > 0 && !modules[index].compiled) label.append(text("tag slow", "not compiled"));
      if (modules[index].gpu) label.append(text("tag", "GPU"));
      const bar = box("bar");
      setFilled(bar, times[index] / whole);
      return box("", box("row", label, text("quiet", times[index] > 0 ? duration(times[index]) : "–")), bar);
    });
    const percentiles = (["p50", "p95", "p99", "max"] as const).map((name) =>
      box("", box("small", name), element("b", {}, duration(timing[name]))),
    );
    const overruns = box("small", `${timing.overruns.toLocaleString("en")} ticks overran`);
    fillPanel("timing", [
      tick > 0 ? box("percentiles", ...percentiles) : box("small", "In setup:"),
      box("rows", ...rows),
      ...(timing.overruns > 0 ? [overruns] : []),
    ]);
  }
}
