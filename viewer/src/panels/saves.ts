import { fileAt } from "../api";
import type { Run, State } from "../protocol";
import { download } from "./capture";
import { byId, element, text } from "./dom";
import { attempt } from "./notices";

/** The menu that saves the run, and its numbers as CSV. `name` has no ending. */
export function bindSaves(shown: () => { run?: Run; state?: State; name: string }): void {
  const menu = byId<HTMLDetailsElement>("save");
  const summary = menu.firstElementChild as HTMLElement;

  const entry = (label: string, note: string, route: string, ending: string): HTMLElement => {
    const onclick = (): void => {
      const name = `${shown().name}${ending}`;
      menu.open = false;
      void attempt(fileAt(`page/${route}`).then((blob) => download(blob, name)));
    };
    return element("button", { onclick }, text("name", label), text("small", note));
  };

  const entries = (run: Run, state: State): HTMLElement[] => {
    const made: HTMLElement[] = [];
    if (state.mode !== "recording") made.push(entry("The run", "to go on from", "save", ".sav"));
    if (run.metrics.length > 0) made.push(entry("Metrics", "CSV, each tick", "metrics", "-metrics.csv"));
    if (run.metrics.length > 0 && state.mode === "live" && state.futures.length > 1)
      made.push(entry("Metrics of every future", "CSV", "futures", "-futures.csv"));
    for (const { name, role } of run.kinds)
      made.push(entry(name, role === "log" ? "CSV, each tick" : "CSV, this tick", `table/${name}`, `-${name}.csv`));
    return made;
  };

  summary.onclick = () => {
    const { run, state } = shown();
    byId("saves").replaceChildren(...(run && state ? entries(run, state) : []));
  };
  menu.onkeydown = (event) => {
    if (event.key !== "Escape" || !menu.open) return;
    event.stopPropagation();
    menu.open = false;
    summary.focus();
  };
  for (const name of ["pointerdown", "focusin"])
    addEventListener(name, ({ target }) => (menu.open &&= menu.contains(target as Node)));
}
