// Every string goes into the page as a text node, so a model's words can never become markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const box = (className: string, ...children: (Node | string)[]): HTMLElement =>
  element("div", { className }, ...children);
export const text = (className: string, ...children: (Node | string)[]): HTMLElement =>
  element("span", { className }, ...children);

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Replaces what a panel holds, and hides it if that is nothing. */
export function fillPanel(id: string, children: Node[]): void {
  byId(id).hidden = children.length === 0;
  byId(id).lastElementChild?.replaceChildren(...children);
}

export function setText(node: Node, words: string): void {
  if (node.textContent !== words) node.textContent = words;
}

export function setFilled(node: HTMLElement, share: number): void {
  node.style.setProperty("--filled", `${100 * (share || 0)}%`);
}

export function setSlider(slider: HTMLInputElement, value: number): void {
  slider.valueAsNumber = value;
  setFilled(slider, (value - Number(slider.min)) / (Number(slider.max) - Number(slider.min)));
}

export interface BoxHooks {
  /** Takes what has been typed. */
  commit(): void;
  /** Puts the box's own value back into it. */
  show(): void;
  enter?(): void;
}

/**
 * Enter, or leaving the box, commits what was typed, and Escape forgets it. Both give the keys back to the page.
 * It returns a test of whether something has been typed that is not yet committed.
 */
export function bindBox(input: HTMLInputElement, hooks: BoxHooks): () => boolean {
  let isTyped = false;
  input.oninput = () => (isTyped = true);
  const leave = (): void => {
    const commits = isTyped;
    isTyped = false;
    if (commits) hooks.commit();
    hooks.show();
  };
  input.onblur = leave;
  input.onkeydown = (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.stopPropagation();
    if (event.key === "Escape") isTyped = false;
    input.blur();
    leave(); // A window that is not in front tells of no blur.
    if (event.key === "Enter") hooks.enter?.();
  };
  return () => isTyped;
}

export function choice(options: string[]): HTMLSelectElement {
  return element("select", {}, ...options.map((name, index) => element("option", { value: String(index) }, name)));
}

/** A number in a few characters. */
export function brief(value: number | null): string {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return size >= 1000 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3)));
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${brief(ms / 1000)} s`;
  return ms >= 1 ? `${brief(ms)} ms` : `${brief(ms * 1000)} µs`;
}
