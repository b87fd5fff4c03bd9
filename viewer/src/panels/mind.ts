import type { Mind } from "../api";
import type { Json } from "../protocol";
import { box, element, setText, text } from "./dom";
import { plain, written } from "./editor";

const PRIORITIES: Record<number, string> = { 10: "group", 20: "player", 30: "fate" };
const MOST_LISTED = 12;
/** A unit that has come no nearer to its goal for so many ticks is said to be stuck. */
const TICKS_TO_STALL = 120;

function orderInWords(name: string, goal: Json | undefined): string {
  const value = plain(goal);
  return value === null ? name : `${name} ${Array.isArray(value) ? "to " : ""}${written(value, 3, 1)}`;
}

/** What the inspected agent is doing, and what it has yet to do. */
export class MindPanel {
  readonly root = element("div", { id: "mind", className: "rows", hidden: true });
  private readonly stall = element("div", { className: "small warning", hidden: true });
  private shown = "";
  private approach = { goal: "", distance: Infinity, tick: 0 };

  constructor(private readonly open: (key: string) => void) {}

  show(mind: Mind | null): void {
    const json = JSON.stringify(mind);
    if (json === this.shown) return;
    this.shown = json;
    this.root.hidden = mind === null;
    if (!mind) return;
    const row = (name: string, value: Node | string): Node => box("row", text("name quiet", name), value);
    const leader = plain(mind.leader);
    const queue = Array.isArray(mind.queue) ? mind.queue : [];
    const waiting = mind.waiting_at && `${mind.waiting_at.file.split("/").at(-1)}:${mind.waiting_at.line}`;
    const link = (key: string): Node => element("button", { className: "link", onclick: () => this.open(key) }, key);
    const queued = queue.slice(0, MOST_LISTED).map(({ name, priority, goal }, index) => {
      const label = text("name", `${index + 1}. ${orderInWords(name, goal)}`);
      return box("row", label, text("tag", PRIORITIES[priority] ?? String(priority)));
    });
    this.root.replaceChildren(
      row("doing", mind.doing ? orderInWords(mind.doing, mind.goal) : "idle"),
      this.stall,
      row("queue", queue.length === 0 ? "empty" : queue.length > MOST_LISTED ? `${queue.length} in all` : ""),
      ...queued,
      row("waiting at", waiting ?? "–"),
      ...(mind.waiting_for ? [row("waiting for", mind.waiting_for)] : []),
      row("leader", typeof leader === "string" ? link(leader) : "none"),
    );
  }

  /** Says so if an agent at this position is not getting anywhere. */
  showProgress(key: string, mind: Mind | null, position: Json | undefined, tick: number): void {
    const goal = mind?.goal;
    this.stall.hidden = true;
    if (!Array.isArray(goal) || !Array.isArray(position)) return;
    const distance = Math.hypot(...goal.map((part, axis) => Number(part) - Number(position[axis] ?? 0)));
    const name = JSON.stringify([key, goal]);
    const { approach } = this;
    if (name !== approach.goal || distance < approach.distance || tick < approach.tick)
      this.approach = { goal: name, distance, tick };
    this.stall.hidden = tick - this.approach.tick < TICKS_TO_STALL;
    setText(this.stall, `It has come no nearer since tick ${this.approach.tick.toLocaleString("en")}.`);
  }
}
