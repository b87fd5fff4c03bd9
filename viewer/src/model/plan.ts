// Fills in what `sk.view` left unsaid, from the kinds' fields.
import type { Field, Kind, Look, Run, Source, Watch } from "../protocol";
import { category } from "./palettes";

export type Form = "cells" | "triangles" | "links" | "bodies";

export interface Layer {
  kind: number;
  form: Form;
  look: Look;
}

export interface Plan {
  /** From the bottom up. */
  layers: Layer[];
  /** For each kind, the field that places it, or -1 for cells and for the spiral. */
  positions: number[];
  solid: boolean;
  up: "y" | "-y" | "z";
  /** Of what is drawn. */
  watches: Watch[];
  /** Kinds that have no place, and so are found at the cell or the face that a field of theirs refers to. */
  residents: { kind: number; field: number; home: number }[];
}

/** The fields that the user has chosen on the page, by the kind's name. */
export type Choices = Map<string, { color?: Source; size?: Source; counted?: Source }>;

const FORMS: Form[] = ["cells", "triangles", "links", "bodies"];
const LINK_COLOR = "#8391ab";

export const fieldIndex = (kind: Kind, name?: string): number => kind.fields.findIndex((field) => field.name === name);

const isVector = (field: Field): boolean => field.components > 1 && field.length === 0;
const isRef = (field: Field): boolean => field.element === "ref" && field.length === 0;

function looksOf(run: Run, kind: Kind): Look[] | undefined {
  const given = run.view.kinds?.[kind.name];
  if (given === false || kind.role === "globals" || kind.role === "log") return [];
  return given?.layers;
}

function positionOf(run: Run, kind: Kind): number {
  const named = looksOf(run, kind)?.find((look) => look.position)?.position;
  if (named) return fieldIndex(kind, named);
  if (kind.position >= 0 || kind.role === "cells") return kind.position;
  return kind.fields.findIndex((field) => isVector(field) && ["pos", "position"].includes(field.name));
}

/** A kind with no place of its own may be a mesh's face or a network's link. */
function withJoins(kind: Kind, look: Look): Look {
  if (look.triangles || look.links || look.shape) return look;
  const corners = kind.fields.find((field) => field.element === "ref" && field.length === 3);
  if (corners) return { ...look, triangles: corners.name };
  const refs = kind.fields.filter(isRef);
  return refs.length === 2 ? { ...look, links: refs.map((field) => field.name) } : look;
}

function formsOf(run: Run, kind: Kind, look: Look): Form[] {
  if (look.triangles) return ["triangles"];
  if (look.links) return look.links.length === 1 && look.shape ? ["links", "bodies"] : ["links"];
  const flat = kind.role === "cells" && run.spaces[kind.space].dimensions === 2;
  return flat && !look.shape && look.size === undefined ? ["cells"] : ["bodies"];
}

/** The kinds that a layer's corners or ends belong to. */
function joinedKinds(run: Run, layer: Layer): number[] {
  if (layer.form !== "triangles" && layer.form !== "links") return [];
  const kind = run.kinds[layer.kind];
  const names = layer.look.links ?? [layer.look.triangles];
  const targets = names.map((name) => kind.fields[fieldIndex(kind, name)].target);
  return layer.look.links?.length === 1 ? [layer.kind, ...targets] : targets;
}

function chooseLayers(run: Run, positions: number[]): Layer[] {
  const placed = (index: number): boolean => positions[index] >= 0 || run.kinds[index].role === "cells";
  const candidates = run.kinds.flatMap((kind, index) =>
    (looksOf(run, kind) ?? [{}]).flatMap((given) => {
      const look = placed(index) ? given : withJoins(kind, given);
      return formsOf(run, kind, look).map((form): Layer => ({ kind: index, form, look }));
    }),
  );
  const joinedBy = (form: Form): number[] =>
    candidates.filter((layer) => layer.form === form).flatMap((layer) => joinedKinds(run, layer));
  const [corners, ends] = [joinedBy("triangles"), joinedBy("links")];
  const chosen = candidates.filter(({ kind, form }) => {
    if (form !== "bodies" || looksOf(run, run.kinds[kind])) return true;
    return !corners.includes(kind) && (placed(kind) || ends.includes(kind));
  });
  return chosen.length > 0 ? chosen : candidates.slice(0, 1);
}

