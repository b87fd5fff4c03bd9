import { addressOf } from "./api";
import { decodeFrame, type Frame, type Pieces, type Run, type State, type Watch } from "./protocol";

export interface Listener {
  onRun(run: Run): void;
  onState(state: State): void;
  onFrame(frame: Frame): void;
  onConnected(connected: boolean): void;
}

const RETRY_MS = 500;
const HEARTBEAT_MS = 20_000;

function joined(pieces: ArrayBuffer[]): ArrayBuffer {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.byteLength, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(new Uint8Array(piece), at);
    at += piece.byteLength;
  }
  return whole.buffer;
}

/** The stream of frames, reopened whenever it is lost. The server sends a frame only for each one acknowledged. */
export class Connection {
  private socket: WebSocket | null = null;
  private unacknowledged = 0;
  private pieces: ArrayBuffer[] = [];
  private piecesInFrame = 1;

  constructor(private readonly listener: Listener) {
    this.open();
    // The server's pings wait behind the frame that is on its way, so on a slow line it would take the page for dead.
    setInterval(() => this.send({ drawn: 0 }), HEARTBEAT_MS);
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
    const socket = new WebSocket(addressOf("page/stream").replace(/^http/, "ws"));
    this.socket = socket;
    this.unacknowledged = 0;
    this.expectPieces(1);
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
      this.receivePiece(data);
      return;
    }
    const message = JSON.parse(data) as Run | State | Pieces;
    if (message.type === "run") this.listener.onRun(message);
    else if (message.type === "pieces") this.expectPieces(message.count);
    else this.listener.onState(message);
  }

  private expectPieces(count: number): void {
    this.pieces = [];
    this.piecesInFrame = count;
  }

  private receivePiece(piece: ArrayBuffer): void {
    this.pieces.push(piece);
    if (this.pieces.length < this.piecesInFrame) return;
    const bytes = joined(this.pieces);
    this.expectPieces(1);
    this.unacknowledged++;
    this.listener.onFrame(decodeFrame(bytes));
  }
}
