// Counts the values of a field for a histogram.
import type { Source } from "../protocol";
import { columnOf, extremes, measure } from "./measures";
import { fieldIndex } from "./plan";
import type { Table } from "./world";

const MOST_BINS = 40;

export interface Bins {
  counts: number[];
  /** What a bin holds, in words. */
  nameOf(bin: number): string;
  /** What to write under the two ends. */
  ends: [string, string];
  /** Of a number. */
  mean?: number;
}

const exact = (value: number): string => String(Number(value.toPrecision(6)));

/** The least of 1, 2 and 5 times a power of ten that is no less than `width`. */
function roundWidth(width: number): number {
  const power = 10 ** Math.floor(Math.log10(width));
  return power * ([1, 2, 5].find((factor) => factor * power >= width) ?? 10);
}

function byName(values: ArrayLike<number>, names: string[]): Bins {
  const counts = names.map(() => 0);
  for (let row = 0; row < values.length; row++) {
    const bin = Math.min(values[row], names.length);
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  const nameOf = (bin: number): string => (bin < names.length ? names[bin] || "none" : "others");
  return { counts, nameOf, ends: [nameOf(0), nameOf(counts.length - 1)] };
}

export function binsOf(table: Table, source: Source): Bins {
  const field = table.kind.fields[fieldIndex(table.kind, source.field)];
  const values = measure(table, source);
  if (field.element === "enum") return byName(values, field.names);
  if (field.element === "string") return byName(values, columnOf(table, source.field)?.strings ?? []);
  if (field.element === "boolean") return byName(values, ["false", "true"]);
  if (field.element === "ref") return byName(values.map(Math.sign), ["nil", "set"]);

  const [low, high] = extremes(values);
  const isWhole = field.element === "integer" || values.every(Number.isInteger);
  const width = Math.max(roundWidth((high - low || Math.abs(low) || 1) / MOST_BINS), isWhole ? 1 : 0);
  const first = Math.floor(low / width);
  const counts = new Array<number>(Math.floor(high / width) - first + 1).fill(0);
  let [sum, counted] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    if (!Number.isFinite(values[row])) continue;
    counts[Math.floor(values[row] / width) - first]++;
    sum += values[row];
    counted++;
  }
  const edge = (bin: number): string => exact((first + bin) * width);
  const isSingle = isWhole && width === 1;
  return {
    counts,
    nameOf: (bin) => (isSingle ? edge(bin) : `${edge(bin)} to ${edge(bin + 1)}`),
    ends: [edge(0), edge(isSingle ? counts.length - 1 : counts.length)],
    mean: counted > 0 ? sum / counted : undefined,
  };
}
