import { type Control, control } from "../api";
import { type Future, RECORDED_FUTURE, type State } from "../protocol";
import { bindBox, box, byId, element, setText, text } from "./dom";
import { attempt, send, showNotice } from "./notices";

const STEPS: Record<string, Control> = {
  ArrowLeft: { action: "back" },
  ArrowDown: { action: "back" },
  ArrowRight: { action: "step" },
  ArrowUp: { action: "step" },
};

const counted = (tick: number): string => tick.toLocaleString("en");

/** A recording is listed as one more. */
function futuresOf({ futures, recording }: State): Future[] {
  if (!recording) return futures;
  const [first, last] = recording;
  return [{ number: RECORDED_FUTURE, cause: "the recording", fork: first, first, last, edits: [] }, ...futures];
}

/** The slider that winds a run back, and a lane for each of its futures. */
export class Timeline {
  private readonly slider = byId<HTMLInputElement>("time");
  private readonly liveFrom = byId<HTMLInputElement>("live-from");
  private state?: State;
  private futures: Future[] = [];
  private bars = new Map<number, HTMLElement>();
  private lanesShown = "";
  private tick = 0;
  private span = [0, 0];
  private dragging = false;
  private wanted: number | null = null;
  private sending = false;
  private chosenTick: number | null = null;

