// One value in the inspector, as text that can be read and changed.
import { command } from "../api";
import type { Field, Json } from "../protocol";
import { box, choice, element, text } from "./dom";
import { attempt, showNotice } from "./notices";

/** Turns {"agent": "tank/9"} into its key. */
export function plain(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(plain);
  if (value === undefined || value === null || typeof value !== "object") return value ?? null;
  return typeof value.agent === "string" && Object.keys(value).length === 1 ? value.agent : value;
}

function written(value: Json, digits?: number): string {
  if (Array.isArray(value))
    return value.map((item) => (Array.isArray(item) ? `[${written(item, digits)}]` : written(item, digits))).join(", ");
  if (typeof value === "number")
    return String(digits && !Number.isInteger(value) ? Number(value.toPrecision(digits)) : value);
  if (value === null) return "nil";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The reverse of `written`. Without a field, `like` gives the type. */
function parsed(words: string, like: Json, field?: Field): Json {
  const isList = field ? field.components > 1 || field.length > 0 : Array.isArray(like);
  if (!isList && (field ? field.element === "string" : typeof like === "string")) return words;
  const asJson = (word: string): string => {
    if (word === "nil") return "null";
    if (word === "true" || word === "false") return word;
    if (Number.isFinite(Number(word))) return String(Number(word));
    return JSON.stringify(word.includes("/") ? { agent: word } : word);
  };
  const json = words.replace(/[^\s,[\]]+/g, asJson);
  return JSON.parse(isList ? `[${json}]` : json) as Json;
}

export class Editor {
  readonly root: HTMLElement;
  private readonly input: HTMLInputElement | HTMLSelectElement;
  private readonly jump = element("button", { className: "link", title: "Go to this agent", hidden: true }, "→");
  private value: Json = null;
  /** The tick at which the user changed it. */
  private editedAt: number | null = null;
  private tick = 0;

  constructor(
    name: string,
    private readonly key: string,
    private readonly field: Field | undefined,
    writable: boolean,
    open: (key: string) => void,
  ) {
    const single = field?.length === 0;
    if (single && field.element === "enum") this.input = choice(field.names);
    else
      this.input = element("input", {
        type: single && field.element === "boolean" ? "checkbox" : "text",
        readOnly: !writable,
      });
    if (this.input.type !== "text") this.input.disabled = !writable;
    this.input.ariaLabel = key;
    this.input.onchange = () => void this.send();
    // Editing starts from every digit, and holds the text still.
    this.input.onfocus = () => void (this.input.type === "text" && (this.input.value = written(this.value)));
    this.input.onblur = () => this.display();
    this.input.onkeydown = (event) => void (event.key === "Enter" && this.input.blur());
    this.jump.onclick = () => open(String(this.value));
    this.root = box("row", text("name quiet", name), this.jump, this.input);
    this.root.title = field ? key : "";
  }

  show(value: Json, tick: number): void {
    this.value = plain(value);
    this.tick = tick;
    if (this.editedAt !== null && tick > this.editedAt) this.editedAt = null;
    this.jump.hidden = this.field?.element !== "ref" || typeof this.value !== "string";
    if (this.input.type !== "text" || document.activeElement !== this.input) this.display();
  }

  private display(): void {
    const { input, value } = this;
    input.classList.toggle("pending", this.editedAt !== null);
    if (this.editedAt !== null) return;
    if (input instanceof HTMLSelectElement) input.selectedIndex = this.field?.names.indexOf(String(value ?? "")) ?? -1;
    else if (input.type === "checkbox") input.checked = value === true;
    else input.value = written(value, Array.isArray(value) ? 4 : 7);
  }

  private entered(): Json {
    const { input } = this;
    if (input instanceof HTMLSelectElement) return this.field?.names[input.selectedIndex] ?? null;
    return input.type === "checkbox" ? input.checked : parsed(input.value, this.value, this.field);
  }

  private async send(): Promise<void> {
    try {
      const request = command({ set: this.key, value: this.entered() });
      this.editedAt = this.tick;
      if (!(await attempt(request))) this.editedAt = null;
    } catch {
      showNotice(`${this.key} takes a value such as ${written(this.value, 4)}`);
    }
    this.display();
  }
}