function defaultColor(run: Run, layer: Layer, positions: number[], ordinal: number): Look["color"] {
  const kind = run.kinds[layer.kind];
  if (layer.form === "links") return LINK_COLOR;
  const plain = kind.fields.filter((field) => field.length === 0 && field.components === 1);
  const colourIsAllItHas = layer.form !== "bodies" || positions[layer.kind] < 0;
  const isRaster = kind.role === "cells" && run.spaces[kind.space].northUp && fieldIndex(kind, "missing") >= 0;
  const field =
    plain.find((candidate) => candidate.element === "enum" && candidate.name !== "doing") ??
    plain.find((candidate) => candidate.element === "enum") ??
    plain.find((candidate) => kind.role === "cells" && candidate.name === "blocked") ??
    plain.find((candidate) => isRaster && candidate.name === "value") ??
    plain.find((candidate) => isRaster && candidate.element === "number") ??
    plain.find((candidate) => colourIsAllItHas && candidate.element !== "ref");
  if (field) return { field: field.name };
  return layer.form === "cells" ? "transparent" : category(ordinal);
}

function withDefaults(run: Run, layer: Layer, positions: number[], ordinal: number): Layer {
  const kind = run.kinds[layer.kind];
  const look = { ...layer.look };
  look.color ??= defaultColor(run, layer, positions, ordinal);
  if (layer.form === "bodies") {
    const points = (field: Field): boolean =>
      isVector(field) || (field.element === "number" && field.name === "heading");
    look.heading ??= kind.fields.find(
      (field) => ["vel", "velocity", "heading"].includes(field.name) && points(field),
    )?.name;
    look.shape ??= kind.role === "cells" ? "square" : look.heading ? "arrow" : "circle";
  }
  return { ...layer, look };
}

function withChoices(run: Run, layer: Layer, choices: Choices): Layer {
  const { color, size } = choices.get(run.kinds[layer.kind].name) ?? {};
  const look = { ...layer.look, color: color ?? layer.look.color, swell: size };
  if (size && typeof look.size === "object") delete look.size;
  return { ...layer, look };
}

function residentsOf(run: Run, layers: Layer[], positions: number[]): Plan["residents"] {
  const isGround = (kind: number): boolean =>
    layers.some((layer) => layer.kind === kind && (layer.form === "triangles" || run.kinds[kind].role === "cells"));
  return run.kinds.flatMap(({ role, fields }, kind) => {
    const field = fields.findIndex((candidate) => isRef(candidate) && isGround(candidate.target));
    const isUnplaced = role === "agents" && positions[kind] < 0 && layers.every((layer) => layer.kind !== kind);
    return isUnplaced && field >= 0 ? [{ kind, field, home: fields[field].target }] : [];
  });
}

/** One for each kind. */
export function merged(watches: Watch[]): Watch[] {
  const byKind = new Map<number, Watch>();
  for (const { kind, fields, whole } of watches) {
    const before = byKind.get(kind) ?? { kind, fields: [], whole };
    const all = new Set([...before.fields, ...fields].filter((field) => field >= 0));
    byKind.set(kind, { kind, fields: [...all], whole: whole || before.whole });
  }
  return [...byKind.values()];
}

function watchesOf(run: Run, layers: Layer[], positions: number[]): Watch[] {
  const watches: Watch[] = [];
  const watch = (kind: number, fields: number[], whole: boolean): void =>
    void watches.push({ kind, fields: [...fields, positions[kind]], whole });
  for (const layer of layers) {
    const { color, size, swell, heading, triangles, links, where } = layer.look;
    const rules = [color, size, swell].map((rule) => (typeof rule === "object" ? rule.field : undefined));
    const names = [...rules, heading, triangles, ...(links ?? []), ...Object.keys(where ?? {})];
    const fields = names.map((name) => fieldIndex(run.kinds[layer.kind], name));
    watch(layer.kind, fields, layer.form === "triangles");
    for (const kind of joinedKinds(run, layer)) watch(kind, [], true);
  }
  return merged(watches);
}

export function planOf(run: Run, choices: Choices): Plan {
  const positions = run.kinds.map((kind) => positionOf(run, kind));
  const chosen = chooseLayers(run, positions).sort((a, b) => FORMS.indexOf(a.form) - FORMS.indexOf(b.form));
  const bodies = chosen.filter((layer) => layer.form === "bodies");
  const layers = chosen
    .map((layer) => withDefaults(run, layer, positions, Math.max(bodies.indexOf(layer), 0)))
    .map((layer) => withChoices(run, layer, choices));
  const watches = watchesOf(run, layers, positions);
  const dimensions = watches.map(({ kind }) => {
    const { role, space, fields } = run.kinds[kind];
    return role === "cells" ? run.spaces[space].dimensions : fields[positions[kind]]?.components;
  });
  const solid = dimensions.includes(3);
  const hasMap = run.kinds.some(
    (kind) => kind.role === "cells" && fieldIndex(kind, "blocked") >= 0 && !run.spaces[kind.space].northUp,
  );
  const natural = solid ? (dimensions.includes(2) ? "z" : "y") : hasMap ? "-y" : "y";
  const up = run.view.up === "z" && !solid ? natural : (run.view.up ?? natural);
  return { layers, positions, solid, up, watches, residents: residentsOf(run, layers, positions) };
}
