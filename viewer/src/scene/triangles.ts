import { BufferGeometry, Mesh, type Vector2, Vector3 } from "three";
import { fieldIndex, type Layer } from "../model/plan";
import { Changes } from "../model/world";
import { Drawing, type Hit, type Setting, Stream } from "./drawing";

const VERTEX = `
  attribute vec4 tint;
  varying vec3 seen;
  void main() {
    seen = (viewMatrix * vec4(position, 1)).xyz;
    shade = vec4(tint.rgb, tint.a * opacity);
    gl_Position = projectionMatrix * vec4(seen, 1);
  }`;
const FRAGMENT = `
  uniform bool lit;
  varying vec3 seen;
  void main() {
    float brightness = lit ? light(normalize(cross(normalize(dFdx(seen)), normalize(dFdy(seen))))) : 1.0;
    gl_FragColor = vec4(shade.rgb * brightness, shade.a);
  }`;

/** A mesh whose faces are agents, each between three agents of another kind. */
export class Triangles extends Drawing {
  private readonly stream: Stream<"position">;
  private readonly changes = new Changes();
  /** The row of each triangle that is drawn. */
  private rows = new Uint32Array();

  constructor(layer: Layer, setting: Setting) {
    super(layer, setting);
    const material = this.material(VERTEX, FRAGMENT, { lit: { value: setting.plan.solid } });
    this.stream = new Stream(this.add(new Mesh(new BufferGeometry(), material)).geometry, { position: 3 });
  }

  update(): void {
    const field = fieldIndex(this.table.kind, this.layer.look.triangles);
    const { target } = this.table.kind.fields[field];
    const vertices = this.setting.world.tables[target];
    const corners = this.table.columns[field]?.numbers;
    const points = this.setting.places.of(target);
    const colors = this.paint.current();
    if (!corners || !this.changes.in(corners, points, colors, vertices.ids)) return;
    this.stream.reserve(colors.length * 3);
    const { floats, tints } = this.stream;
    const rows = new Uint32Array(colors.length);
    let count = 0;
    for (let row = 0; row < colors.length; row++) {
      let whole = colors[row] >>> 24 !== 0;
      for (let corner = 0; corner < 3 && whole; corner++) {
        const vertex = vertices.rowOf(corners[row * 3 + corner]);
        whole = vertex >= 0;
        for (let axis = 0; axis < 3 && whole; axis++)
          floats.position[count * 9 + corner * 3 + axis] = points[vertex * 3 + axis];
        tints[count * 3 + corner] = colors[row];
      }
      if (whole) rows[count++] = row;
    }
    this.rows = rows.subarray(0, count);
    this.stream.commit(count * 3);
  }

  pick(pixel: Vector2): Hit | null {
    const ray = this.setting.lens.rayThrough(pixel);
    const { position } = this.stream.floats;
    const [a, b, c, hit] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
    let [best, nearest] = [-1, Infinity];
    for (let at = 0; at < this.rows.length * 9; at += 9) {
      if (
        !ray.intersectTriangle(
          a.fromArray(position, at),
          b.fromArray(position, at + 3),
          c.fromArray(position, at + 6),
          false,
          hit,
        )
      )
        continue;
      const depth = hit.distanceToSquared(ray.origin);
      if (depth < nearest) [best, nearest] = [this.rows[at / 9], depth];
    }
    return best < 0 ? null : { row: best, distance: Infinity };
  }

  /** The middle of a row's triangle. */
  centreOf(row: number): Vector3 | null {
    const index = this.rows.indexOf(row);
    if (index < 0) return null;
    const corner = (at: number): Vector3 => new Vector3().fromArray(this.stream.floats.position, index * 9 + at);
    return corner(0).add(corner(3)).add(corner(6)).divideScalar(3);
  }
}
