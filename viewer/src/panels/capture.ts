import { byId, element, setText } from "./dom";
import { showNotice } from "./notices";

const VIDEO_TYPES = ["video/webm;codecs=vp9", "video/webm", "video/mp4"];
const BITS_A_SECOND = 16e6;
const LONGEST_CLIP_MS = 120_000;

export function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The buttons that save a picture and a clip. `render` draws the canvas at once; `name` has no ending. */
export function bindCapture(canvas: HTMLCanvasElement, render: () => void, name: () => string): void {
  byId("picture").onclick = () => {
    // WebGL keeps its pixels only until this event ends.
    render();
    canvas.toBlob((blob) => blob && download(blob, `${name()}.png`));
  };

  const button = byId("clip");
  let recorder: MediaRecorder | null = null;
  const showRecording = (recording: boolean): void => {
    button.ariaPressed = String(recording);
    setText(button, recording ? "Stop" : "Clip");
  };
  button.onclick = () => {
    if (recorder) return recorder.stop();
    const mimeType = VIDEO_TYPES.find((type) => window.MediaRecorder?.isTypeSupported(type));
    if (!mimeType) return showNotice("This browser cannot record video.");
    const stream = canvas.captureStream();
    const limit = setTimeout(() => recorder?.stop(), LONGEST_CLIP_MS);
    recorder = new MediaRecorder(stream, { mimeType, videoBitsPerSecond: BITS_A_SECOND });
    recorder.ondataavailable = ({ data }) => {
      if (data.size === 0) showNotice("The clip was too short to hold a frame.");
      else download(data, `${name()}.${mimeType.includes("mp4") ? "mp4" : "webm"}`);
    };
    recorder.onstop = () => {
      for (const track of stream.getTracks()) track.stop();
      clearTimeout(limit);
      recorder = null;
      showRecording(false);
    };
    recorder.start();
    showRecording(true);
    render();
  };
}
