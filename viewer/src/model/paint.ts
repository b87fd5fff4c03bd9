import type { ColorRule, Field, Numbers } from "../protocol";
import { columnOf, hideOthers, measure, usualRange } from "./measures";
import { blend, category, CATEGORY_COUNT, css, packed, ramp, SHADES } from "./palettes";
import { fieldIndex, type Layer } from "./plan";
import { Changes, type Table } from "./world";

/** What a layer's colours mean. */
export type Key =
  | { type: "plain"; color: string }
  | { type: "names"; title: string; entries: { name: string; color: string }[] }
  | { type: "ramp"; title: string; colors: string[]; range: [number, number] }
  | { type: "groups"; title: string };

const UNNAMED = "#6b768a";
const WALLS = ["#161c27", "#4d5a72"];

/** Widens a range to round numbers. */
function rounded([low, high]: [number, number]): [number, number] {
  if (low === high) return low === 0 ? [0, 1] : [Math.min(low, 0), Math.max(low, 0)];
  const step = 10 ** Math.floor(Math.log10((high - low) / 2));
  return [Math.floor(low / step) * step, Math.ceil(high / step) * step];
}

/** The colour of each row of one layer. A row that is not to be drawn has no alpha. */
export class Paint {
  key: Key = { type: "plain", color: UNNAMED };
  private colors = new Uint32Array();
  private shades: Uint32Array | null = null;
  private range: [number, number] | null = null;
  private readonly seenStrings = new Map<string, number>();
  private readonly changes = new Changes();

  /** `backdrop` asks for quiet defaults, because other things are drawn on top. */
  constructor(
    private readonly table: Table,
    private readonly layer: Layer,
    private readonly backdrop: boolean,
  ) {}

  /** The same array for as long as nothing has changed. */
  current(): Uint32Array {
    const { table } = this;
    const { color = UNNAMED, where } = this.layer.look;
    const inputs = [typeof color === "string" ? undefined : color.field, ...Object.keys(where ?? {})];
    if (!this.changes.in(table.rows, ...inputs.map((name) => columnOf(table, name)))) return this.colors;
    this.colors = new Uint32Array(table.rows);
    if (typeof color === "string") {
      this.colors.fill(packed(color));
      this.key = { type: "plain", color };
    } else {
      this.byField(color, table.kind.fields[fieldIndex(table.kind, color.field)]);
    }
    hideOthers(table, where, this.colors);
    return this.colors;
  }

  private byField(rule: ColorRule, field: Field): void {
    const values = measure(this.table, rule);
    const title = rule.part ? `${rule.field}.${rule.part}` : rule.field;
    if (field.element === "enum") this.byName(rule, values, field.names);
    else if (field.element === "string")
      this.byName(rule, values, columnOf(this.table, rule.field)?.strings ?? [], true);
    else if (field.element === "boolean")
      this.byName({ palette: this.booleanPalette(field), ...rule }, values, ["false", "true"]);
    else if (field.element === "ref" || rule.palette === "categories")
      this.byGroup(title, values, field.element === "ref");
    else this.byAmount(title, rule, values);
  }

  private booleanPalette(field: Field): string[] {
    if (this.table.kind.role !== "cells") return [UNNAMED, category(1)];
    if (this.layer.form === "bodies") return ["transparent", category(0)];
    if (field.name === "blocked") return WALLS;
    return [ramp("moss")[0], this.backdrop ? ramp("moss")[2] : category(2)];
  }

  /** A frame numbers its strings afresh, so `shifting` names keep the place at which they were first seen. */
  private byName(rule: ColorRule, values: Numbers, names: string[], shifting = false): void {
    const { palette = "categories" } = rule;
    const shades = typeof palette === "string" && palette !== "categories" ? blend(ramp(palette)) : null;
    const colorOf = (name: string, index: number): string => {
      if (shifting && !this.seenStrings.has(name) && this.seenStrings.size < SHADES)
        this.seenStrings.set(name, this.seenStrings.size);
      const place = shifting ? (this.seenStrings.get(name) ?? index) : index;
      if (shades)
        return css(shades[Math.min(Math.round((place * (SHADES - 1)) / Math.max(names.length - 1, 1)), SHADES - 1)]);
      if (typeof palette === "string") return category(place);
      if (Array.isArray(palette)) return palette[place % palette.length];
      return Object.hasOwn(palette, name) ? palette[name] : UNNAMED;
    };
    const entries = names.map((name, index) => ({ name, color: colorOf(name, index) }));
    const lookup = Uint32Array.from(entries, (entry) => packed(entry.color));
    const [colors, other] = [this.colors, packed(UNNAMED)];
    for (let row = 0; row < colors.length; row++)
      colors[row] = values[row] < lookup.length ? lookup[values[row]] : other;
    this.key = { type: "names", title: rule.field, entries };
  }

  private byGroup(title: string, values: Numbers, zeroIsNil: boolean): void {
    const lookup = Uint32Array.from({ length: CATEGORY_COUNT }, (_, index) => packed(category(index)));
    const [colors, nil] = [this.colors, packed(UNNAMED)];
    for (let row = 0; row < colors.length; row++) {
      colors[row] = zeroIsNil && values[row] === 0 ? nil : lookup[(values[row] >>> 0) % CATEGORY_COUNT];
    }
    this.key = { type: "groups", title };
  }

  private byAmount(title: string, rule: ColorRule, values: Numbers): void {
    const angle = rule.part === "angle";
    const { palette = angle ? "wheel" : this.backdrop ? "moss" : "aurora" } = rule;
    const stops = typeof palette === "string" ? ramp(palette) : Object.values(palette);
    const shades = (this.shades ??= blend(stops));
    const range = rule.range ?? (angle ? [-Math.PI, Math.PI] : this.follow(usualRange(values)));
    const [colors, low, scale] = [this.colors, range[0], (SHADES - 1) / (range[1] - range[0])];
    const hidesNaN = this.table.kind.role === "cells"; // Where a raster has no data.
    for (let row = 0; row < colors.length; row++) {
      const shade = (values[row] - low) * scale + 0.5;
      colors[row] = shades[shade >= SHADES ? SHADES - 1 : shade > 0 ? shade | 0 : 0];
      if (hidesNaN && Number.isNaN(values[row])) colors[row] = 0;
    }
    this.key = { type: "ramp", title, colors: stops, range };
  }

  /** Keeps the range while the values fill most of it, so that colours do not flicker. */
  private follow([low, high]: [number, number]): [number, number] {
    const kept = this.range;
    if (kept && low >= kept[0] && high <= kept[1] && high - low >= 0.6 * (kept[1] - kept[0])) return kept;
    return (this.range = rounded([low, high]));
  }
}