  /** `highlight` is given the future that the user points at. */
  constructor(private readonly highlight: (future: number | null) => void) {
    const { slider, liveFrom } = this;
    slider.onpointerdown = () => (this.dragging = true);
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => this.release());
    slider.oninput = () => this.seek(slider.valueAsNumber);
    // A recording has frames only now and then, so a key moves to the next of those.
    slider.onkeydown = (event) => {
      if (!Object.hasOwn(STEPS, event.key)) return;
      event.preventDefault();
      send(STEPS[event.key]);
    };
    bindBox(liveFrom, { commit: () => this.chooseTick(), show: () => this.place(), enter: () => this.goLive() });
    byId("go-live").onclick = () => this.goLive();
  }

  /** Whether the run can be wound to another tick. */
  get canSeek(): boolean {
    return this.state?.mode !== "hosted" && (this.present?.first ?? null) !== null;
  }

  showState(state: State): void {
    this.state = state;
    this.futures = futuresOf(state);
    byId("timeline").hidden = state.mode === "hosted";
    const lanes = JSON.stringify([
      this.present?.number,
      this.futures.map(({ number, cause, first }) => [number, cause, first]),
    ]);
    if (lanes !== this.lanesShown) this.makeLanes();
    this.lanesShown = lanes;
    this.place();
  }

  showTick(tick: number): void {
    if (tick !== this.tick) this.chosenTick = null;
    this.tick = tick;
    this.place();
  }

  /** One request at a time, so that the last tick of a drag is the last to arrive. */
  async seek(tick: number): Promise<void> {
    if (!this.canSeek) return;
    this.wanted = tick;
    if (this.sending) return;
    this.sending = true;
    while (this.wanted !== null) {
      const value = Math.max(Math.round(this.wanted), 0);
      this.wanted = null;
      await attempt(control({ action: "seek", value }));
    }
    this.sending = false;
  }

  /** Goes to the next future or the one before, at the same tick. */
  cycle(by: 1 | -1): void {
    const open = this.futures.filter(({ first }) => first !== null);
    const at = open.findIndex((future) => future === this.present);
    if (open.length > 1) this.choose(open[(at + by + open.length) % open.length], this.tick);
  }

  private get present(): Future | undefined {
    const { state } = this;
    const found = this.futures.find(({ number }) => number === state?.future);
    return found?.number === RECORDED_FUTURE && state?.mode !== "recording" ? undefined : found;
  }

  private release(): void {
    this.dragging = false;
    this.place();
  }

  private choose({ number }: Future, tick: number): void {
    send({ action: "choose", future: number, value: Math.max(Math.round(tick), 0) });
  }

  private chooseTick(): void {
    const words = this.liveFrom.value.trim().replaceAll(",", "");
    this.chosenTick = /^\d+$/.test(words) ? Number(words) : NaN;
  }

  private goLive(): void {
    const value = this.chosenTick ?? this.tick;
    if (Number.isNaN(value)) showNotice(`A tick is a whole number, such as ${this.tick}.`);
    else send({ action: "go_live", value });
  }

  private makeLanes(): void {
    const lanes = byId("lanes");
    const focused = lanes.contains(document.activeElement) ? document.activeElement?.id : undefined;
    this.bars.clear();
    this.highlight(null);
    // If going on live has failed, the recording is the only one, and is still the way back.
    const hasChoice = this.futures.length > 1 || (this.futures.length === 1 && !this.present);
    lanes.replaceChildren(...(hasChoice ? this.futures.map((future) => this.laneOf(future)) : []));
    if (focused) byId(focused)?.focus();
  }

  private laneOf(future: Future): HTMLElement {
    const { number, cause, first } = future;
    const isRecording = number === RECORDED_FUTURE;
    const name = element(
      "button",
      {
        id: `future-${number}`,
        className: "name",
        title: first === null ? `${cause}: only its plots are kept` : `${cause}: show it at this tick`,
        disabled: first === null,
        ariaPressed: String(future === this.present),
        onclick: () => this.choose(future, this.tick),
      },
      text("number", isRecording ? "R" : String(number)),
      text("", cause),
    );
    const bar = box("stretch");
    const track = box("track", bar);
    track.onclick = ({ clientX }) => {
      const { left, width } = track.getBoundingClientRect();
      const [low, high] = this.span;
      if (first !== null) this.choose(future, low + ((high - low) * (clientX - left)) / width);
    };
    const drop = element("button", { className: "drop", title: "Drop it", ariaLabel: `Drop future ${number}` }, "×");
    drop.onclick = () => send({ action: "drop", future: number });
    this.bars.set(number, bar);

    const lane = box("lane", name, track, isRecording ? text("") : drop);
    lane.classList.toggle("present", future === this.present);
    for (const event of ["pointerenter", "focusin"]) lane.addEventListener(event, () => this.highlight(number));
    for (const event of ["pointerleave", "focusout"]) lane.addEventListener(event, () => this.highlight(null));
    return lane;
  }

  /** The state is not sent for each tick, so the present may have gone further than it says. */
  private lastOf(future: Future): number {
    return future === this.present ? Math.max(future.last, this.tick) : future.last;
  }

  private place(): void {
    const { slider, present, futures, state } = this;
    if (!this.dragging) {
      const firsts = futures.map(({ first, fork }) => Math.min(first ?? fork, fork));
      this.span = [Math.min(...firsts, this.tick), Math.max(...futures.map((each) => this.lastOf(each)), this.tick)];
      [slider.min, slider.max] = this.span.map(String);
      slider.valueAsNumber = state?.seeking?.[1] ?? this.tick;
    }
    const [low, high] = this.span;
    const share = (tick: number): string => `${(100 * (tick - low)) / (high - low || 1)}%`;
    const stretch = (node: HTMLElement, from: number, to: number): void => {
      node.style.setProperty("--from", share(from));
      node.style.setProperty("--to", share(to));
    };
    slider.disabled = !this.canSeek;
    slider.style.setProperty("--filled", share(state?.seeking?.[0] ?? this.tick));
    if (present) stretch(slider, present.first ?? this.tick, this.lastOf(present));
    for (const future of futures) {
      const bar = this.bars.get(future.number);
      if (bar) stretch(bar, future.fork, this.lastOf(future));
    }
    const edits = (present?.edits ?? []).map((tick) => {
      const mark = element("span", { className: "edit", title: `Edited at tick ${counted(tick)}` });
      mark.style.left = share(tick);
      return mark;
    });
    byId("edits").replaceChildren(...edits);
    setText(byId("last"), counted(high));
    setText(byId("whereabouts"), this.whereabouts());
    if (document.activeElement !== this.liveFrom) this.liveFrom.value = String(this.chosenTick || this.tick);
  }

  private whereabouts(): string {
    const { present, state } = this;
    if (state?.seeking) return `Replaying: ${counted(state.seeking[0])} of ${counted(state.seeking[1])}`;
    if (!present) return "";
    if (!this.canSeek) return "No ticks are kept";
    return this.tick < present.last ? "The past: a change branches" : "Drag back to rewind";
  }
}
