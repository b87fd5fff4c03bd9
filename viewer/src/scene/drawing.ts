// What every kind of layer shares.
import {
  BufferAttribute,
  type BufferGeometry,
  type Color,
  DoubleSide,
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  type LineSegments,
  type Mesh,
  type Points,
  ShaderMaterial,
  Vector2,
} from "three";
import { Paint } from "../model/paint";
import type { Places } from "../model/places";
import type { Layer, Plan } from "../model/plan";
import type { Table, World } from "../model/world";
import type { Lens } from "./lens";

export function sharedUniforms(background: Color): Record<string, { value: unknown }> {
  return { haze: { value: background }, hazeDepths: { value: new Vector2() }, pixelRatio: { value: 1 } };
}

export interface Setting {
  world: World;
  plan: Plan;
  places: Places;
  lens: Lens;
  uniforms: ReturnType<typeof sharedUniforms>;
  /** Asks for another picture, when something has finished loading. */
  redraw(): void;
  report(problem: string): void;
}

export interface Hit {
  row: number;
  /** From the pointer, in pixels. */
  distance: number;
}

const PRELUDE = `
  uniform vec3 haze;
  uniform vec2 hazeDepths;
  uniform float opacity, pixelRatio;
  varying vec4 shade;

  // Far things fade toward the background, which is what shows depth in a cloud of small agents.
  vec4 hazed(vec4 color, float depth) {
    float far = hazeDepths.y > 0.0 ? 0.6 * smoothstep(hazeDepths.x, hazeDepths.y, depth) : 0.0;
    return vec4(mix(color.rgb, haze, far), color.a * opacity);
  }
  float light(vec3 facing) {
    return 0.42 + 0.66 * max(dot(facing, normalize(vec3(-0.35, 0.5, 0.8))), 0.0);
  }
`;

/** One layer of the picture. */
export abstract class Drawing {
  readonly group = new Group();
  readonly paint: Paint;
  readonly table: Table;
  private readonly parts: (Mesh | Points | LineSegments)[] = [];

  constructor(
    readonly layer: Layer,
    protected readonly setting: Setting,
  ) {
    this.table = setting.world.tables[layer.kind];
    const covered = setting.plan.layers.some((other) => other.form !== "cells");
    this.paint = new Paint(this.table, layer, layer.form === "cells" && covered);
  }

  /** Brings the buffers up to date with the world and the camera. */
  abstract update(): void;

  /** The row drawn at a point of the canvas. */
  abstract pick(pixel: Vector2, reach?: number): Hit | null;

  dispose(): void {
    for (const part of this.parts) {
      part.geometry.dispose();
      (part.material as ShaderMaterial).dispose();
    }
  }

  protected add<T extends Mesh | Points | LineSegments>(part: T): T {
    part.frustumCulled = false;
    part.renderOrder = this.setting.plan.layers.indexOf(this.layer);
    this.parts.push(part);
    this.group.add(part);
    return part;
  }

  protected material(vertex: string, fragment: string, uniforms = {}): ShaderMaterial {
    return new ShaderMaterial({
      vertexShader: PRELUDE + vertex,
      fragmentShader: PRELUDE + fragment,
      uniforms: { ...this.setting.uniforms, opacity: { value: this.layer.look.opacity ?? 1 }, ...uniforms },
      transparent: true,
      side: DoubleSide,
      forceSinglePass: true,
      depthTest: this.setting.plan.solid,
    });
  }
}

/** Attributes that are filled afresh for each picture: some floats, and a packed colour named `tint`. */
export class Stream<Name extends string> {
  floats = {} as Record<Name, Float32Array>;
  tints = new Uint32Array();
  private attributes: BufferAttribute[] = [];

  constructor(
    private geometry: BufferGeometry,
    private readonly widths: Record<Name, number>,
  ) {}

  moveTo(geometry: BufferGeometry): void {
    this.geometry = geometry;
    this.attributes = [];
  }

  reserve(count: number): void {
    if (this.attributes.length > 0 && count <= this.tints.length) return;
    const capacity = Math.ceil(count * 1.25) + 64;
    const Attribute = this.geometry instanceof InstancedBufferGeometry ? InstancedBufferAttribute : BufferAttribute;
    const attach = (name: string, attribute: BufferAttribute): void => {
      this.geometry.setAttribute(name, attribute.setUsage(DynamicDrawUsage));
      this.attributes.push(attribute);
    };
    this.geometry.dispose();
    this.attributes = [];
    for (const name of Object.keys(this.widths) as Name[]) {
      this.floats[name] = new Float32Array(capacity * this.widths[name]);
      attach(name, new Attribute(this.floats[name], this.widths[name]));
    }
    this.tints = new Uint32Array(capacity);
    attach("tint", new Attribute(new Uint8Array(this.tints.buffer), 4, true));
  }

  /** Uploads and draws the first `count`. */
  commit(count: number): void {
    if (this.geometry instanceof InstancedBufferGeometry) this.geometry.instanceCount = count;
    else this.geometry.setDrawRange(0, count);
    if (count === 0) return;
    for (const attribute of this.attributes) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, count * attribute.itemSize);
      attribute.needsUpdate = true;
    }
  }
}
