// One value in the inspector, as text that can be read and changed.
import { command } from "../api";
import type { Field, Json } from "../protocol";
import { bindBox, box, choice, element, text } from "./dom";
import { attempt, showNotice } from "./notices";

/** Turns {"agent": "tank/9"} into its key. */
export function plain(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(plain);
  if (value === undefined || value === null || typeof value !== "object") return value ?? null;
  return typeof value.agent === "string" && Object.keys(value).length === 1 ? value.agent : value;
}

/** With `digits`, a fraction is cut to that many, though never to fewer than `decimals` after the point. */
export function written(value: Json, digits?: number, decimals = 0): string {
  const part = (item: Json): string => written(item, digits, decimals);
  if (Array.isArray(value))
    return value.map((item) => (Array.isArray(item) ? `[${part(item)}]` : part(item))).join(", ");
  if (typeof value === "number" && digits && !Number.isInteger(value)) {
    const isLong = decimals > 0 && Math.abs(value) >= 10 ** (digits - decimals);
    return String(Number(isLong ? value.toFixed(decimals) : value.toPrecision(digits)));
  }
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
  private isPending = false;
  private isSending = false;

  constructor(
    name: string,
    private readonly key: string,
    private readonly field: Field | undefined,
    open: (key: string) => void,
    private readonly onSent: () => void,
  ) {
    const single = field?.length === 0;
    if (single && field.element === "enum") this.input = choice(field.names);
    else this.input = element("input", { type: single && field.element === "boolean" ? "checkbox" : "text" });
    const { input } = this;
    input.ariaLabel = key;
    if (input instanceof HTMLInputElement && input.type === "text") {
      // Editing starts from every digit, and holds the text still.
      input.onfocus = () => {
        const isAllSelected = input.selectionStart === 0 && input.selectionEnd === input.value.length;
        input.value = written(this.value);
        if (isAllSelected) input.select();
      };
      bindBox(input, { commit: () => void this.send(), show: () => this.display() });
    } else {
      input.onchange = () => void this.send();
    }
    this.jump.onclick = () => open(String(this.value));
    this.root = box("row", text("name quiet", name), this.jump, input);
    this.root.title = field ? key : "";
  }

  /** A value that `isPending` is one that the next tick will give. */
  show(value: Json, isPending: boolean, isWritable: boolean): void {
    this.lock(!isWritable);
    if (this.isSending) return;
    this.value = plain(value);
    this.isPending = isPending;
    this.jump.hidden = this.field?.element !== "ref" || typeof this.value !== "string";
    if (this.input.type !== "text" || document.activeElement !== this.input) this.display();
  }

  lock(isLocked = true): void {
    if (this.input instanceof HTMLInputElement && this.input.type === "text") this.input.readOnly = isLocked;
    else this.input.disabled = isLocked;
  }

  private display(): void {
    const { input, value } = this;
    input.classList.toggle("pending", this.isPending);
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
    let value: Json;
    try {
      value = this.entered();
    } catch {
      return showNotice(`${this.key} takes a value such as ${written(this.value, 4)}`);
    }
    const before = { value: this.value, isPending: this.isPending };
    this.value = plain(value);
    this.isPending = this.isSending = true;
    this.display();
    if (!(await attempt(command({ set: this.key, value })))) Object.assign(this, before);
    this.isSending = false;
    this.display();
    this.onSent();
  }
}
