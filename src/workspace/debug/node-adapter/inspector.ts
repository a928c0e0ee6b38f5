import { EventEmitter, once } from "node:events";
import WebSocket from "ws";

interface Message {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/** A connection to Node's inspector. It emits each notification under its method's name, and `close`. */
export class Inspector extends EventEmitter {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, (answer: Message) => void>();
  #count = 0;

  static async connect(url: string): Promise<Inspector> {
    const socket = new WebSocket(url, { perMessageDeflate: false, maxPayload: 256 << 20, handshakeTimeout: 10_000 });
    await once(socket, "open");
    return new Inspector(socket);
  }

  private constructor(socket: WebSocket) {
    super();
    this.#socket = socket;
    socket.on("error", () => {});
    socket.on("message", (data) => {
      const message: Message = JSON.parse(String(data));
      if (message.method) this.emit(message.method, message.params);
      else this.#waiting.get(message.id ?? 0)?.(message);
    });
    socket.on("close", () => {
      for (const settle of this.#waiting.values()) settle({ error: { message: "The program has ended." } });
      this.emit("close");
    });
  }

  async send<Result = unknown>(method: string, params: object = {}): Promise<Result> {
    if (this.#socket.readyState !== WebSocket.OPEN) throw new Error("The program has ended.");
    const id = ++this.#count;
    const answered = new Promise<Message>((resolve) => this.#waiting.set(id, resolve));
    this.#socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await answered;
    this.#waiting.delete(id);
    if (error) throw new Error(error.message);
    return result as Result;
  }

  close(): void {
    this.#socket.terminate();
  }
}
