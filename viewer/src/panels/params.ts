import { command } from "../api";
import type { Frame, Param, ParamValue, State } from "../protocol";
import { bindBox, box, choice, element, fillPanel, setSlider, text } from "./dom";
import { attempt, showNotice } from "./notices";

/** A slider that restarts the run waits this long for the next press of a key. */
const RESTART_DELAY_MS = 350;
/** How long a value that has been sent is shown, if the run does not come to have it. */
const SETTLE_MS = 1500;

/** A slider's span: what the model gave, or else up to a round number a few times the default. */
function sliderFor(param: Param, usual: number, initial: number): HTMLInputElement {
  const reach = 2 * Math.max(Math.abs(usual), Math.abs(initial)) || 1;
  const magnitude = 10 ** Math.floor(Math.log10(reach));
  const round = Math.ceil(reach / magnitude) * magnitude;
  let min = param.min ?? (Math.min(usual, initial) < 0 ? -round : 0);
  const max = param.max ?? Math.max(round, min + round / 2);
  // A count must stay whole, and only its ends and its default hint that it is one.
  const looksWhole = [usual, min, max].every(Number.isInteger) && (usual > 1 || max - min >= (param.fixed ? 2 : 10));
  const step = param.step ?? Math.max(10 ** Math.floor(Math.log10((max - min) / 100)), looksWhole ? 1 : 0);
  // What a run starts from is mostly a size or a count, and few models run with next to none.
  const least = Math.min(usual, initial);
  if (param.min === null && param.fixed && least > 0) min = step * Math.max(Math.floor(least / 10 / step), 1);
  const span = { min: String(Number(min.toPrecision(12))), max: String(max), step: String(step) };
  return element("input", { type: "range", ...span, ariaLabel: param.name });
}

/** A setting as the server has it, which is text. */
function fromText(words: string, like: ParamValue): ParamValue {
  if (typeof like === "string") return words;
  return typeof like === "number" ? Number(words) : words === "true";
}

type Restart = (changes: Record<string, ParamValue>) => void;

