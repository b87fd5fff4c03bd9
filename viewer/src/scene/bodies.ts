import {
  type Box2,
  BufferGeometry,
  InstancedBufferGeometry,
  Mesh,
  Points,
  type ShaderMaterial,
  Vector2,
  Vector3,
} from "three";
import { columnOf, sizesBy } from "../model/measures";
import { fieldIndex, type Layer } from "../model/plan";
import { Changes } from "../model/world";
import { Drawing, type Hit, type Setting, Stream } from "./drawing";
import { builtInShape, isFile, loadShape } from "./shapes";

const MESH_VERTEX = `
  uniform vec3 up;
  uniform bool lit;
  attribute vec3 color, place, heading;
  attribute float size;
  attribute vec4 tint;
  void main() {
    vec3 ahead = dot(heading, heading) > 0.0 ? normalize(heading) : vec3(1, 0, 0);
    vec3 left = cross(up, ahead);
    left = dot(left, left) > 1e-8 ? normalize(left) : cross(up, up.yzx);
    mat3 turn = mat3(ahead, left, cross(ahead, left));
    vec4 seen = viewMatrix * vec4(place + turn * position * size, 1);
    float brightness = lit ? light(mat3(viewMatrix) * turn * normalize(normal)) : 1.0;
    shade = hazed(vec4(tint.rgb * color * brightness, tint.a), -seen.z);
    gl_Position = projectionMatrix * seen;
  }`;
const MESH_FRAGMENT = "void main() { gl_FragColor = shade; }";

const POINT_VERTEX = `
  attribute float pixels;
  attribute vec4 tint;
  varying float width;
  void main() {
    vec4 seen = viewMatrix * vec4(position, 1);
    shade = hazed(tint, -seen.z);
    width = max(pixels * pixelRatio, 1.5);
    gl_PointSize = width + 1.0;
    gl_Position = projectionMatrix * seen;
  }`;
const POINT_FRAGMENT = `
  uniform bool boxy;
  varying float width;
  void main() {
    vec2 offset = abs(gl_PointCoord - 0.5) * (width + 1.0);
    float cover = clamp(0.5 * width + 0.5 - (boxy ? max(offset.x, offset.y) : length(offset)), 0.0, 1.0);
    if (cover < 0.1) discard;
    gl_FragColor = vec4(shade.rgb, shade.a * cover);
  }`;

/** Narrower than this many pixels, a shape is drawn as a point. */
const SMALLEST_MESH = 5;
/** A picture may hold about this many vertices of one layer; the bar above rises until it does. */
const VERTEX_BUDGET = 4e6;
const PICK_REACH = 8;
/** The least and the greatest value of a field that the user sizes by, as shares of the common size. */
const SWELL: [number, number] = [0.4, 2];

/** Agents as shapes: one instanced draw for those that are near, and one of points for the rest. */
export class Bodies extends Drawing {
  private readonly mesh: Mesh<InstancedBufferGeometry, ShaderMaterial>;
  private readonly near: Stream<"place" | "heading" | "size">;
  private readonly far: Stream<"position" | "pixels">;
  private readonly changes = new Changes();
  private readonly sizeChanges = new Changes();
  private sizes: Float32Array | null = null;
  private commonSize = 1;
  private largestCrowd = 1;

  constructor(layer: Layer, setting: Setting) {
    super(layer, setting);
    const { solid, up } = setting.plan;
    const shape = layer.look.shape ?? "circle";
    const above =
      solid && up !== "z" ? new Vector3(0, up === "y" ? 1 : -1, 0) : new Vector3(0, 0, up === "-y" ? -1 : 1);
    const material = this.material(MESH_VERTEX, MESH_FRAGMENT, {
      up: { value: above },
      lit: { value: solid || isFile(shape) },
    });
    material.depthTest ||= isFile(shape);
    const dots = this.material(POINT_VERTEX, POINT_FRAGMENT, { boxy: { value: shape === "square" } });
    dots.depthWrite = false;
    this.mesh = this.add(new Mesh(new InstancedBufferGeometry(), material));
    this.near = new Stream(this.mesh.geometry, { place: 3, heading: 3, size: 1 });
    this.far = new Stream(this.add(new Points(new BufferGeometry(), dots)).geometry, { position: 3, pixels: 1 });
    this.useShape(builtInShape(isFile(shape) ? "circle" : shape, solid));
    if (!isFile(shape)) return;
    loadShape(shape).then(
      (loaded) => this.useShape(loaded),
      (error: Error) => setting.report(`Cannot draw the shape ${shape}: ${error.message}`),
    );
  }

  sizeOf(row: number): number {
    return (this.sizes?.[row] ?? 1) * this.commonSize;
  }

  update(): void {
    const points = this.setting.places.of(this.layer.kind);
    const colors = this.paint.current();
    this.measureSizes();
    const headings = columnOf(this.table, this.layer.look.heading);
    const { lens } = this.setting;
    if (!this.changes.in(points, colors, headings, this.sizes, this.commonSize, lens.version, this.mesh.geometry))
      return;
    this.near.reserve(colors.length);
    this.far.reserve(colors.length);
    const most = VERTEX_BUDGET / this.mesh.geometry.getAttribute("position").count;
    let smallest = SMALLEST_MESH;
    while (this.fill(points, colors, smallest) > most && smallest < 64) smallest *= 2;
  }

