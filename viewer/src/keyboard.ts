import { Box2, Vector2 } from "three";
import { byId, element } from "./panels/dom";
import type { Timeline } from "./panels/timeline";
import type { Picture } from "./scene/picture";
import type { Selection } from "./selection";

const PAN_PIXELS = 40;
const FINE_PAN_PIXELS = 5;
const TURN = Math.PI / 24;
const ZOOM = 1.25;
/** The cross moves in steps, so it takes whoever is within one of them. */
const KEY_REACH = PAN_PIXELS;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface Shortcut {
  /** As `KeyboardEvent.key` has them, but with letters in lower case. */
  keys: string[];
  label: string;
  help: string;
  act(key: string, shift: boolean): void;
  /** Whether it works at the cross in the middle of the picture, which it then shows. */
  aims?: boolean;
  /** Whether a control that has the focus has its own use for the key. */
  yields?: boolean;
}

const isTyping = (target: EventTarget | null): boolean =>
  target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === "text");

/** Every job of the page, by key. */
export class Keyboard {
  private readonly canvas = byId("scene");
  private readonly help = byId<HTMLDialogElement>("help");
  private readonly shortcuts: Shortcut[];
  private isPointing = false;
  /** Whether the pointer put the focus where it is. Space then still pauses, and does not press that button again. */
  private isFocusByPointer = false;

  constructor(
    private readonly picture: () => Picture | undefined,
    private readonly selection: Selection,
    timeline: Timeline,
  ) {
    const press = (id: string) => () => byId(id).click();
    const zoom = (key: string): void => picture()?.lens.zoomBy(key === "-" ? 1 / ZOOM : ZOOM);
    const pickAll = (): void => selection.pickWithin(new Box2(new Vector2(), this.middle.multiplyScalar(2)));
    // prettier-ignore
    this.shortcuts = [
      { keys: [" "], label: "Space", help: "Play or pause", act: press("play") },
      { keys: ["."], label: ".", help: "One tick on", act: press("step") },
      { keys: [","], label: ",", help: "One tick back", act: press("back") },
      { keys: ["Home", "End"], label: "Home, End", help: "The first tick, or the last", yields: true,
        act: (key) => void timeline.seek(key === "Home" ? 0 : Number.MAX_SAFE_INTEGER) },
      { keys: ["[", "]"], label: "[ ]", help: "Another future, at this tick",
        act: (key) => timeline.cycle(key === "]" ? 1 : -1) },
      { keys: ["r"], label: "R", help: "Restart", act: press("restart") },
      { keys: Object.keys(ARROWS), label: "Arrows", help: "Pan, or orbit in 3D. With Shift: finely, or pan in 3D",
        aims: true, yields: true, act: (key, shift) => this.move(ARROWS[key], shift) },
      { keys: ["+", "=", "-"], label: "+ −", help: "Zoom", act: zoom },
      { keys: ["f"], label: "F", help: "Back to the first view", act: press("fit") },
      { keys: ["Enter"], label: "Enter", help: "Select at the cross. With Shift: add", aims: true, yields: true,
        act: (_, shift) => selection.pick(this.middle, shift, KEY_REACH) },
      { keys: ["n"], label: "N", help: "Select the next agent. With Shift: the one before", aims: true,
        act: (_, shift) => selection.pickNext(shift ? -1 : 1) },
      { keys: ["a"], label: "A", help: "Select all in sight", act: pickAll },
      { keys: ["o"], label: "O", help: "Give an order at the cross. With Shift: queue it", aims: true,
        act: (_, shift) => selection.order(this.middle, shift) },
      { keys: ["/"], label: "/", help: "Type a key into the inspector", act: () => byId<HTMLInputElement>("key").select() },
      { keys: ["Escape"], label: "Esc", help: "Let go, or cancel what is typed", act: () => selection.set([]) },
      { keys: ["?"], label: "?", help: "These keys", act: () => this.help.showModal() },
    ];
    const rows = this.shortcuts.flatMap(({ label, help }) => [element("dt", {}, label), element("dd", {}, help)]);
    byId("shortcuts").append(...rows);
    byId("keys").onclick = () => this.help.showModal();
    this.listen();
  }

  private get middle(): Vector2 {
    return new Vector2(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
  }

  private listen(): void {
    const notePointer = (): void => {
      this.isPointing = this.isFocusByPointer = true;
      document.body.classList.remove("aiming");
    };
    addEventListener("pointerdown", notePointer, true);
    addEventListener("focusin", ({ target }) => {
      this.isFocusByPointer = this.isPointing;
      if (target === this.canvas && !this.isPointing) document.body.classList.add("aiming");
    });
    addEventListener("change", ({ target }) => {
      if (target instanceof HTMLSelectElement && this.isFocusByPointer) target.blur();
    });
    addEventListener("keydown", () => (this.isPointing = false), true);
    addEventListener("keydown", (event) => this.onKey(event));
  }

  /** Whether the control that has the focus is to get a key. */
  private isForControl({ target, key }: KeyboardEvent, shortcut: Shortcut): boolean {
    if (target === this.canvas || target === document.body) return false;
    const isSlider = target instanceof HTMLInputElement && target.type === "range";
    if (key === " ") return !isSlider && !this.isFocusByPointer && target !== byId("restart");
    return shortcut.yields === true && (key === "Enter" || isSlider);
  }

  private onKey(event: KeyboardEvent): void {
    if (isTyping(event.target) || this.help.open || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const shortcut = this.shortcuts.find(({ keys }) => keys.includes(key));
    if (!shortcut || this.isForControl(event, shortcut)) return;
    event.preventDefault();
    // A button is pressed when Space comes up, so it must have lost the focus by then.
    const leavesButton = key === " " && event.target instanceof HTMLElement && !event.target.matches("[type=range]");
    if (leavesButton && event.target !== this.canvas) (event.target as HTMLElement).blur();
    if (shortcut.aims) {
      this.canvas.focus();
      document.body.classList.add("aiming");
    }
    shortcut.act(key, event.shiftKey);
  }

  private move([x, y]: [number, number], shift: boolean): void {
    const lens = this.picture()?.lens;
    if (!lens) return;
    if (lens.plan.solid && !shift) return lens.orbitBy(x * TURN, y * TURN);
    if (this.selection.following) this.selection.setFollowing(false);
    const pixels = shift && !lens.plan.solid ? FINE_PAN_PIXELS : PAN_PIXELS;
    lens.panBy(x * pixels, y * pixels);
  }
}
