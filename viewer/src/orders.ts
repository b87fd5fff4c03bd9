import { type Vector2, Vector3 } from "three";
import { command, recentOrders, valueOf } from "./api";
import { fieldIndex } from "./model/plan";
import type { AgentRef, World } from "./model/world";
import { attempt, showNotice } from "./panels/notices";
import type { Json } from "./protocol";
import type { Picture } from "./scene/picture";

const ASK_EVERY_MS = 400;

interface Order {
  order: string;
  arg: Json;
  point?: Vector3;
}

export function ordersOf(world: World, agent: AgentRef): Record<string, string> | undefined {
  const { view, kinds } = world.run;
  return (view.kinds?.[kinds[agent.kind].name] || undefined)?.orders;
}

/** What it means for this agent to be sent to a pixel. */
function orderAt(picture: Picture, agent: AgentRef, pixel: Vector2): Order | null {
  const { world, lens, places } = picture;
  const orders = ordersOf(world, agent) ?? {};
  const target = picture.pick(pixel, (kind) => Object.hasOwn(orders, world.run.kinds[kind].name));
  if (target) return { order: orders[world.run.kinds[target.kind].name], arg: { agent: world.keyOf(target) } };
  if (!orders.point) return null;
  // In a solid space a pixel is a line, so take the point on it that is nearest the unit.
  const solid = world.run.kinds[agent.kind].fields[picture.plan.positions[agent.kind]]?.components === 3;
  const point = solid
    ? lens.rayThrough(pixel).closestPointToPoint(places.at(agent) ?? lens.controls.target, new Vector3())
    : lens.groundAt(pixel);
  point?.add(places.origin);
  return point && { order: orders.point, arg: solid ? { vec3: point.toArray() } : { vec2: [point.x, point.y] }, point };
}

/** Why an agent may never get to a point of its map, or "". */
async function obstacleAt({ run }: World, agent: AgentRef, point: Vector3): Promise<string> {
  const { space } = run.kinds[agent.kind];
  const map = run.kinds.find(
    (kind) => kind.role === "cells" && kind.space === space && fieldIndex(kind, "blocked") >= 0,
  );
  if (!map || run.spaces[space].dimensions !== 2) return "";
  const [x, y] = [point.x, point.y].map((value, axis) =>
    Math.floor((value - run.spaces[space].origin[axis]) / map.side),
  );
  const [across, down] = map.squares;
  if (x < 0 || y < 0 || x >= across || y >= down) return "That place is off the map.";
  const isBlocked = await valueOf(`${map.name}/${1 + x + across * y}/blocked`).catch(() => false);
  return isBlocked === true ? "That square is blocked." : "";
}

const inWords = (keys: string[]): string => (keys.length === 1 ? keys[0] : `${keys.length} units`);

/** Gives the user's orders, and tells of those that fail. */
export class Orders {
  /** Those that have yet to be told of, as the tick of their turn and the agent's key. */
  private readonly awaited = new Set<string>();
  private lastTurn = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly tick: () => number) {}

  async give(picture: Picture, agents: AgentRef[], pixel: Vector2, queued: boolean): Promise<void> {
    const { world } = picture;
    const byKind = new Map<number, Order | null>();
    const given = agents.flatMap((agent) => {
      if (!byKind.has(agent.kind)) byKind.set(agent.kind, orderAt(picture, agent, pixel));
      const order = byKind.get(agent.kind);
      const alive = world.tables[agent.kind].rowOf(agent.id) >= 0;
      return order && alive ? [{ ...order, agent, to: world.keyOf(agent) }] : [];
    });
    const sent = given.map(async ({ order, arg, to }) => {
      this.lastTurn = await command({ order, arg, to, replace: !queued });
      this.awaited.add(`${this.lastTurn} ${to}`);
    });
    if (given.length === 0 || !(await attempt(Promise.all(sent)))) return;

    const [{ order, agent, point }] = given;
    const obstacle = point ? await obstacleAt(world, agent, point) : "";
    showNotice(`Ordered ${inWords(given.map(({ to }) => to))}: ${order}. ${obstacle}`.trim());
    this.follow();
  }

  /** Call it when the run has moved. */
  follow(): void {
    if (this.awaited.size > 0) this.timer ??= setTimeout(() => void this.ask(), ASK_EVERY_MS);
  }

  private async ask(): Promise<void> {
    const haveAllBegun = this.tick() >= this.lastTurn;
    const { lastTurn } = this;
    this.timer = undefined;
    const report = await recentOrders().catch(() => null);
    const failures = Array.isArray(report?.failed) ? report.failed : [];
    const news = failures.filter(({ tick, to }) => this.awaited.delete(`${tick} ${to}`));
    if (news.length > 0) showNotice(`The order '${news[0].order}' failed for ${inWords(news.map(({ to }) => to))}.`);
    if (report?.open === 0 && haveAllBegun && lastTurn === this.lastTurn) this.awaited.clear();
  }
}
