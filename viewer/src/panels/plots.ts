import uPlot from "uplot";
import type { Histories, Series } from "../model/histories";
import { category, css, packed } from "../model/palettes";
import { type Frame, RECORDED_FUTURE, type Run, type State } from "../protocol";
import { box, brief, element, fillPanel, setText, text } from "./dom";

const AXIS: uPlot.Axis = {
  stroke: "#8b97ad",
  font: "10px Inter, system-ui, sans-serif",
  grid: { stroke: "#1d2431", width: 1 },
  ticks: { show: false },
  gap: 4,
};
const OTHER_FUTURE = "#dde3ee";
const FAINT = 0.35;
const NOTHING: Series = { ticks: [], values: [] };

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

/** A sparse metric is drawn as a line through its values. The last row stays, since it ends the axis. */
function drawable({ ticks, values }: Series): Series {
  const sparse = isSparse(values);
  const isDrawn = (_: unknown, row: number): boolean => !sparse || values[row] !== null || row === ticks.length - 1;
  return { ticks: ticks.filter(isDrawn), values: values.filter(isDrawn) };
}

/** Whether there is just one value, which no line could show. */
function isLone(values: ArrayLike<number | null | undefined>): boolean {
  return Array.from(values).filter((value) => value !== null).length === 1;
}

/** The last value that is no later than a tick: "0.25 at 40", or "0.25" if it is of that very tick. */
function lastValue({ ticks, values }: Series, tick: number): string {
  let row = ticks.length - 1;
  while (row >= 0 && (ticks[row] > tick || values[row] === null)) row -= 1;
  if (row < 0) return brief(null);
  return ticks[row] === tick ? brief(values[row]) : `${brief(values[row])} at ${ticks[row]}`;
}

/** One metric against the tick: the future on show in its colour, and the others faintly. */
class Plot {
  readonly root: HTMLElement;
  private readonly value = element("b");
  private readonly compared = box("others small");
  private readonly chart: uPlot;
  private own = NOTHING;
  private others = new Map<number, Series>();
  private latest: number | null = null;
  private tick = 0;
  private highlighted: number | null = null;

