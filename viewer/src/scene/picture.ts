import {
  type Box2,
  BoxGeometry,
  type BufferGeometry,
  Color,
  ColorManagement,
  EdgesGeometry,
  LinearSRGBColorSpace,
  LineBasicMaterial,
  LineSegments,
  Scene,
  type Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { packed } from "../model/palettes";
import { Places } from "../model/places";
import type { Plan } from "../model/plan";
import type { AgentRef, World } from "../model/world";
import { Bodies } from "./bodies";
import { Cells } from "./cells";
import { type Drawing, type Setting, sharedUniforms } from "./drawing";
import { Lens } from "./lens";
import { Links } from "./links";
import { Triangles } from "./triangles";

const DRAWINGS = { cells: Cells, triangles: Triangles, links: Links, bodies: Bodies };
const BACKGROUND = "#0b0e14";

/** Colours go to the screen as the model wrote them, with no conversion. */
export function createRenderer(canvas: HTMLCanvasElement): WebGLRenderer {
  ColorManagement.enabled = false;
  const renderer = new WebGLRenderer({ canvas, antialias: true });
  renderer.outputColorSpace = LinearSRGBColorSpace;
  return renderer;
}

/** Everything that is drawn of one run. */
export class Picture {
  readonly drawings: Drawing[];
  readonly places: Places;
  readonly lens: Lens;
  private readonly scene = new Scene();
  private readonly uniforms: Setting["uniforms"];
  private readonly outlines: LineSegments<BufferGeometry, LineBasicMaterial>[] = [];

  /** The camera of `previous` is kept if it suits, so that a restart or a reload does not lose the place. */
  constructor(
    readonly world: World,
    readonly plan: Plan,
    private readonly renderer: WebGLRenderer,
    hooks: Pick<Setting, "redraw" | "report">,
    previous?: Picture,
  ) {
    const suits = previous?.plan.solid === plan.solid && previous.plan.up === plan.up;
    if (!suits) previous?.lens.controls.dispose();
    previous?.dispose();
    this.lens = suits ? previous.lens : new Lens(plan, renderer.domElement, hooks.redraw);
    this.places = new Places(world, plan);
    const bytes = packed(world.run.view.background ?? BACKGROUND);
    const background = new Color((bytes & 255) / 255, ((bytes >> 8) & 255) / 255, ((bytes >> 16) & 255) / 255);
    this.scene.background = background;
    this.uniforms = sharedUniforms(background);
    const setting = { world, plan, places: this.places, lens: this.lens, uniforms: this.uniforms, ...hooks };
    this.drawings = plan.layers.map((layer) => new DRAWINGS[layer.form](layer, setting));
    for (const drawing of this.drawings) this.scene.add(drawing.group);
    if (!this.hasMesh) this.outlineSpaces();
  }

  fit(): void {
    this.lens.fit(this.places.bounds(), this.hasMesh && this.plan.solid, this.world.run.view.zoom ?? 1);
  }

  /** Call it when the world has a new frame. It refits the camera if the scene has outgrown it. */
  keepInSight(first: boolean): void {
    if (this.lens.moved && !first) return;
    const [wanted, shown] = [this.places.bounds(), this.lens.bounds];
    const slack = 0.02 * shown.getSize(new Vector3()).length();
    const shrunk = wanted.getSize(new Vector3()).length() < (first ? 45 : 20) * slack;
    if (shown.isEmpty() || shrunk || !shown.clone().expandByScalar(slack).containsBox(wanted)) {
      this.lens.canvasSize.copy(this.measureCanvas());
      this.fit();
    }
  }

  render(): void {
    const size = this.measureCanvas();
    this.lens.refresh(size.x, size.y);
    (this.uniforms.hazeDepths.value as Vector2).fromArray(this.lens.hazeDepths);
    this.uniforms.pixelRatio.value = devicePixelRatio;
    for (const drawing of this.drawings) drawing.update();
    this.renderer.render(this.scene, this.lens.camera);
  }

  /** The agent nearest a pixel, or else the topmost face or cell under it. */
  pick(pixel: Vector2, accept: (kind: number) => boolean = () => true): AgentRef | null {
    let best: AgentRef | null = null;
    let nearest = Infinity;
    for (const drawing of this.drawings) {
      const hit = accept(drawing.layer.kind) ? drawing.pick(pixel) : null;
      if (!hit || hit.distance > nearest) continue;
      best = { kind: drawing.layer.kind, id: drawing.table.idAt(hit.row) };
      nearest = hit.distance;
    }
    return best;
  }

  agentsWithin(box: Box2): AgentRef[] {
    const found = new Map<string, AgentRef>();
    for (const drawing of this.drawings) {
      if (!(drawing instanceof Bodies) || drawing.table.kind.role === "cells") continue;
      for (const row of drawing.rowsWithin(box)) {
        const agent = { kind: drawing.layer.kind, id: drawing.table.idAt(row) };
        found.set(this.world.keyOf(agent), agent);
      }
    }
    return [...found.values()];
  }

  /** Where an agent is drawn and how wide, or null if it is not. */
  locate(agent: AgentRef): { point: Vector3; size: number } | null {
    const row = this.world.tables[agent.kind].rowOf(agent.id);
    for (const drawing of this.drawings) {
      if (row < 0 || drawing.layer.kind !== agent.kind || drawing instanceof Links) continue;
      if (drawing instanceof Bodies && drawing.paint.current()[row] >>> 24 === 0) continue;
      const point = drawing instanceof Triangles ? drawing.centreOf(row) : this.places.at(agent);
      const size =
        drawing instanceof Bodies ? drawing.sizeOf(row) : drawing instanceof Cells ? drawing.table.kind.side : 0;
      if (point) return { point, size };
    }
    return null;
  }

  private get hasMesh(): boolean {
    return this.plan.layers.some((layer) => layer.form === "triangles");
  }

  private measureCanvas(): Vector2 {
    const canvas = this.renderer.domElement;
    const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
    if (
      canvas.width !== Math.floor(width * devicePixelRatio) ||
      canvas.height !== Math.floor(height * devicePixelRatio)
    ) {
      this.renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    }
    return this.lens.canvasSize.clone().set(width, height);
  }

  private outlineSpaces(): void {
    for (const space of new Set(this.plan.watches.map(({ kind }) => this.places.spaceOf(kind)))) {
      if (!space) continue;
      const [width, height, depth] = [space.size[0], space.size[1], space.dimensions === 3 ? space.size[2] : 0];
      const edges = new EdgesGeometry(new BoxGeometry(width, height, depth || 1)).scale(1, 1, depth ? 1 : 0);
      const material = new LineBasicMaterial({
        color: "#7c8aa5",
        transparent: true,
        opacity: depth ? 0.3 : 0.15,
        depthWrite: false,
      });
      const { x, y, z } = this.places.cornerOf(space);
      const outline = new LineSegments(edges.translate(x + width / 2, y + height / 2, z + depth / 2), material);
      outline.renderOrder = -1;
      this.outlines.push(outline);
      this.scene.add(outline);
    }
  }

  private dispose(): void {
    for (const drawing of this.drawings) drawing.dispose();
    for (const outline of this.outlines) {
      outline.geometry.dispose();
      outline.material.dispose();
    }
  }
}
