import { type Mind, mindOf, Refusal, valueOf } from "../api";
import type { World } from "../model/world";
import type { Json } from "../protocol";
import type { Selection } from "../selection";
import { box, element, fillPanel, setText, text } from "./dom";
import { Editor, plain } from "./editor";

const PRIORITIES: Record<number, string> = { 10: "group", 20: "player", 30: "fate" };
const HINT = "Click an agent to follow it. Shift-drag selects many.";

const isRecord = (value: Json): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Reads and edits the selected agent, or any key that is typed in. */
export class Inspector {
  private readonly search = element("input", { id: "key", type: "text", ariaLabel: "Key", spellcheck: false });
  private readonly follow = element("button", { id: "follow", title: "Keep it in the middle" }, "Follow");
  private readonly message = box("small");
  private readonly fields = box("rows");
  private readonly mind = element("div", { id: "mind", className: "rows" });
  private editors = new Map<string, Editor>();
  private key = "";
  private shownMind = "";
  private stale = false;
  private asking = false;
  private writable = true;

  constructor(
    private readonly selection: Selection,
    private readonly world: () => World | undefined,
  ) {
    this.search.onchange = () => this.open(this.search.value.trim());
    this.follow.onclick = () => selection.setFollowing(!selection.following);
    fillPanel("inspector", [box("row", this.search, this.follow), this.message, this.fields, this.mind]);
    this.showSelection();
  }

  /** Call it when the selection or the run has changed. */
  showSelection(): void {
    const world = this.world();
    const { agents, following } = this.selection;
    const example = world?.run.kinds.find((kind) => kind.role === "agents")?.name;
    this.search.placeholder = example ? `key, such as ${example}/1` : "key";
    this.follow.hidden = agents.length === 0;
    this.follow.ariaPressed = String(following);
    this.showKey(world && agents.length > 0 ? world.keyOf(agents[0]) : "");
  }

  /** Call it when the world has changed. At most one question is on its way at a time. */
  async refresh(writable = this.writable): Promise<void> {
    this.writable = writable;
    this.stale = true;
    if (this.asking) return;
    this.asking = true;
    while (this.stale && this.key) {
      this.stale = false;
      await this.ask(this.key);
    }
    this.asking = false;
  }

  private open(key: string): void {
    const agent = key.split("/").length === 2 ? this.world()?.agentAt(key) : null;
    this.selection.set(agent ? [agent] : []);
    if (!agent) this.showKey(key);
  }

  private showKey(key: string): void {
    this.key = this.search.value = key;
    this.editors.clear();
    this.fields.replaceChildren();
    this.fields.hidden = true;
    this.showMind(null);
    this.say(key ? "" : HINT);
    void this.refresh();
  }

  private say(words: string): void {
    setText(this.message, words);
    this.message.hidden = words === "";
  }

  private async ask(key: string): Promise<void> {
    const tick = this.world()?.frame?.tick ?? 0;
    const { agents } = this.selection;
    try {
      const [value, mind] = await Promise.all([valueOf(key), agents.length > 0 ? mindOf(key).catch(() => null) : null]);
      if (key !== this.key) return;
      this.showValues(key, plain(value), tick, mind ? ["id", "doing", "queued"] : ["id"]);
      this.showMind(mind);
      const ordered = agents.some((agent) => this.selection.ordersOf(agent)) && this.writable;
      this.say(
        [
          agents.length > 1 ? `${agents.length.toLocaleString("en")} selected.` : "",
          ordered ? "Right-click to give an order." : "",
        ]
          .join(" ")
          .trim(),
      );
    } catch (error) {
      if (key !== this.key || !(error instanceof Refusal)) return;
      this.say(error.message);
      this.fields.hidden = true;
      this.showMind(null);
    }
  }

  private showValues(key: string, value: Json, tick: number, shownElsewhere: string[]): void {
    const kind = this.world()?.run.kinds.find(({ name }) => name === key.split("/")[0]);
    const given = isRecord(value)
      ? Object.entries(value).map(([name, held]) => ({ name, key: `${key}/${name}`, held }))
      : [{ name: key.slice(key.lastIndexOf("/") + 1), key, held: value }];
    this.fields.hidden = false;
    for (const { name, key: whole, held } of given) {
      if (shownElsewhere.includes(name) && isRecord(value)) continue;
      let editor = this.editors.get(whole);
      if (!editor) {
        const field = kind?.fields.find((candidate) => candidate.name === name);
        editor = new Editor(
          name,
          whole,
          field,
          this.writable && (field !== undefined || key.startsWith("params")),
          (to) => this.open(to),
        );
        this.editors.set(whole, editor);
        this.fields.append(editor.root);
      }
      editor.show(held, tick);
    }
  }

  private showMind(mind: Mind | null): void {
    const json = JSON.stringify(mind);
    if (json === this.shownMind) return;
    this.shownMind = json;
    this.mind.hidden = mind === null;
    const leader = plain(mind?.leader);
    this.selection.setLeader(typeof leader === "string" ? (this.world()?.agentAt(leader) ?? null) : null);
    if (!mind) return;
    const row = (name: string, value: Node | string): Node => box("row", text("name quiet", name), value);
    const queue = Array.isArray(mind.queue) ? mind.queue : [];
    const waiting = mind.waiting_at && `${mind.waiting_at.file.split("/").at(-1)}:${mind.waiting_at.line}`;
    this.mind.replaceChildren(
      element("h2", {}, "Mind"),
      row(
        "leader",
        typeof leader === "string"
          ? element("button", { className: "link", onclick: () => this.open(leader) }, leader)
          : "none",
      ),
      row("doing", mind.doing ?? "idle"),
      row("waiting at", waiting ?? "–"),
      row("queue", queue.length > 0 ? "" : "empty"),
      ...queue.map(({ name, priority }, index) =>
        box("row", text("name", `${index + 1}. ${name}`), text("tag", PRIORITIES[priority] ?? String(priority))),
      ),
    );
  }
}
