import { DataTexture, LinearFilter, Mesh, NearestFilter, PlaneGeometry, type Vector2, type Vector3 } from "three";
import type { Layer } from "../model/plan";
import { Changes } from "../model/world";
import { Drawing, type Hit, type Setting } from "./drawing";

const VERTEX = `
  varying vec2 spot;
  void main() {
    spot = uv;
    gl_Position = projectionMatrix * viewMatrix * vec4(position, 1);
  }`;
const FRAGMENT = `
  uniform sampler2D squares;
  varying vec2 spot;
  void main() { gl_FragColor = texture2D(squares, spot) * vec4(1, 1, 1, opacity); }`;

/** A flat grid of cells, as one texture. */
export class Cells extends Drawing {
  private readonly squares: { value: DataTexture | null } = { value: null };
  private readonly changes = new Changes();
  private readonly corner: Vector3;

  constructor(layer: Layer, setting: Setting) {
    super(layer, setting);
    const [width, height] = this.table.kind.squares.map((count) => count * this.table.kind.side);
    const material = this.material(VERTEX, FRAGMENT, { squares: this.squares });
    material.depthWrite = false;
    this.corner = setting.places.cornerOf(setting.world.run.spaces[this.table.kind.space]);
    const plane = new PlaneGeometry(width, height).translate(this.corner.x + width / 2, this.corner.y + height / 2, 0);
    this.add(new Mesh(plane, material));
  }

  update(): void {
    const colors = this.paint.current();
    if (!this.changes.in(colors)) return;
    const [across, down] = this.table.grid;
    const texture = (this.squares.value ??= new DataTexture(null, across, down));
    texture.image.data = new Uint8Array(colors.buffer);
    texture.magFilter = NearestFilter;
    texture.minFilter = LinearFilter;
    texture.needsUpdate = true;
  }

  pick(pixel: Vector2): Hit | null {
    const point = this.setting.lens.groundAt(pixel)?.sub(this.corner);
    if (!point) return null;
    const [across, down] = this.table.grid;
    const [x, y] = [point.x, point.y].map((value) => Math.floor(value / this.table.kind.side / this.table.stride));
    return x >= 0 && y >= 0 && x < across && y < down ? { row: x + across * y, distance: Infinity } : null;
  }

  override dispose(): void {
    super.dispose();
    this.squares.value?.dispose();
  }
}
