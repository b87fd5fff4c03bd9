// Numbers for each row of a table: a field's values, who passes `where`, and sizes.
import type { Look, Numbers, SizeRule, Source } from "../protocol";
import { fieldIndex } from "./plan";
import type { Column, Table } from "./world";

const BINS = 256;
const TAIL = 0.01;

export function columnOf(table: Table, name?: string): Column | undefined {
  return table.columns[fieldIndex(table.kind, name)];
}

/** One number a row. A vector gives its length unless a part is named. */
export function measure(table: Table, source: Source): Numbers {
  const index = fieldIndex(table.kind, source.field);
  const numbers = table.columns[index]?.numbers ?? new Float32Array();
  const width = table.kind.fields[index].components;
  if (width === 1) return numbers;
  const out = new Float32Array(numbers.length / width);
  const axis = ["x", "y", "z"].indexOf(source.part ?? "");
  for (let row = 0, at = 0; row < out.length; row++, at += width) {
    const x = numbers[at];
    const y = numbers[at + 1];
    const z = width === 3 ? numbers[at + 2] : 0;
    if (axis >= 0) out[row] = numbers[at + axis];
    else out[row] = source.part === "angle" ? Math.atan2(y, x) : Math.sqrt(x * x + y * y + z * z);
  }
  return out;
}

/** The least and greatest finite values, or 0 and 1 if there are none. */
export function extremes(values: Numbers): [number, number] {
  let low = Infinity;
  let high = -Infinity;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  return low <= high ? [low, high] : [0, 1];
}

/** As `extremes`, less a thin tail at the top that would leave everyone else in the first few colours. */
export function usualRange(values: Numbers): [number, number] {
  const [low, high] = extremes(values);
  if (low === high) return [low, high];
  const counts = new Uint32Array(BINS + 1);
  const scale = BINS / (high - low);
  for (let row = 0; row < values.length; row++) counts[((values[row] - low) * scale) | 0]++;
  // Those at the very bottom, such as empty cells, say nothing of how the rest are spread.
  let spare = TAIL * (values.length - counts[0]);
  let bin = BINS;
  while (bin > 0 && (spare -= counts[bin]) >= 0) bin--;
  return [low, Math.min(low + (bin + 1) / scale, high)];
}

/** Clears the colour of each row that `where` leaves out. */
export function hideOthers(table: Table, where: Look["where"], colors: Uint32Array): void {
  for (const [name, value] of Object.entries(where ?? {})) {
    const field = table.kind.fields[fieldIndex(table.kind, name)];
    const column = columnOf(table, name);
    if (!column) continue;
    const names = field.element === "enum" ? field.names : column.strings;
    const number = field.element === "number" ? Math.fround(Number(value)) : Number(value);
    const wanted = typeof value === "string" ? names.indexOf(value) : number;
    for (let row = 0; row < colors.length; row++) if (column.numbers[row] !== wanted) colors[row] = 0;
  }
}

export function sizesBy(table: Table, rule: SizeRule): Float32Array {
  const values = measure(table, rule);
  const sizes = new Float32Array(values.length);
  if (!rule.to) {
    const scale = rule.scale ?? 1;
    for (let row = 0; row < sizes.length; row++) sizes[row] = values[row] * scale;
    return sizes;
  }
  const [low, high] = rule.range ?? extremes(values);
  const [least, most] = rule.to;
  for (let row = 0; row < sizes.length; row++) {
    const share = high === low ? 0.5 : (values[row] - low) / (high - low);
    sizes[row] = least + (most - least) * Math.min(Math.max(share, 0), 1);
  }
  return sizes;
}
