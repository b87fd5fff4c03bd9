import { type Bins, binsOf } from "../model/bins";
import { columnOf } from "../model/measures";
import { type Choices, fieldIndex, type Plan } from "../model/plan";
import { Changes, type World } from "../model/world";
import type { Field, Kind, Part, Run, Source, Watch } from "../protocol";
import { box, brief, byId, element, fillPanel, setText, text } from "./dom";

const HEIGHT = 64;
const BAR_COLOR = "#3fd0c9";

const nameOf = ({ field, part }: Source): string => (part ? `${field}.${part}` : field);
const isNumber = (field: Field): boolean => field.element === "number" || field.element === "integer";

/** Each field that has one value for an agent, and each number that a vector gives. */
function sourcesOf(kind: Kind, suits: (field: Field) => boolean = () => true): Source[] {
  const single = kind.fields.filter((field) => field.length === 0 && suits(field));
  return single.flatMap(({ name, components }) => {
    const parts: Part[] = components > 1 ? [...(["x", "y", "z"] as const).slice(0, components), "angle"] : [];
    return [{ field: name }, ...parts.map((part) => ({ field: name, part }))];
  });
}

/** A list of sources, after one entry that stands for none. */
class SourceList {
  readonly select: HTMLSelectElement;
  readonly root: HTMLElement;
  private sources: Source[] = [];

  constructor(
    id: string,
    label: string,
    private readonly none: string,
    onChoice: (source?: Source) => void,
  ) {
    this.select = element("select", { id, onchange: () => onChoice(this.sources[this.select.selectedIndex - 1]) });
    this.root = element("label", { className: "small" }, label, this.select);
  }

  offer(sources: Source[], chosen?: Source): void {
    this.sources = sources;
    const names = [this.none, ...sources.map(nameOf)];
    this.select.replaceChildren(...names.map((name) => element("option", {}, name)));
    this.select.selectedIndex = chosen ? sources.map(nameOf).indexOf(nameOf(chosen)) + 1 : 0;
    this.select.disabled = sources.length === 0;
  }
}

/** Colours and sizes a kind by its fields, and draws a histogram of one. The choices outlast restarts and edits. */
export class Fields {
  readonly choices: Choices = new Map();
  private readonly kind = element("select", { id: "kind", onchange: () => this.chooseKind() });
  private readonly color = new SourceList("color-by", "colour by", "the model", (color) => this.choose({ color }));
  private readonly size = new SourceList("size-by", "size by", "the model", (size) => this.choose({ size }));
  private readonly histogram = new SourceList("histogram-of", "histogram of", "nothing", (counted) =>
    this.choose({ counted }),
  );
  private readonly canvas = element("canvas", { role: "img" });
  private readonly ends = [text("quiet"), text("quiet")];
  private readonly caption = text("");
  private readonly chart = element("div", { id: "histogram", hidden: true });
  private readonly changes = new Changes();
  private run?: Run;
  private plan?: Plan;
  private bins?: Bins;
  private summary = "";

  /** `onChange` is called when something else is to be drawn or counted. */
  constructor(private readonly onChange: () => void) {
    this.chart.append(this.canvas, box("row small", this.ends[0], this.caption, this.ends[1]));
    const kind = element("label", { className: "small" }, "kind", this.kind);
    fillPanel("fields", [box("pairs", kind, this.histogram.root, this.color.root, this.size.root), this.chart]);
    byId("fields").hidden = true;
    this.canvas.onpointermove = ({ offsetX }) => this.point(offsetX / this.canvas.clientWidth);
    this.canvas.onpointerleave = () => setText(this.caption, this.summary);
  }

  /** Forgets the choices that the model no longer has fields for. Call it before making a plan. */
  fit(run: Run): void {
    for (const [name, choice] of this.choices) {
      const kind = run.kinds.find((candidate) => candidate.name === name);
      for (const use of ["color", "size", "counted"] as const) {
        const names = kind ? sourcesOf(kind, use === "size" ? isNumber : undefined).map(nameOf) : [];
        if (choice[use] && !names.includes(nameOf(choice[use]))) delete choice[use];
      }
    }
  }

