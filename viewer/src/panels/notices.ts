import { Refusal } from "../api";
import type { Fault } from "../protocol";
import { box, byId, element } from "./dom";

const NOTICE_MS = 6000;
let fading: ReturnType<typeof setTimeout> | undefined;

export function showNotice(words: string): void {
  const notice = byId("notice");
  notice.textContent = words;
  notice.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}

/** Whether a request worked. If not, it says why. */
export async function attempt(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    showNotice(error instanceof Refusal ? error.message : "The server did not answer.");
    return false;
  }
}

export function showFault(fault: Fault | null, hint = "Save the file to try again."): void {
  const panel = byId("fault");
  panel.hidden = fault === null;
  if (!fault) return;
  const [headline, ...advice] = fault.cause.split("\n");
  const place = fault.line > 0 ? `${fault.file}:${fault.line}` : fault.file;
  const parts = [
    element("b", {}, headline),
    box("quiet", [place, fault.context].filter(Boolean).join(" · ")),
    element("pre", {}, fault.source && `${fault.line} │ ${fault.source}`),
    box("", advice.join("\n")),
    element("pre", { className: "quiet" }, fault.traceback),
    box("small", hint),
  ];
  panel.replaceChildren(...parts.filter((part) => part.textContent));
}
