import {
  type Box2,
  Box3,
  BoxGeometry,
  type BufferGeometry,
  Color,
  ColorManagement,
  EdgesGeometry,
  LinearSRGBColorSpace,
  LineBasicMaterial,
  LineSegments,
  Scene,
  Sphere,
  type Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { packed } from "../model/palettes";
import { Places } from "../model/places";
import { fieldIndex, type Plan } from "../model/plan";
import type { AgentRef, World } from "../model/world";
import { Bodies } from "./bodies";
import { Cells } from "./cells";
import { type Drawing, type Setting, sharedUniforms } from "./drawing";
import { Lens } from "./lens";
import { Links } from "./links";
import { Triangles } from "./triangles";

const DRAWINGS = { cells: Cells, triangles: Triangles, links: Links, bodies: Bodies };
const BACKGROUND = "#0b0e14";
/** A mesh is a planet if its lowest corner is this far from the centre, as a share of its highest. */
const ROUNDNESS = 0.7;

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
  private readonly hasNewSpaces: boolean;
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
    this.hasNewSpaces = JSON.stringify(previous?.world.run.spaces) !== JSON.stringify(world.run.spaces);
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
    if (first) this.lens.planet = this.findPlanet();
    if (this.lens.moved && !(first && this.hasNewSpaces)) return;
    const [wanted, shown] = [this.places.bounds(), this.lens.bounds];
    const slack = 0.02 * shown.getSize(new Vector3()).length();
    const shrunk = wanted.getSize(new Vector3()).length() < 20 * slack;
    if (first || shrunk || !shown.clone().expandByScalar(slack).containsBox(wanted)) {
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
  pick(pixel: Vector2, accept: (kind: number) => boolean = () => true, reach?: number): AgentRef | null {
    let best: AgentRef | null = null;
    let nearest = Infinity;
    for (const drawing of this.drawings) {
      const hit = accept(drawing.layer.kind) ? drawing.pick(pixel, reach) : null;
      if (!hit || hit.distance > nearest) continue;
      best = { kind: drawing.layer.kind, id: drawing.table.idAt(hit.row) };
      nearest = hit.distance;
    }
    return best;
  }

  /** Those who are not drawn, and have this cell or face for their home. */
  residentsOf(place: AgentRef): AgentRef[] {
    return this.plan.residents.flatMap(({ kind, field, home }) => {
      const table = this.world.tables[kind];
      const found: AgentRef[] = [];
      if (home !== place.kind) return found;
      table.columns[field]?.numbers.forEach((id, row) => id === place.id && found.push({ kind, id: table.idAt(row) }));
      return found;
    });
  }

  /** The next agent that is drawn, by kind and then by id. Cells count only where there is nobody else. */
  agentAfter(agent: AgentRef | null, by: 1 | -1): AgentRef | null {
    const drawn = this.plan.layers.filter(({ form }) => form !== "links");
    const all = [...new Set([...drawn, ...this.plan.residents].map(({ kind }) => kind))];
    const agents = all.filter((kind) => this.world.run.kinds[kind].role === "agents");
    const tables = (agents.length > 0 ? agents : all).map((kind) => ({ kind, table: this.world.tables[kind] }));
    const total = tables.reduce((sum, { table }) => sum + table.rows, 0);

    // The rows of all those kinds are counted through as one list.
    let start = by === 1 ? -1 : 0;
    let passed = 0;
    for (const { kind, table } of tables) {
      if (kind === agent?.kind) start = passed + Math.max(table.rowOf(agent.id), 0);
      passed += table.rows;
    }
    for (let step = 1; step <= total; step++) {
      let row = (start + by * step + total) % total;
      for (const { kind, table } of tables) {
        const next = row >= 0 && row < table.rows ? { kind, id: table.idAt(row) } : null;
        if (next && this.locate(next)) return next;
        row -= table.rows;
      }
    }
    return null;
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
    const resident = this.plan.residents.find(({ kind }) => kind === agent.kind);
    const home = resident && this.world.tables[agent.kind].columns[resident.field]?.numbers[row];
    if (resident && home) return this.locate({ kind: resident.home, id: home });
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

  private findPlanet(): Sphere | null {
    const mesh = this.plan.layers.find(({ form }) => form === "triangles");
    if (!mesh || !this.plan.solid) return null;
    const faces = this.world.run.kinds[mesh.kind];
    const corners = this.places.of(faces.fields[fieldIndex(faces, mesh.look.triangles)].target);
    const centre = new Box3().setFromArray(corners).getCenter(new Vector3());
    const corner = new Vector3();
    let [lowest, highest] = [Infinity, 0];
    for (let at = 0; at < corners.length; at += 3) {
      const height = corner.fromArray(corners, at).distanceTo(centre);
      [lowest, highest] = [Math.min(lowest, height), Math.max(highest, height)];
    }
    return highest > 0 && lowest > ROUNDNESS * highest ? new Sphere(centre, highest) : null;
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