/** The control for one param. */
class Knob {
  readonly root: HTMLElement;
  state?: State;
  private readonly input: HTMLInputElement | HTMLSelectElement;
  private readonly slider?: HTMLInputElement;
  private readonly reset: HTMLButtonElement;
  private readonly isBeingTyped: () => boolean = () => false;
  /** The run's value, or the one that it is about to have. */
  private known: ParamValue;
  private isPending = false;
  /** The user's, until the server tells of it. */
  private chosen: ParamValue | null = null;
  private sending = false;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly param: Param,
    private readonly restart: Restart,
  ) {
    const { initial, choices } = param;
    this.known = initial;
    if (choices.length > 0) this.input = choice(choices.map(String));
    else if (typeof initial === "boolean") this.input = element("input", { type: "checkbox" });
    else this.input = element("input", { type: "text", className: typeof initial === "string" ? "words" : "" });
    this.input.ariaLabel = param.name;
    if (this.input instanceof HTMLInputElement && this.input.type === "text")
      this.isBeingTyped = bindBox(this.input, { commit: () => this.typed(), show: () => this.show() });
    else this.input.onchange = () => this.typed();

    const title = `Reset ${param.name} to ${param.default}`;
    this.reset = element("button", { className: "link reset", title, ariaLabel: title }, "↺");
    this.reset.onclick = () => this.choose(param.default);
    const name = element("span", { className: "name", title: param.name }, param.name);
    if (param.fixed)
      name.append(element("span", { className: "tag live", title: "Changing it restarts the run" }, "restarts"));
    this.root = box("param", box("row", name, this.reset, this.input));
    if (typeof initial === "number" && choices.length === 0) {
      const slider = (this.slider = sliderFor(param, Number(param.default), initial));
      slider.oninput = () => this.choose(slider.valueAsNumber, !this.needsRestart);
      slider.onchange = () => {
        const value = slider.valueAsNumber;
        if (this.needsRestart) this.later(RESTART_DELAY_MS, () => this.choose(value));
      };
      this.root.append(slider);
    }
    if (param.doc) this.root.append(text("small", param.doc));
    this.show();
  }

  follow(state: State, actual: ParamValue, tick: number): void {
    const { name, fixed, initial } = this.param;
    const pending = state.pending[`params/${name}`];
    this.known = pending?.tick === tick + 1 ? (pending.value as ParamValue) : actual;
    if (Object.hasOwn(state.tried, name)) this.known = fromText(state.tried[name], initial);
    this.isPending = this.known !== actual;
    if (this.chosen === this.known && !this.sending) this.chosen = null;
    const isLocked = state.mode === "recording" || (fixed && (state.mode === "hosted" || state.isFromSave));
    for (const input of [this.input, this.slider, this.reset]) if (input) input.disabled = isLocked;
    this.show();
  }

  /** Once a run has ended or failed, only another can take a new value. */
  private get needsRestart(): boolean {
    return this.param.fixed || this.state?.phase === "ended" || this.state?.phase === "failed";
  }

  private typed(): void {
    const { input, param } = this;
    if (input instanceof HTMLSelectElement) return this.choose(param.choices[input.selectedIndex]);
    if (typeof param.initial !== "number")
      return this.choose(typeof param.initial === "boolean" ? input.checked : input.value);
    const number = Number(input.value);
    if (input.value.trim() !== "" && Number.isFinite(number)) return this.choose(number);
    showNotice(`${param.name} must be a number, such as ${param.default}.`);
  }

  private choose(value: ParamValue, apply = true): void {
    clearTimeout(this.timer);
    this.chosen = value;
    this.show();
    if (!apply) return;
    if (!this.needsRestart) return void this.send();
    this.restart({ [this.param.name]: value });
    this.settle();
  }

  /** One request at a time, so that the last value of a drag is the last to arrive. */
  private async send(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    for (let sent = null; this.chosen !== null && sent !== this.chosen;) {
      sent = this.chosen;
      if (!(await attempt(command({ set: `params/${this.param.name}`, value: sent })))) this.chosen = null;
    }
    this.sending = false;
    this.show();
    this.settle();
  }

  /** Someone else may have set it since, so the run's value wins in the end. */
  private settle(): void {
    this.later(SETTLE_MS, () => {
      if (this.state?.phase === "loading") return this.settle();
      this.chosen = null;
      this.show();
    });
  }

  private later(ms: number, work: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(work, ms);
  }

  private show(): void {
    const { input } = this;
    const value = this.chosen ?? this.known;
    input.classList.toggle("pending", this.isPending || value !== this.known);
    this.reset.hidden = value === this.param.default;
    if (input instanceof HTMLSelectElement) input.selectedIndex = this.param.choices.indexOf(value);
    else if (typeof value === "boolean") input.checked = value;
    else if (!this.isBeingTyped() && input.value !== String(value)) input.value = String(value);
    if (this.slider) setSlider(this.slider, Number(value));
  }
}

export class Params {
  private knobs: Knob[] = [];
  private declared = "";

  constructor(private readonly restart: Restart) {}

  /** The controls stay, with their spans and their focus, for as long as the model declares the same params. */
  begin(params: Param[]): void {
    const declared = JSON.stringify(params.map((param) => ({ ...param, initial: null })));
    if (declared === this.declared) return;
    this.declared = declared;
    this.knobs = params.map((param) => new Knob(param, this.restart));
    fillPanel(
      "params",
      this.knobs.map((knob) => knob.root),
    );
  }

  /** A run may have ended or failed before its first frame comes. */
  follow(state: State, frame: Frame | null): void {
    for (const knob of this.knobs) knob.state = state;
    frame?.params.forEach((value, index) => this.knobs[index].follow(state, value, frame.tick));
  }
}
