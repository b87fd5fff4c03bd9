import { type Fate, fateOf, type Mind, mindOf, Refusal, valueOf } from "../api";
import type { World } from "../model/world";
import type { Json, State } from "../protocol";
import type { Selection } from "../selection";
import { bindBox, box, element, fillPanel, setText } from "./dom";
import { Editor, plain } from "./editor";
import { MindPanel } from "./mind";

const HINT = "Click an agent to follow it. Shift-drag selects many.";

const isRecord = (value: Json): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const counted = (number: number): string => number.toLocaleString("en");

export interface Surroundings {
  world(): World | undefined;
  state(): State | undefined;
  canSeek(): boolean;
  seek(tick: number): void;
}

/** Reads and edits the selected agent, or any key that is typed in. */
export class Inspector {
  private readonly search = element("input", { id: "key", type: "text", ariaLabel: "Key", spellcheck: false });
  private readonly follow = element("button", { id: "follow", title: "Keep it in the middle" }, "Follow");
  private readonly message = box("small");
  private readonly rewind = element("button", { className: "link", hidden: true });
  private readonly fields = box("rows");
  private readonly mind = new MindPanel((key) => this.open(key));
  private editors = new Map<string, Editor>();
  private key = "";
  /** The last tick at which the key had a value. */
  private seenAt: number | null = null;
  private stale = false;
  private asking = false;

  constructor(
    private readonly selection: Selection,
    private readonly around: Surroundings,
  ) {
    const { search } = this;
    bindBox(search, { commit: () => this.open(search.value.trim()), show: () => (search.value = this.key) });
    this.follow.onclick = () => selection.setFollowing(!selection.following);
    fillPanel("inspector", [box("row", search, this.follow), this.message, this.rewind, this.mind.root, this.fields]);
    this.showKey("");
    this.showSelection();
  }

  /** Call it when the model has changed. Its fields may be others now. */
  begin(): void {
    const example = this.around.world()?.run.kinds.find((kind) => kind.role === "agents")?.name;
    this.search.placeholder = example ? `key, such as ${example}/1` : "key";
    this.showKey(this.key);
  }

  /** Call it when the selection has changed. */
  showSelection(): void {
    const world = this.around.world();
    const { agents, following } = this.selection;
    this.follow.hidden = agents.length === 0;
    this.follow.ariaPressed = String(following);
    const key = world && agents.length > 0 ? world.keyOf(agents[0]) : "";
    if (key === this.key) void this.refresh();
    else this.showKey(key);
  }

  /** Call it when the world has changed. At most one question is on its way at a time. */
  async refresh(): Promise<void> {
    this.stale = true;
    if (this.asking) return;
    this.asking = true;
    while (this.stale && this.key) {
      this.stale = false;
      await this.ask(this.key);
    }
    this.asking = false;
  }

  open(key: string): void {
    const agent = key.split("/").length === 2 ? this.around.world()?.agentAt(key) : null;
    this.selection.set(agent ? [agent] : []);
    if (!agent) this.showKey(key);
  }

  private showKey(key: string): void {
    this.key = this.search.value = key;
    this.seenAt = null;
    this.editors.clear();
    this.fields.replaceChildren();
    this.fields.hidden = this.rewind.hidden = true;
    this.showMind(null);
    this.say(key ? "" : HINT);
    void this.refresh();
  }

  private say(words: string): void {
    setText(this.message, words);
    this.message.hidden = words === "";
  }

  private get tick(): number {
    return this.around.world()?.frame?.tick ?? 0;
  }

  private get isWritable(): boolean {
    const state = this.around.state();
    return state?.mode !== "recording" && state?.phase !== "ended" && (state?.phase !== "failed" || state.isSetAside);
  }

  private async ask(key: string): Promise<void> {
    const { tick } = this;
    const isAgent = this.selection.agents.length > 0;
    const [value, mind, fate] = await Promise.all([
      valueOf(key).catch((error: Error) => error),
      isAgent ? mindOf(key).catch(() => null) : null,
      isAgent ? fateOf(key).catch(() => null) : null,
    ]);
    if (key !== this.key) return;
    if (value instanceof Refusal) this.showAbsence(value.message, isAgent, fate);
    if (value instanceof Error) return;

    this.seenAt = tick;
    this.rewind.hidden = true;
    this.showValues(plain(value), mind ? ["id", "doing", "queued"] : ["id"], true);
    this.showMind(mind);
    this.mind.showProgress(key, mind, isRecord(value) ? value.pos : undefined, tick);
    const { agents } = this.selection;
    const takesOrders = agents.some((agent) => this.selection.ordersOf(agent)) && this.isWritable;
    const count = agents.length > 1 ? `${counted(agents.length)} selected. ` : "";
    this.say(`${count}${takesOrders ? "Right-click to give an order." : ""}`.trim());
  }

  /** An agent that has gone keeps its last values on show. */
  private showAbsence(reason: string, isAgent: boolean, fate: Fate | null): void {
    this.showMind(null);
    if (this.selection.following) this.selection.setFollowing(false);
    const alive = fate?.alive ?? this.seenAt;
    this.fields.hidden = !isAgent || alive === null;
    if (alive === null || !isAgent) return this.say(reason);

    if (fate) this.showValues(plain(fate.values), ["id"], false);
    for (const editor of this.editors.values()) editor.lock();
    this.fields.classList.add("gone");
    const last = `These are its values at tick ${counted(alive)}.`;
    if (!fate) this.say(`${this.key} is not alive at tick ${counted(this.tick)}. ${last}`);
    else if (fate.dead === alive + 1) this.say(`${this.key} died in tick ${counted(fate.dead)}. ${last}`);
    else this.say(`${this.key} died by tick ${counted(fate.dead)}. ${last}`);
    this.rewind.hidden = !this.around.canSeek();
    this.rewind.onclick = () => this.around.seek(alive);
    setText(this.rewind, `Go to tick ${counted(alive)}`);
  }

  private showValues(value: Json, shownElsewhere: string[], isAlive: boolean): void {
    const { key } = this;
    const kind = this.around.world()?.run.kinds.find(({ name }) => name === key.split("/")[0]);
    const given = isRecord(value)
      ? Object.entries(value).map(([name, held]) => ({ name, key: `${key}/${name}`, held }))
      : [{ name: key.slice(key.lastIndexOf("/") + 1), key, held: value }];
    this.fields.hidden = false;
    this.fields.classList.remove("gone");
    for (const { name, key: whole, held } of given) {
      if (shownElsewhere.includes(name) && isRecord(value)) continue;
      const field = kind?.fields.find((candidate) => candidate.name === name);
      let editor = this.editors.get(whole);
      if (!editor) {
        editor = new Editor(
          name,
          whole,
          field,
          (to) => this.open(to),
          () => void this.refresh(),
        );
        this.editors.set(whole, editor);
        this.fields.append(editor.root);
      }
      const pending = this.around.state()?.pending[whole];
      const isPending = pending?.tick === this.tick + 1;
      const isWritable = isAlive && this.isWritable && (field !== undefined || key.startsWith("params"));
      editor.show(isPending ? pending.value : held, isPending, isWritable);
    }
  }

  private showMind(mind: Mind | null): void {
    this.mind.show(mind);
    const leader = plain(mind?.leader);
    const queue = Array.isArray(mind?.queue) ? mind.queue : [];
    this.selection.setTies({
      leader: typeof leader === "string" ? (this.around.world()?.agentAt(leader) ?? null) : null,
      goals: [mind?.goal, ...queue.map(({ goal }) => goal)].map(plain),
    });
  }
}