  begin(run: Run, plan: Plan): void {
    [this.run, this.plan] = [run, plan];
    const kinds = run.kinds.filter(({ role, fields }) => (role === "agents" || role === "cells") && fields.length > 0);
    const names = kinds.map(({ name }) => name);
    const drawn = plan.layers.find(({ form }) => form === "bodies") ?? plan.layers[0];
    const wanted = [this.kind.value, run.kinds[drawn?.kind]?.name].find((name) => names.includes(name));
    this.kind.replaceChildren(...names.map((name) => element("option", { value: name }, name)));
    this.kind.value = wanted ?? names[0];
    byId("fields").hidden = names.length === 0;
    this.offerFields();
  }

  /** The column that the histogram needs. */
  watches(): Watch[] {
    const kind = this.kindIndex;
    const source = this.counted;
    return this.run && source ? [{ kind, fields: [fieldIndex(this.run.kinds[kind], source.field)], whole: false }] : [];
  }

  show(world: World): void {
    const source = this.counted;
    this.chart.hidden = !source;
    const table = world.tables[this.kindIndex];
    if (!source || !this.changes.in(source, columnOf(table, source.field), this.canvas.clientWidth)) return;
    const bins = (this.bins = binsOf(table, source));
    const total = bins.counts.reduce((a, b) => a + b, 0).toLocaleString("en");
    const counted = table.stride > 1 ? `a sample of ${total}` : total;
    this.summary = bins.mean === undefined ? counted : `mean ${brief(bins.mean)} of ${counted}`;
    setText(this.caption, this.summary);
    this.ends.forEach((end, index) => setText(end, bins.ends[index]));
    this.canvas.ariaLabel = bins.counts.map((count, bin) => `${bins.nameOf(bin)}: ${count}`).join("; ");
    this.draw(bins.counts);
  }

  private get kindIndex(): number {
    return this.run?.kinds.findIndex(({ name }) => name === this.kind.value) ?? -1;
  }

  private get counted(): Source | undefined {
    return this.choices.get(this.kind.value)?.counted;
  }

  private chooseKind(): void {
    this.offerFields();
    this.onChange();
  }

  private choose(choice: { color?: Source; size?: Source; counted?: Source }): void {
    this.choices.set(this.kind.value, { ...this.choices.get(this.kind.value), ...choice });
    this.onChange();
  }

  private offerFields(): void {
    const kind = this.run?.kinds[this.kindIndex];
    if (!kind) return;
    const forms = this.plan?.layers.filter((layer) => layer.kind === this.kindIndex).map(({ form }) => form) ?? [];
    const { color, size, counted } = this.choices.get(kind.name) ?? {};
    this.color.offer(forms.length > 0 ? sourcesOf(kind) : [], color);
    this.size.offer(forms.includes("bodies") ? sourcesOf(kind, isNumber) : [], size);
    this.histogram.offer(sourcesOf(kind), counted);
  }

  private point(share: number): void {
    if (!this.bins) return;
    const { counts, nameOf: nameOfBin } = this.bins;
    const bin = Math.min(Math.floor(share * counts.length), counts.length - 1);
    if (bin >= 0) setText(this.caption, `${nameOfBin(bin)}: ${counts[bin].toLocaleString("en")}`);
  }

  private draw(counts: number[]): void {
    const width = (this.canvas.width = this.canvas.clientWidth * devicePixelRatio);
    const height = (this.canvas.height = HEIGHT * devicePixelRatio);
    const brush = this.canvas.getContext("2d");
    if (!brush) return;
    const most = Math.max(...counts, 1);
    const step = width / counts.length;
    brush.fillStyle = BAR_COLOR;
    counts.forEach((count, bin) => {
      // Even one agent shows.
      const tall = count > 0 ? Math.max((height * count) / most, devicePixelRatio) : 0;
      brush.fillRect(Math.round(bin * step), height - tall, Math.max(Math.floor(step) - 1, 1), tall);
    });
  }
}
