import { decodeFrame, type Frame, type Run, type State, type Watch } from "./protocol";

export interface Listener {
  onRun(run: Run): void;
  onState(state: State): void;
  onFrame(frame: Frame): void;
  onConnected(connected: boolean): void;
}

const RETRY_MS = 500;

/** The stream of frames, reopened whenever it is lost. The server sends a frame only for each one acknowledged. */
export class Connection {
  private socket: WebSocket | null = null;
  private unacknowledged = 0;

  constructor(private readonly listener: Listener) {
    this.open();
  }

  watch(run: number, watches: Watch[]): void {
    this.send({ run, watches });
  }

  /** Call it after drawing, so that a slow or hidden page is sent no more than it shows. */
  acknowledge(): void {
    if (this.unacknowledged > 0) this.send({ drawn: this.unacknowledged });
    this.unacknowledged = 0;
  }

  private send(message: object): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private open(): void {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/page/stream${location.search}`);
    this.socket = socket;
    this.unacknowledged = 0;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.listener.onConnected(true);
    socket.onmessage = (event: MessageEvent<string | ArrayBuffer>) => this.receive(event.data);
    socket.onclose = () => {
      this.listener.onConnected(false);
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  private receive(data: string | ArrayBuffer): void {
    if (typeof data !== "string") {
      this.unacknowledged++;
      this.listener.onFrame(decodeFrame(data));
      return;
    }
    const message = JSON.parse(data) as Run | State;
    if (message.type === "run") this.listener.onRun(message);
    else this.listener.onState(message);
  }
}
