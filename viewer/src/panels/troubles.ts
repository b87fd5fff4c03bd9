// What stands in the way of the run, over the picture: a fault, or an edit that is not yet in force.
import type { Fault, State } from "../protocol";
import { box, byId, element, text } from "./dom";
import { send } from "./notices";

export interface Remedies {
  restart(): void;
  /** Shows a key in the inspector. */
  inspect(key: string): void;
  canRewind(): boolean;
}

const button = (label: string, onclick: () => void): HTMLElement => element("button", { onclick }, label);

export function showFault(fault: Fault | null, footer: (Node | string)[] = [], inspect?: (key: string) => void): void {
  const panel = byId("fault");
  panel.hidden = fault === null;
  if (!fault) return;
  const [headline, ...advice] = fault.cause.split("\n");
  const place = fault.line > 0 ? `${fault.file}:${fault.line}` : fault.file;
  const where = box("quiet", [place, fault.context].filter(Boolean).join(" · "));
  if (fault.agent) {
    const link = element("button", { className: "link", onclick: () => inspect?.(fault.agent) }, fault.agent);
    where.append(", agent ", link);
  }
  const parts = [
    element("b", {}, headline),
    where,
    element("pre", {}, fault.source && `${fault.line} │ ${fault.source}`),
    box("", advice.join("\n")),
    element("pre", { className: "quiet" }, fault.traceback),
    box("row", ...footer),
  ];
  panel.replaceChildren(...parts.filter((part) => part.textContent));
}

export class Troubles {
  private shown = "";

  constructor(private readonly remedies: Remedies) {}

  /** It changes the page only if there is news, so that a button keeps its focus. */
  show(state: State): void {
    const { fault, offer, isSetAside, isOutdated, mode } = state;
    const canRewind = this.remedies.canRewind();
    const news = JSON.stringify([fault, offer, isSetAside, isOutdated, mode, canRewind]);
    if (news === this.shown) return;
    this.shown = news;

    const restart = button("Restart", () => this.remedies.restart());
    const dismiss = (label: string): HTMLElement => button(label, () => send({ action: "dismiss" }));
    const wayOut = Object.keys(state.tried).length > 0 ? "Change a param, or save the file," : "Save the file";
    const footer = [text("name small", offer || `${wayOut} to try again.`)];
    if (offer) footer.push(restart);
    if (isSetAside) footer.push(dismiss("Go on as before"));
    else if (canRewind) footer.push(button("Back one tick", () => send({ action: "back" })));
    showFault(fault, mode === "live" ? footer : [], (key) => this.remedies.inspect(key));

    const banner = byId("offer");
    banner.hidden = fault !== null || (!offer && !isOutdated);
    if (banner.hidden) return;
    if (offer) banner.replaceChildren(text("", offer), restart, dismiss("Not now"));
    else
      banner.replaceChildren(
        text("", "This tick has an earlier form of the model."),
        button("Use the files from here", () => send({ action: "reload" })),
      );
  }
}
