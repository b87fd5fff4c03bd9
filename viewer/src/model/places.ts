import { Box3, Vector3 } from "three";
import type { Space } from "../protocol";
import type { Plan } from "./plan";
import { type AgentRef, Changes, type Table, type World } from "./world";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

function cellCentres(table: Table, corner: Vector3, solid: boolean): Float32Array {
  const out = new Float32Array(table.rows * 3);
  const [across, down, deep] = table.grid;
  const centre = (square: number): number => (square * table.stride + 0.5) * table.kind.side;
  let at = 0;
  for (let z = 0; z < deep; z++) {
    for (let y = 0; y < down; y++) {
      for (let x = 0; x < across; x++) {
        out[at++] = corner.x + centre(x);
        out[at++] = corner.y + centre(y);
        out[at++] = solid ? corner.z + centre(z) : 0;
      }
    }
  }
  return out;
}

function spiral(rows: number): Float32Array {
  const out = new Float32Array(rows * 3);
  for (let row = 0; row < rows; row++) {
    out[row * 3] = Math.sqrt(row + 0.5) * Math.cos(row * GOLDEN_ANGLE);
    out[row * 3 + 1] = Math.sqrt(row + 0.5) * Math.sin(row * GOLDEN_ANGLE);
  }
  return out;
}

/** Where each row of each kind is drawn, as x, y and z from `origin`. */
export class Places {
  /** The point of the model that is drawn at 0. Floats could not hold a real place's own coordinates. */
  readonly origin = new Vector3();
  private readonly known: { changes: Changes; points: Float32Array }[];

  constructor(
    private readonly world: World,
    private readonly plan: Plan,
  ) {
    this.known = world.tables.map(() => ({ changes: new Changes(), points: new Float32Array() }));
    const drawn = plan.watches.map(({ kind }) => world.run.spaces[world.run.kinds[kind].space]);
    const place = drawn.find((space) => space?.northUp);
    if (place) this.origin.fromArray(place.origin);
  }

  /** Where a space's least corner is drawn. */
  cornerOf(space: Space): Vector3 {
    const corner = new Vector3().fromArray(space.origin).sub(this.origin);
    return space.dimensions === 3 ? corner : corner.setZ(0);
  }

  /** The same array for as long as nothing has moved. */
  of(kind: number): Float32Array {
    const table = this.world.tables[kind];
    const known = this.known[kind];
    if (known.changes.in(table.rows, table.columns[this.plan.positions[kind]])) known.points = this.compute(kind);
    return known.points;
  }

  at(agent: AgentRef): Vector3 | null {
    const row = this.world.tables[agent.kind].rowOf(agent.id);
    return row < 0 ? null : new Vector3().fromArray(this.of(agent.kind), row * 3);
  }

  /** The space in which a kind is drawn, if it is drawn by its own position. */
  spaceOf(kind: number): Space | undefined {
    const { space, position } = this.world.run.kinds[kind];
    return position === this.plan.positions[kind] ? this.world.run.spaces[space] : undefined;
  }

  /** Holds every space that is drawn, and every agent that is in none. */
  bounds(): Box3 {
    const box = new Box3();
    const point = new Vector3();
    for (const { kind } of this.plan.watches) {
      const space = this.spaceOf(kind);
      if (space) {
        const corner = this.cornerOf(space);
        box.expandByPoint(corner);
        point.set(space.size[0], space.size[1], space.dimensions === 3 ? space.size[2] : 0);
        box.expandByPoint(point.add(corner));
      } else if (this.isPlaced(kind)) {
        const points = this.of(kind);
        for (let at = 0; at < points.length; at += 3) {
          if (Number.isFinite(points[at] + points[at + 1] + points[at + 2]))
            box.expandByPoint(point.fromArray(points, at));
        }
      }
    }
    if (box.isEmpty()) box.expandByPoint(point.set(0, 0, 0));
    return box.min.equals(box.max) ? box.expandByScalar(1) : box;
  }

  /** Faces and links lie between other agents, and have no place of their own. */
  private isPlaced(kind: number): boolean {
    const own = this.plan.layers.filter((layer) => layer.kind === kind);
    return own.length === 0 || own.some((layer) => layer.form === "bodies" || layer.look.links?.length === 1);
  }

  private compute(kind: number): Float32Array {
    const table = this.world.tables[kind];
    const field = this.plan.positions[kind];
    if (field < 0) {
      if (table.kind.role !== "cells") return spiral(table.rows);
      const space = this.world.run.spaces[table.kind.space];
      return cellCentres(table, this.cornerOf(space), space.dimensions === 3);
    }
    const numbers = table.columns[field]?.numbers ?? new Float32Array();
    const { components } = table.kind.fields[field];
    const { x, y, z } = this.origin;
    if (components === 3 && numbers instanceof Float32Array && x === 0 && y === 0 && z === 0) return numbers;
    const out = new Float32Array(table.rows * 3);
    for (let row = 0; row * components < numbers.length; row++) {
      out[row * 3] = numbers[row * components] - x;
      out[row * 3 + 1] = numbers[row * components + 1] - y;
      if (components === 3) out[row * 3 + 2] = numbers[row * 3 + 2] - z;
    }
    return out;
  }
}
