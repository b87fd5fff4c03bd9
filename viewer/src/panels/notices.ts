import { type Control, control, Refusal } from "../api";
import { byId } from "./dom";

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

export function send(body: Control): void {
  void attempt(control(body));
}
