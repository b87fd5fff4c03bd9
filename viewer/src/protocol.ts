// What the server sends. The other end is src/serve/messages.cpp; the two always ship together.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type ParamValue = number | boolean | string;
export type Numbers = Uint8Array | Uint32Array | Float32Array | Float64Array;

export interface Param {
  name: string;
  /** As the file has it. */
  default: ParamValue;
  initial: ParamValue;
  min: number | null;
  max: number | null;
  step: number | null;
  choices: ParamValue[];
  doc: string;
  /** Whether it is read only as a run starts. */
  fixed: boolean;
}

export interface Space {
  dimensions: number;
  size: number[];
  wraps: boolean[];
  origin: number[];
  northUp: boolean;
}

export interface Field {
  name: string;
  element: "number" | "integer" | "boolean" | "string" | "enum" | "ref";
  components: number;
  length: number;
  names: string[];
  target: number;
}

export interface Kind {
  name: string;
  role: "agents" | "cells" | "globals" | "log";
  fields: Field[];
  space: number;
  position: number;
  squares: number[];
  side: number;
}

export type Part = "x" | "y" | "z" | "angle";

/** A field, or one number taken from a vector field. */
export interface Source {
  field: string;
  part?: Part;
}

export interface ColorRule extends Source {
  range?: [number, number];
  palette?: string | string[] | Record<string, string>;
}

export interface SizeRule extends Source {
  scale?: number;
  range?: [number, number];
  to?: [number, number];
}

/** One layer of `sk.view`, as lua/skein/private/declare/view.lua leaves it. */
export interface Look {
  shape?: string;
  color?: string | ColorRule;
  size?: number | SizeRule;
  heading?: string;
  position?: string;
  triangles?: string;
  links?: string[];
  opacity?: number;
  where?: Record<string, ParamValue>;
  /** The page's own: a field that makes some larger than `size`, and some smaller. */
  swell?: Source;
}

export interface View {
  kinds?: Record<string, false | { layers: Look[]; orders?: Record<string, string> }>;
  metrics?: Record<string, string>;
  background?: string;
  up?: "y" | "-y" | "z";
  zoom?: number;
}

export interface Run {
  type: "run";
  run: number;
  params: Param[];
  spaces: Space[];
  kinds: Kind[];
  metrics: string[];
  modules: string[];
  view: View;
}

export interface Fault {
  cause: string;
  file: string;
  line: number;
  source: string;
  context: string;
  agent: string;
  traceback: string;
}

/** The next frame comes as so many binary messages, because a proxy may refuse a large one. */
export interface Pieces {
  type: "pieces";
  count: number;
}

export const RECORDED_FUTURE = 0;

/** One way that the run has gone. */
export interface Future {
  number: number;
  cause: string;
  /** The tick after which it differs. */
  fork: number;
  /** Null if only its plots are left. */
  first: number | null;
  last: number;
  edits: number[];
}

export interface State {
  type: "state";
  title: string;
  seed: string;
  phase: "loading" | "running" | "paused" | "ended" | "failed";
  rate: number;
  mode: "live" | "recording" | "hosted";
  recording: [number, number] | null;
  futures: Future[];
  future: number;
  /** How far a long replay is, and its goal. */
  seeking: [number, number] | null;
  /** By key: the value that it gets in a tick. That may have passed. */
  pending: Record<string, { value: Json; tick: number } | undefined>;
  /** The settings with which the model did not load. */
  tried: Record<string, string>;
  /** Why a restart would help, or "". */
  offer: string;
  /** Whether the fault is of a model that was not taken on, so that the run can go on. */
  isSetAside: boolean;
  isOutdated: boolean;
  isFromSave: boolean;
  fault: Fault | null;
  notice: { serial: number; text: string };
}

export interface Timing {
  p50: number;
  p95: number;
  p99: number;
  max: number;
  overruns: number;
}

interface ColumnHeader {
  kind: number;
  /** -1 for the ids. */
  field: number;
  type: "u8" | "u32" | "f32" | "f64";
  length: number;
  strings: string[];
}

/** Rows of tick and metrics, which follow the page's first `from`. With 0 they start afresh, under `names`. */
export interface PlotNews {
  future: number;
  from: number;
  names: string[];
  rows: (number | null)[][];
}

export interface Frame {
  run: number;
  tick: number;
  params: ParamValue[];
  metrics: (number | null)[];
  modules: { compiled: boolean; gpu: boolean; ms: number }[];
  timing: Timing | null;
  kinds: { count: number; stride: number }[];
  plots: PlotNews[];
  /** Only those that have changed. */
  columns: (ColumnHeader & { numbers: Numbers })[];
}

/** The columns that the page wants of one kind. `whole` forbids thinning. */
export interface Watch {
  kind: number;
  fields: number[];
  whole: boolean;
}

const ARRAYS = { u8: Uint8Array, u32: Uint32Array, f32: Float32Array, f64: Float64Array };

const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;

/** A frame is a 32-bit length, that much JSON, and then each column, all starting at multiples of 8 bytes. */
export function decodeFrame(buffer: ArrayBuffer): Frame {
  const length = new DataView(buffer).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as Frame;
  let offset = padded(4 + length);
  for (const column of frame.columns) {
    column.numbers = new ARRAYS[column.type](buffer, offset, column.length);
    offset += padded(column.numbers.byteLength);
  }
  return frame;
}
