import { Box2, Vector2 } from "three";
import type { AgentRef, World } from "./model/world";
import { Orders, ordersOf } from "./orders";
import { showNotice } from "./panels/notices";
import { drawMarks, type Ties } from "./scene/marks";
import type { Picture } from "./scene/picture";

/** A pointer that moves fewer pixels than this has clicked. */
const CLICK_SLACK = 4;
/** The inbox holds 1,024 commands, and each agent's order is one. */
const MOST_SELECTED = 1000;

const isSame = (one: AgentRef, other: AgentRef | null): boolean => one.kind === other?.kind && one.id === other.id;

/** Who is selected: chosen by click, box or key, ringed on the overlay, followed by the camera, and given orders. */
export class Selection {
  agents: AgentRef[] = [];
  following = false;
  readonly orders = new Orders(() => this.picture()?.world.frame?.tick ?? 0);
  private ties: Ties = { leader: null, goals: [] };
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

  /** Keeps those whose kinds another form of the model has too. */
  carryOver(from: World, to: World): void {
    const kept = this.agents.flatMap((agent) => to.agentAt(from.keyOf(agent)) ?? []);
    this.ties = { leader: null, goals: [] };
    if (kept.length < this.agents.length) this.set(kept);
    else this.agents = kept;
  }

  setFollowing(following: boolean): void {
    this.following = following;
    this.hooks.changed();
    this.hooks.redraw();
  }

  setTies(ties: Ties): void {
    if (JSON.stringify(ties) === JSON.stringify(this.ties)) return;
    this.ties = ties;
    this.hooks.redraw();
  }

  ordersOf(agent: AgentRef): Record<string, string> | undefined {
    const world = this.picture()?.world;
    return world && ordersOf(world, agent);
  }

  /** Takes whoever is at a pixel. On a cell that is whoever lives there, and the next time the cell itself. */
  pick(pixel: Vector2, adding: boolean, reach?: number): void {
    const picture = this.picture();
    if (!picture) return;
    const hit = picture.pick(pixel, undefined, reach);
    const here = hit ? [...picture.residentsOf(hit), hit] : [];
    const picked = here[(here.findIndex((agent) => isSame(agent, this.agents[0])) + 1) % here.length] ?? null;
    const others = adding ? this.agents.filter((agent) => !isSame(agent, picked)) : [];
    this.set(picked ? [picked, ...others] : others);
  }

  /** Takes all within a box, or only the units among them if there are any. */
  pickWithin(box: Box2): void {
    const within = this.picture()?.agentsWithin(box) ?? [];
    const units = within.filter((agent) => this.ordersOf(agent));
    this.set(units.length > 0 ? units : within);
  }

  /** Takes the next agent that is drawn, or the one before, and brings it to the middle. */
  pickNext(by: 1 | -1): void {
    const picture = this.picture();
    const next = picture?.agentAfter(this.agents[0] ?? null, by);
    const place = next && picture?.locate(next);
    if (!next || !place) return;
    picture?.lens.centreOn(place.point);
    this.set([next]);
  }

  order(pixel: Vector2, queued: boolean): void {
    const picture = this.picture();
    if (picture) void this.orders.give(picture, this.agents, pixel, queued);
  }

  /** Call it before each picture. */
  aim(picture: Picture): void {
    const place = this.following && this.agents.length > 0 ? picture.locate(this.agents[0]) : null;
    if (place) picture.lens.centreOn(place.point);
  }

  /** Call it after each picture. */
  mark(picture: Picture): void {
    const marked = this.agents.length > 0 || this.box !== null;
    if (marked || this.marked)
      drawMarks(this.overlay, picture, { agents: this.agents, ties: this.ties, box: this.box });
    this.marked = marked;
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
    this.pressed = this.box = null;
    if (!pressed) return;
    if (event.button === 2) this.order(pixel, event.shiftKey);
    else if (box && pixel.distanceTo(pressed) > CLICK_SLACK) this.pickWithin(box);
    else this.pick(pixel, box !== null);
  }
}