  constructor(
    readonly name: string,
    color: string,
    private readonly height: number,
    seek: (tick: number) => void,
  ) {
    this.value.style.color = color;
    this.root = box("plot", box("row", text("name", name), this.value));
    const options: uPlot.Options = {
      width: 100,
      height,
      padding: [8, 10, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false } },
      scales: { x: { time: false, range: () => this.ticksSpanned() }, y: { range: () => this.valuesSpanned() } },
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
      hooks: {
        setCursor: [() => this.showValues()],
        drawAxes: [(chart) => this.drawOthers(chart)],
        draw: [(chart) => this.drawPlayhead(chart)],
      },
    };
    this.chart = new uPlot(options, [[], []], this.root);
    this.root.append(this.compared);
    this.chart.over.onclick = ({ offsetX }) => seek(this.chart.posToVal(offsetX, "x"));
  }

  show(futures: Map<number, Series>, present: number, latest: number | null, tick: number): void {
    this.others = new Map([...futures].map(([future, series]) => [future, drawable(series)]));
    this.own = this.others.get(present) ?? NOTHING;
    this.others.delete(present);
    this.latest = latest;
    this.tick = tick;
    this.resize();
    this.chart.setData([this.own.ticks, this.own.values]);
    this.showValues();
  }

  private resize(): void {
    if (this.chart.width !== this.root.clientWidth)
      this.chart.setSize({ width: this.root.clientWidth, height: this.height });
  }

  highlight(future: number | null): void {
    this.highlighted = future;
    if (this.own.ticks.length > 0) this.chart.redraw(false);
  }

  dispose(): void {
    this.chart.destroy();
  }

  private ticksSpanned(): [number, number] {
    const all = [this.own, ...this.others.values()].filter(({ ticks }) => ticks.length > 0);
    const low = Math.min(...all.map(({ ticks }) => ticks[0]), this.tick);
    return [low, Math.max(...all.map(({ ticks }) => ticks[ticks.length - 1]), low + 10)];
  }

  private valuesSpanned(): uPlot.Range.MinMax {
    let [low, high] = [Infinity, -Infinity];
    for (const { values } of [this.own, ...this.others.values()]) {
      for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    return low <= high ? uPlot.rangeNum(low, high, 0.1, true) : [0, 1];
  }

  /** At the pointer, or else at the tick on show. */
  private showValues(): void {
    if (!this.chart) return;
    const left = this.chart.cursor.left ?? -1;
    const pointed = left >= 0 ? Math.round(this.chart.posToVal(left, "x")) : null;
    const tick = pointed ?? this.tick;
    const own = pointed === null && this.latest !== null ? brief(this.latest) : lastValue(this.own, tick);
    setText(this.value, pointed === null || own.includes(" at ") ? own : `${own} at ${pointed}`);
    const others = [...this.others].map(([future, series]) =>
      text("", text("number", future === RECORDED_FUTURE ? "R" : String(future)), lastValue(series, tick)),
    );
    this.compared.replaceChildren(...others);
  }

  private drawOthers(chart: uPlot): void {
    const { ctx } = chart;
    ctx.save();
    ctx.strokeStyle = OTHER_FUTURE;
    ctx.lineWidth = 1.25 * devicePixelRatio;
    for (const [future, { ticks, values }] of this.others) {
      ctx.globalAlpha = future === this.highlighted ? 1 : FAINT;
      ctx.beginPath();
      values.forEach((value, row) => {
        if (value === null) return;
        const [x, y] = [chart.valToPos(ticks[row], "x", true), chart.valToPos(value, "y", true)];
        if (row === 0 || values[row - 1] === null) ctx.moveTo(x, y);
        else ctx.lineTo(x, y);
      });
      ctx.stroke();
    }
    ctx.restore();
  }

  private drawPlayhead(chart: uPlot): void {
    const isInThePast = [this.own, ...this.others.values()].some(({ ticks }) => ticks[ticks.length - 1] > this.tick);
    if (!isInThePast) return;
    const { ctx, bbox } = chart;
    ctx.save();
    ctx.fillStyle = "#dde3ee";
    ctx.fillRect(Math.round(chart.valToPos(this.tick, "x", true)), bbox.top, devicePixelRatio, bbox.height);
    ctx.restore();
  }
}

export class Plots {
  private plots: Plot[] = [];

  /** A click on a plot asks to `seek` its tick. */
  constructor(
    private readonly histories: Histories,
    private readonly seek: (tick: number) => void,
  ) {}

  /** A metric with no colour of its own, which is named after a kind of one colour, takes that. */
  begin({ metrics, view }: Run): void {
    for (const plot of this.plots) plot.dispose();
    const height = metrics.length > 3 ? 72 : metrics.length > 1 ? 96 : 130;
    this.plots = metrics.map((name, index) => {
      const colors = [view.metrics?.[name], (view.kinds?.[name] || undefined)?.layers?.at(-1)?.color];
      return new Plot(name, colors.find((color) => typeof color === "string") ?? category(index), height, this.seek);
    });
    fillPanel(
      "plots",
      this.plots.map((plot) => plot.root),
    );
  }

  show(frame: Frame, { future: present, futures }: State): void {
    // A paused recording sends no frame to tell of a future that was dropped.
    const isKept = ([number]: [number, Series]): boolean =>
      number === present || number === RECORDED_FUTURE || futures.some((future) => future.number === number);
    this.plots.forEach((plot, index) => {
      const kept = new Map([...this.histories.of(plot.name)].filter(isKept));
      plot.show(kept, present, frame.metrics[index], frame.tick);
    });
  }

  highlight(future: number | null): void {
    for (const plot of this.plots) plot.highlight(future);
  }
}
