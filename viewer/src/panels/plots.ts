import uPlot from "uplot";
import { category, css, packed } from "../model/palettes";
import type { World } from "../model/world";
import type { Run } from "../protocol";
import { box, brief, element, fillPanel, setText, text } from "./dom";

const AXIS: uPlot.Axis = {
  stroke: "#8b97ad",
  font: "10px Inter, system-ui, sans-serif",
  grid: { stroke: "#1d2431", width: 1 },
  ticks: { show: false },
  gap: 4,
};
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const labels = (_: uPlot, values: number[]): string[] => values.map((value) => compact.format(value));

/** Whether most values follow a blank, as those do of a metric that is taken only now and then. */
function isSparse(values: (number | null)[]): boolean {
  let [given, joined] = [0, 0];
  values.forEach((value, row) => {
    if (value === null) return;
    given += 1;
    if (row > 0 && values[row - 1] !== null) joined += 1;
  });
  return given < values.length && joined <= given / 2;
}

/** Whether there is just one value, which no line could show. */
function isLone(values: ArrayLike<number | null | undefined>): boolean {
  return Array.from(values).filter((value) => value !== null).length === 1;
}

/** "0.25 at 40", for the last value that is no later than a tick. */
function lastValue(ticks: number[], values: (number | null)[], until: number): string {
  let row = ticks.length - 1;
  while (row >= 0 && (ticks[row] > until || values[row] === null)) row -= 1;
  return row < 0 ? brief(null) : `${brief(values[row])} at ${ticks[row]}`;
}

/** One metric against the tick. */
class Plot {
  readonly root: HTMLElement;
  private readonly value = element("b");
  private readonly chart: uPlot;
  private latest = brief(null);
  /** Where a recording is. */
  private playhead: number | null = null;

  constructor(
    name: string,
    color: string,
    private readonly height: number,
  ) {
    this.value.style.color = color;
    this.root = box("", box("row", text("name", name), this.value));
    const options: uPlot.Options = {
      width: 100,
      height,
      padding: [8, 10, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false } },
      scales: { x: { time: false, range: (_, low, high) => [low, Math.max(high, low + 10)] } },
      axes: [
        { ...AXIS, size: 18, space: 48, grid: { show: false }, values: labels },
        { ...AXIS, size: 38, space: 18, values: labels },
      ],
      series: [
        {},
        {
          stroke: color,
          fill: css((packed(color) & 0xffffff) | 0x1c000000),
          width: 1.5,
          points: { show: (chart) => isLone(chart.data[1]), fill: color },
        },
      ],
      hooks: { setCursor: [() => this.showValue()], draw: [() => this.drawPlayhead()] },
    };
    this.chart = new uPlot(options, [[], []], this.root);
  }

  show(ticks: number[], values: (number | null)[], latest: number | null, playhead: number | null): void {
    // A sparse metric is drawn as a line through its values. The last row stays, since it ends the axis.
    const sparse = isSparse(values);
    const isDrawn = (_: unknown, row: number): boolean => !sparse || values[row] !== null || row === ticks.length - 1;
    const [xs, ys] = [ticks.filter(isDrawn), values.filter(isDrawn)];
    this.latest = sparse && latest === null ? lastValue(xs, ys, playhead ?? Infinity) : brief(latest);
    this.playhead = playhead;
    if (this.chart.width !== this.root.clientWidth)
      this.chart.setSize({ width: this.root.clientWidth, height: this.height });
    this.chart.setData([xs, ys]);
    this.showValue();
  }

  dispose(): void {
    this.chart.destroy();
  }

  private showValue(): void {
    const row = this.chart?.cursor.idx ?? null;
    const [ticks, values] = this.chart?.data ?? [];
    setText(this.value, row === null ? this.latest : `${brief(values[row] ?? null)} at ${ticks[row]}`);
  }

  private drawPlayhead(): void {
    if (this.playhead === null) return;
    const { ctx, bbox } = this.chart;
    ctx.save();
    ctx.fillStyle = "#dde3ee";
    ctx.fillRect(this.chart.valToPos(this.playhead, "x", true), bbox.top, devicePixelRatio, bbox.height);
    ctx.restore();
  }
}

export class Plots {
  private plots: Plot[] = [];

  /** A metric that is named after a kind of one colour takes that colour. */
  begin({ metrics, view }: Run): void {
    for (const plot of this.plots) plot.dispose();
    const height = metrics.length > 3 ? 72 : metrics.length > 2 ? 90 : 120;
    this.plots = metrics.map((name, index) => {
      const own = (view.kinds?.[name] || undefined)?.layers?.at(-1)?.color;
      return new Plot(name, typeof own === "string" ? own : category(index), height);
    });
    fillPanel(
      "plots",
      this.plots.map((plot) => plot.root),
    );
  }

  show({ history, frame }: World, recorded: boolean): void {
    this.plots.forEach((plot, index) =>
      plot.show(
        history[0] as number[],
        history[index + 1],
        frame?.metrics[index] ?? null,
        recorded && frame ? frame.tick : null,
      ),
    );
  }
}
