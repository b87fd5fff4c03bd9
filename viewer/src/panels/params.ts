import { command } from "../api";
import type { Param, ParamValue } from "../protocol";
import { box, choice, element, fillPanel, setSlider, text } from "./dom";
import { attempt, showNotice } from "./notices";

/** A slider's span: what the model gave, or else from 0 to a round number a few times the first value. */
function sliderFor(param: Param, initial: number): HTMLInputElement {
  const reach = Math.abs(initial) * 2 || 1;
  const magnitude = 10 ** Math.floor(Math.log10(reach));
  const round = Math.ceil(reach / magnitude) * magnitude;
  const min = param.min ?? (initial < 0 ? -round : 0);
  const max = param.max ?? Math.max(round, min + round / 2);
  // A count must stay whole, and only its ends and first value hint that it is one.
  const looksWhole =
    [initial, min, max].every(Number.isInteger) && (initial > 1 || max - min >= (param.fixed ? 2 : 10));
  const step = param.step ?? Math.max(10 ** Math.floor(Math.log10((max - min) / 100)), looksWhole ? 1 : 0);
  return element("input", {
    type: "range",
    min: String(min),
    max: String(max),
    step: String(step),
    ariaLabel: param.name,
  });
}

interface Restartable {
  restart(): void;
  /** Whether the run has ended or failed, so that only another can take a new value. */
  isOver(): boolean;
}

/** The control for one param. */
class Knob {
  readonly root: HTMLElement;
  value: ParamValue;
  touched = false;
  /** Set by the user, and not yet seen in a frame. */
  private pending = false;
  private sending = false;
  private actual: ParamValue;
  private readonly input: HTMLInputElement | HTMLSelectElement;
  private readonly slider?: HTMLInputElement;

  constructor(
    readonly param: Param,
    private readonly run: Restartable,
  ) {
    const { initial, choices } = param;
    this.value = this.actual = initial;
    if (choices.length > 0) this.input = choice(choices.map(String));
    else if (typeof initial === "boolean") this.input = element("input", { type: "checkbox" });
    else this.input = element("input", { type: "text", className: typeof initial === "string" ? "words" : "" });
    this.input.ariaLabel = param.name;
    this.input.onchange = () => this.typed();
    const name = text("name", param.name);
    if (param.fixed)
      name.append(element("span", { className: "tag live", title: "Changing it restarts the run" }, "restarts"));
    this.root = box("param", box("row", name, this.input));
    if (typeof initial === "number" && choices.length === 0) {
      const slider = (this.slider = sliderFor(param, initial));
      slider.oninput = () => this.choose(slider.valueAsNumber, !this.needsRestart);
      slider.onchange = () => void (this.needsRestart && run.restart());
      this.root.append(slider);
    }
    if (param.doc) this.root.append(box("small", param.doc));
    this.show();
  }

  /** Takes the run's own value, unless the user's is still on its way there. */
  follow(actual: ParamValue, locked: boolean): void {
    for (const input of [this.input, this.slider]) if (input) input.disabled = locked;
    this.actual = actual;
    if (this.pending !== (actual === this.value)) return;
    this.value = actual;
    this.pending = false;
    this.show();
  }

  private get needsRestart(): boolean {
    return this.param.fixed || this.run.isOver();
  }

  private typed(): void {
    const { input, param } = this;
    if (input instanceof HTMLSelectElement) return this.choose(param.choices[input.selectedIndex]);
    if (typeof param.initial !== "number")
      return this.choose(typeof param.initial === "boolean" ? input.checked : input.value);
    const number = Number(input.value);
    if (input.value.trim() !== "" && Number.isFinite(number)) return this.choose(number);
    showNotice(`${param.name} must be a number, such as ${param.initial}.`);
    this.show();
  }

  private choose(value: ParamValue, apply = true): void {
    this.value = value;
    this.pending = this.touched = true;
    this.show();
    if (!apply) return;
    if (this.needsRestart) this.run.restart();
    else void this.send();
  }

  /** One request at a time, so that the last value of a drag is the last to arrive. */
  private async send(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    for (let sent; sent !== this.value && this.pending;) {
      sent = this.value;
      if (await attempt(command({ set: `params/${this.param.name}`, value: sent }))) continue;
      [this.value, this.pending] = [this.actual, false];
      this.show();
    }
    this.sending = false;
  }

  private show(): void {
    const { input, value } = this;
    input.classList.toggle("pending", this.pending);
    if (input instanceof HTMLSelectElement) input.selectedIndex = this.param.choices.indexOf(value);
    else if (typeof value === "boolean") input.checked = value;
    else input.value = String(value);
    if (this.slider) setSlider(this.slider, Number(value));
  }
}

export class Params {
  private knobs: Knob[] = [];

  constructor(private readonly run: Restartable) {}

  begin(params: Param[]): void {
    this.knobs = params.map((param) => new Knob(param, this.run));
    fillPanel(
      "params",
      this.knobs.map((knob) => knob.root),
    );
  }

  follow(values: ParamValue[], locked: boolean): void {
    values.forEach((value, index) => this.knobs[index].follow(value, locked));
  }

  /** The values that may differ from those that the last run was started with. */
  changed(): Record<string, ParamValue> {
    const changed = this.knobs.filter((knob) => knob.touched || knob.value !== knob.param.initial);
    return Object.fromEntries(changed.map((knob) => [knob.param.name, knob.value]));
  }
}
