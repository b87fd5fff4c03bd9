import { Box2, Vector2, Vector3 } from "three";
import { command } from "./api";
import type { AgentRef } from "./model/world";
import { attempt, showNotice } from "./panels/notices";
import type { Json } from "./protocol";
import type { Picture } from "./scene/picture";

/** A pointer that moves fewer pixels than this has clicked. */
const CLICK_SLACK = 4;
/** The inbox holds 1,024 commands, and each agent's order is one. */
const MOST_SELECTED = 1000;
const ACCENT = "#3fd0c9";

/** Who is selected: chosen by click or box, ringed on the overlay, followed by the camera, ordered by right click. */
export class Selection {
  agents: AgentRef[] = [];
  following = false;
  private leader: AgentRef | null = null;
  private pressed: Vector2 | null = null;
  private box: Box2 | null = null;
  private marked = false;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly overlay: HTMLCanvasElement,
    private readonly picture: () => Picture | undefined,
    private readonly hooks: { changed(): void; redraw(): void },
  ) {
    const pixelOf = (event: MouseEvent): Vector2 => {
      const { left, top } = canvas.getBoundingClientRect();
      return new Vector2(event.clientX - left, event.clientY - top);
    };
    // Capturing at the parent comes before the camera's own listener, which must not also take a box's drag.
    canvas.parentElement?.addEventListener(
      "pointerdown",
      (event) => {
        if (event.target !== canvas) return;
        this.pressed = pixelOf(event);
        if (!event.shiftKey || event.button !== 0) return;
        event.stopPropagation();
        canvas.setPointerCapture(event.pointerId);
        this.box = new Box2().setFromPoints([this.pressed]);
      },
      true,
    );
    canvas.addEventListener("pointermove", (event) => this.drag(pixelOf(event), event));
    canvas.addEventListener("pointerup", (event) => this.release(pixelOf(event), event));
  }

  set(agents: AgentRef[]): void {
    if (agents.length > MOST_SELECTED) showNotice(`The first ${MOST_SELECTED.toLocaleString("en")} are selected.`);
    this.agents = agents.slice(0, MOST_SELECTED);
    const [first] = agents;
    const moves =
      first && this.picture()?.plan.layers.some(({ kind, form }) => kind === first.kind && form === "bodies");
    // A unit that takes orders is steered on a still map.
    this.setFollowing(agents.length === 1 && moves === true && !this.ordersOf(first));
  }

  setFollowing(following: boolean): void {
    this.following = following;
    this.hooks.changed();
    this.hooks.redraw();
  }

  setLeader(leader: AgentRef | null): void {
    this.leader = leader;
    this.hooks.redraw();
  }

  ordersOf(agent: AgentRef): Record<string, string> | undefined {
    const run = this.picture()?.world.run;
    return (run?.view.kinds?.[run.kinds[agent.kind].name] || undefined)?.orders;
  }

  /** Call it before each picture. */
  aim(picture: Picture): void {
    const place = this.following && this.agents.length > 0 ? picture.locate(this.agents[0]) : null;
    if (place) picture.lens.centreOn(place.point);
  }

  /** Call it after each picture. */
  mark(picture: Picture): void {
    const brush = this.overlay.getContext("2d");
    const marked = this.agents.length > 0 || this.box !== null;
    if (!brush || (!marked && !this.marked)) return;
    this.marked = marked;
    this.overlay.width = picture.lens.canvasSize.x * devicePixelRatio;
    this.overlay.height = picture.lens.canvasSize.y * devicePixelRatio;
    brush.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(brush, { strokeStyle: "white", lineWidth: 1.5, fillStyle: `${ACCENT}22` });
    const ring = (agent: AgentRef): Vector3 | null => {
      const place = picture.locate(agent);
      const seen = place && picture.lens.project(place.point.x, place.point.y, place.point.z, new Vector3());
      if (!seen || seen.z <= 0) return null;
      brush.beginPath();
      brush.arc(seen.x, seen.y, Math.max(place.size * seen.z * 0.6, 3) + 3, 0, 2 * Math.PI);
      brush.stroke();
      return seen;
    };
    const [first] = this.agents.map(ring);
    brush.strokeStyle = ACCENT;
    const leader = first && this.leader && ring(this.leader);
    brush.setLineDash([4, 4]);
    brush.beginPath();
    if (first && leader) {
      brush.moveTo(first.x, first.y);
      brush.lineTo(leader.x, leader.y);
    }
    if (this.box)
      brush.rect(this.box.min.x, this.box.min.y, this.box.max.x - this.box.min.x, this.box.max.y - this.box.min.y);
    brush.fill();
    brush.stroke();
  }

  private drag(pixel: Vector2, event: PointerEvent): void {
    if (!this.pressed) return;
    if (this.box) {
      this.box.setFromPoints([this.pressed, pixel]);
      this.hooks.redraw();
    } else if (pixel.distanceTo(this.pressed) > CLICK_SLACK) {
      this.pressed = null;
      const pans = !this.picture()?.plan.solid || event.buttons !== 1;
      if (pans && this.following) this.setFollowing(false);
    }
  }

  private release(pixel: Vector2, event: PointerEvent): void {
    const { pressed, box } = this;
    const picture = this.picture();
    this.pressed = this.box = null;
    if (!pressed || !picture) return;
    if (event.button === 2) return void this.order(picture, pixel, event.shiftKey);
    if (box && pixel.distanceTo(pressed) > CLICK_SLACK) {
      const within = picture.agentsWithin(box);
      const units = within.filter((agent) => this.ordersOf(agent));
      return this.set(units.length > 0 ? units : within);
    }
    const picked = picture.pick(pixel);
    const others = box ? this.agents.filter(({ kind, id }) => kind !== picked?.kind || id !== picked.id) : [];
    this.set(picked ? [picked, ...others] : others);
  }

  private async order(picture: Picture, pixel: Vector2, queued: boolean): Promise<void> {
    const { world, lens, places } = picture;
    const byKind = new Map<number, { order: string; arg: Json } | null>();
    const orderFor = (agent: AgentRef): { order: string; arg: Json } | null => {
      const orders = this.ordersOf(agent) ?? {};
      const target = picture.pick(pixel, (kind) => Object.hasOwn(orders, world.run.kinds[kind].name));
      if (target) return { order: orders[world.run.kinds[target.kind].name], arg: { agent: world.keyOf(target) } };
      if (!orders.point) return null;
      // In a solid space a pixel is a line, so take the point on it that is nearest the unit.
      const solid = world.run.kinds[agent.kind].fields[picture.plan.positions[agent.kind]]?.components === 3;
      const point = solid
        ? lens.rayThrough(pixel).closestPointToPoint(places.at(agent) ?? lens.controls.target, new Vector3())
        : lens.groundAt(pixel);
      point?.add(places.origin);
      return point && { order: orders.point, arg: solid ? { vec3: point.toArray() } : { vec2: [point.x, point.y] } };
    };
    const commands = this.agents.flatMap((agent) => {
      if (!byKind.has(agent.kind)) byKind.set(agent.kind, orderFor(agent));
      const order = byKind.get(agent.kind);
      const alive = world.tables[agent.kind].rowOf(agent.id) >= 0;
      return order && alive ? [{ ...order, to: world.keyOf(agent), replace: !queued }] : [];
    });
    if (commands.length === 0 || !(await attempt(Promise.all(commands.map(command))))) return;
    showNotice(`Ordered ${commands.length === 1 ? commands[0].to : `${commands.length} units`}: ${commands[0].order}`);
  }
}
