import type { Frame, Kind, Numbers, Run, Watch } from "../protocol";

/** Never changed in place: a new object means new contents. */
export interface Column {
  numbers: Numbers;
  strings: string[];
}

export interface AgentRef {
  kind: number;
  id: number;
}

/** The newest columns of one kind. A row is an agent that was sent: all of them unless `stride` is above 1. */
export class Table {
  count = 0;
  stride = 1;
  ids: Numbers = new Uint32Array();
  readonly columns: (Column | undefined)[] = [];

  constructor(readonly kind: Kind) {}

  /** How many cells were sent along each axis. */
  get grid(): number[] {
    return this.kind.squares.map((squares) => Math.ceil(squares / this.stride));
  }

  get rows(): number {
    return this.kind.role === "cells" ? this.grid.reduce((a, b) => a * b) : this.ids.length;
  }

  idAt(row: number): number {
    if (this.kind.role !== "cells") return this.ids[row];
    const [across, down] = this.grid;
    const [width, height] = this.kind.squares;
    const [x, y, z] = [row % across, Math.floor(row / across) % down, Math.floor(row / across / down)];
    return 1 + this.stride * (x + width * (y + height * z));
  }

  /** -1 for an agent that is dead, nil or was not sent. */
  rowOf(id: number): number {
    if (this.kind.role === "cells") return this.cellRow(id - 1);
    const ids = this.ids;
    let [low, high] = [0, Math.min(id - ids[0], ids.length - 1)];
    if (ids[high] === id) return high;
    while (low <= high) {
      const middle = (low + high) >> 1;
      if (ids[middle] === id) return middle;
      if (ids[middle] < id) low = middle + 1;
      else high = middle - 1;
    }
    return -1;
  }

  private cellRow(index: number): number {
    if (index < 0 || index >= this.count) return -1;
    if (this.stride === 1) return index;
    const [across, down] = this.grid;
    const [width, height] = this.kind.squares;
    const [x, y, z] = [index % width, Math.floor(index / width) % height, Math.floor(index / width / height)].map(
      (square) => Math.floor(square / this.stride),
    );
    return x + across * (y + down * z);
  }
}

/** All that the page knows of one run. */
export class World {
  readonly tables: Table[];
  frame: Frame | null = null;

  constructor(readonly run: Run) {
    this.tables = run.kinds.map((kind) => new Table(kind));
  }

  apply(frame: Frame): void {
    this.frame = frame;
    frame.kinds.forEach((sent, kind) => Object.assign(this.tables[kind], sent));
    for (const { kind, field, numbers, strings } of frame.columns) {
      if (field < 0) this.tables[kind].ids = numbers;
      else this.tables[kind].columns[field] = { numbers, strings };
    }
  }

  /** Lets go of the columns that will no longer be sent, since they would fall out of step with the rest. */
  keepOnly(watches: Watch[]): void {
    this.tables.forEach(({ columns }, kind) => {
      const fields = watches.find((watch) => watch.kind === kind)?.fields ?? [];
      for (let field = 0; field < columns.length; field++) if (!fields.includes(field)) columns[field] = undefined;
    });
  }

  keyOf(agent: AgentRef): string {
    return `${this.run.kinds[agent.kind].name}/${agent.id}`;
  }

  agentAt(key: string): AgentRef | null {
    const [name, id] = key.split("/");
    const kind = this.run.kinds.findIndex((candidate) => candidate.name === name);
    return kind >= 0 && Number(id) > 0 ? { kind, id: Number(id) } : null;
  }
}

/** Tells whether any of some values differ from those of the last call. */
export class Changes {
  private last: unknown[] | null = null;

  in(...values: unknown[]): boolean {
    const last = this.last;
    this.last = values;
    return last === null || values.some((value, index) => value !== last[index]);
  }
}