  pick(pixel: Vector2, leastReach = PICK_REACH): Hit | null {
    let best: Hit | null = null;
    this.eachOnScreen((row, seen) => {
      const distance = Math.hypot(seen.x - pixel.x, seen.y - pixel.y);
      const reach = Math.max((this.sizeOf(row) * seen.z) / 2, leastReach);
      if (distance <= reach && (!best || distance < best.distance)) best = { row, distance };
    });
    return best;
  }

  rowsWithin(box: Box2): number[] {
    const rows: number[] = [];
    const pixel = new Vector2();
    this.eachOnScreen((row, seen) => box.containsPoint(pixel.set(seen.x, seen.y)) && rows.push(row));
    return rows;
  }

  private eachOnScreen(visit: (row: number, seen: Vector3) => void): void {
    const points = this.setting.places.of(this.layer.kind);
    const colors = this.paint.current();
    const seen = new Vector3();
    for (let row = 0; row < colors.length; row++) {
      this.setting.lens.project(points[row * 3], points[row * 3 + 1], points[row * 3 + 2], seen);
      if (colors[row] >>> 24 !== 0 && seen.z > 0) visit(row, seen);
    }
  }

  private useShape(shape: BufferGeometry): void {
    this.mesh.geometry.dispose();
    this.mesh.geometry = new InstancedBufferGeometry().setIndex(shape.index);
    for (const [name, attribute] of Object.entries(shape.attributes)) this.mesh.geometry.setAttribute(name, attribute);
    this.near.moveTo(this.mesh.geometry);
    this.setting.redraw();
  }

  private measureSizes(): void {
    const { size, swell } = this.layer.look;
    if (typeof size !== "object") this.commonSize = size ?? this.fittedSize();
    const rule = typeof size === "object" ? size : swell && { ...swell, to: SWELL };
    if (rule && this.sizeChanges.in(columnOf(this.table, rule.field))) this.sizes = sizesBy(this.table, rule);
  }

  /** A cell's side where there are cells, and otherwise a little under the gap between neighbours. */
  private fittedSize(): number {
    const { world, plan, lens } = this.setting;
    const { kind } = this.table;
    if (kind.role === "cells") return kind.side * this.table.stride;
    this.largestCrowd = Math.max(this.largestCrowd, this.table.rows);
    const sides = lens.bounds
      .getSize(new Vector3())
      .toArray()
      .filter((side) => side > 0);
    const gap = (sides.reduce((a, b) => a * b, 1) / this.largestCrowd) ** (1 / sides.length);
    const share = (this.layer.look.shape === "arrow" ? 0.9 : 0.6) * (plan.solid ? 0.4 : 1);
    const widest = Math.max(...sides);
    const ground = world.run.kinds.find((other) => other.role === "cells" && other.space === kind.space);
    return ground
      ? Math.max(0.85 * ground.side, Math.min(gap * share, widest / 200))
      : Math.min(gap * share, widest / 45);
  }

  /** Sorts the rows in sight into shapes and points, and returns how many are shapes. */
  private fill(points: Float32Array, colors: Uint32Array, smallest: number): number {
    const { lens } = this.setting;
    const { place, heading, size: nearSizes } = this.near.floats;
    const { position, pixels: farPixels } = this.far.floats;
    const [nearTints, farTints] = [this.near.tints, this.far.tints];
    const headingField = fieldIndex(this.table.kind, this.layer.look.heading);
    const headings = this.table.columns[headingField]?.numbers;
    const headingWidth = this.table.kind.fields[headingField]?.components;
    const pointShare = this.layer.look.shape === "arrow" ? 0.65 : 1;
    const { x: width, y: height } = lens.canvasSize;
    const seen = new Vector3();
    let nearCount = 0;
    let farCount = 0;
    for (let row = 0; row < colors.length; row++) {
      if (colors[row] >>> 24 === 0) continue;
      const x = points[row * 3];
      const y = points[row * 3 + 1];
      const z = points[row * 3 + 2];
      const size = this.sizeOf(row);
      const pixels = size * lens.project(x, y, z, seen).z;
      if (!(pixels > 0 && seen.x > -pixels && seen.y > -pixels && seen.x < width + pixels && seen.y < height + pixels))
        continue;
      const isNear = pixels >= smallest;
      const target = isNear ? place : position;
      const at = 3 * (isNear ? nearCount : farCount);
      target[at] = x;
      target[at + 1] = y;
      target[at + 2] = z;
      if (!isNear) {
        farPixels[farCount] = pixels * pointShare;
        farTints[farCount++] = colors[row];
        continue;
      }
      if (headings) {
        heading[at] = headingWidth === 1 ? Math.cos(headings[row]) : headings[row * headingWidth];
        heading[at + 1] = headingWidth === 1 ? Math.sin(headings[row]) : headings[row * headingWidth + 1];
        heading[at + 2] = headingWidth === 3 ? headings[row * 3 + 2] : 0;
      }
      nearSizes[nearCount] = size;
      nearTints[nearCount++] = colors[row];
    }
    this.near.commit(nearCount);
    this.far.commit(farCount);
    return nearCount;
  }
}
