import { BufferGeometry, LineSegments } from "three";
import { fieldIndex, type Layer } from "../model/plan";
import { Changes } from "../model/world";
import type { Numbers, Space } from "../protocol";
import { Drawing, type Setting, Stream } from "./drawing";

const VERTEX = `
  attribute vec4 tint;
  void main() {
    vec4 seen = viewMatrix * vec4(position, 1);
    shade = hazed(tint, -seen.z);
    gl_Position = projectionMatrix * seen;
  }`;
const FRAGMENT = "void main() { gl_FragColor = shade; }";
const DEFAULT_OPACITY = 0.45;

/** One end of every link. Without `refs`, it is the link's own agent. */
interface End {
  kind: number;
  points: Float32Array;
  refs?: Numbers;
}

/** Lines between agents. One that is shorter across a wrapped edge leaves by that edge and comes in at the other. */
export class Links extends Drawing {
  private readonly stream: Stream<"position">;
  private readonly changes = new Changes();
  private readonly offset = [0, 0, 0];
  private vertices = 0;

  constructor(layer: Layer, setting: Setting) {
    super(layer, setting);
    const material = this.material(VERTEX, FRAGMENT, { opacity: { value: layer.look.opacity ?? DEFAULT_OPACITY } });
    material.depthWrite = false;
    this.stream = new Stream(this.add(new LineSegments(new BufferGeometry(), material)).geometry, { position: 3 });
  }

  update(): void {
    const { places, world } = this.setting;
    const names = this.layer.look.links ?? [];
    const [from, to] = [names.at(-2), names.at(-1)].map((name) => this.end(name));
    const [fromTable, toTable] = [world.tables[from.kind], world.tables[to.kind]];
    const colors = this.paint.current();
    if (!this.changes.in(colors, from.points, from.refs, fromTable.ids, to.points, to.refs, toTable.ids)) return;
    const space = places.spaceOf(from.kind) === places.spaceOf(to.kind) ? places.spaceOf(to.kind) : undefined;
    this.stream.reserve(colors.length * 4);
    this.vertices = 0;
    for (let row = 0; row < colors.length; row++) {
      const a = from.refs ? fromTable.rowOf(from.refs[row]) : row;
      const b = to.refs ? toTable.rowOf(to.refs[row]) : row;
      if (a < 0 || b < 0 || colors[row] >>> 24 === 0) continue;
      let wraps = false;
      for (let axis = 0; axis < 3; axis++) {
        const direct = to.points[b * 3 + axis] - from.points[a * 3 + axis];
        const around = space?.wraps[axis] && Math.abs(direct) > space.size[axis] / 2;
        this.offset[axis] = around ? direct - Math.sign(direct) * space.size[axis] : direct;
        if (around) wraps = true;
      }
      this.segment(from.points, a, 1, colors[row], wraps ? space : undefined);
      if (wraps) this.segment(to.points, b, -1, colors[row], space);
    }
    this.stream.commit(this.vertices);
  }

  pick(): null {
    return null;
  }

  private end(name: string | undefined): End {
    const field = fieldIndex(this.table.kind, name);
    const kind = field < 0 ? this.layer.kind : this.table.kind.fields[field].target;
    return { kind, points: this.setting.places.of(kind), refs: this.table.columns[field]?.numbers };
  }

  /** Adds the line from a row's point along `offset`, as far as the edge of `within`. */
  private segment(points: Float32Array, row: number, sign: number, color: number, within?: Space): void {
    let share = 1;
    for (let axis = 0; within && axis < within.dimensions; axis++) {
      const step = sign * this.offset[axis];
      const low = within.origin[axis] - this.setting.places.origin.getComponent(axis);
      const edge = step > 0 ? low + within.size[axis] : low;
      if (step !== 0) share = Math.min(share, (edge - points[row * 3 + axis]) / step);
    }
    const { floats, tints } = this.stream;
    for (let axis = 0; axis < 3; axis++) {
      floats.position[this.vertices * 3 + axis] = points[row * 3 + axis];
      floats.position[this.vertices * 3 + 3 + axis] = points[row * 3 + axis] + sign * share * this.offset[axis];
    }
    tints[this.vertices++] = color;
    tints[this.vertices++] = color;
  }
}
