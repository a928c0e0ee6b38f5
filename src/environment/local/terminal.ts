import { closeSync, readSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import type { SocketConstructorOpts } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { ReadStream } from "node:tty";
import { messageOf, PawlError } from "../../errors.ts";

interface Binding {
  open(columns: number, rows: number): { master: number; slave: number; pty: string };
  resize(master: number, columns: number, rows: number): void;
}

export interface Terminal {
  readonly path: string;
  /** The child's end. The caller closes it once the child has it. */
  readonly slave: number;
  /** Resolves when no process has the terminal open and all its output has been given. */
  read(deliver: (bytes: Uint8Array) => Promise<void> | undefined): Promise<void>;
  /** False if the terminal closed first. */
  write(bytes: Uint8Array): Promise<boolean>;
  resize(rows: number, columns: number): void;
}

const CHUNK_BYTES = 65_536;
const RETRY_MS = 2;
/** Not the bare numbers: one may be in use again before its old terminal hears of the close. */
const masters = new Set<{ descriptor: number }>();
let binding: Binding | undefined;

/**
 * Only node-pty's binding is used. Its own class drops output that is unread 200 ms after the exit, blocks the thread on
 * a write to a full terminal, and cannot pass a child further descriptors.
 */
function loadBinding(): Binding {
  try {
    binding ??= createRequire(import.meta.url)("@lydell/node-pty/requireBinary.js").requireBinary("pty.node");
    if (typeof binding?.open !== "function") throw new Error("this platform has no pseudo-terminals");
    return binding;
  } catch (cause) {
    throw new PawlError("unsupported", `A terminal cannot be made here: ${messageOf(cause)}`, {
      hint: "Run the command without a terminal.",
      cause,
    });
  }
}

/** A terminal's descriptors survive `exec`, so a child that got them could type into another's terminal. */
export function terminalDescriptors(own?: Terminal): number[] {
  return [...[...masters].map(({ descriptor }) => descriptor), ...(own ? [own.slave] : [])];
}

export function openTerminal(rows: number, columns: number): Terminal {
  const native = loadBinding();
  const { master, slave, pty } = native.open(columns, rows);
  let stream: ReadStream | undefined;
  let writing = Promise.resolve(true);
  const held = { descriptor: master };
  masters.add(held);

  async function writeAll(bytes: Uint8Array): Promise<boolean> {
    for (let offset = 0; offset < bytes.length; ) {
      if (stream?.destroyed) return false;
      try {
        offset += writeSync(master, bytes, offset);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return false;
        await delay(RETRY_MS);
      }
    }
    return true;
  }

  return {
    path: pty,
    slave,
    read(deliver) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const callback = (length: number): boolean => {
        const pending = deliver(Buffer.from(buffer.subarray(0, length)));
        void pending?.then(() => reader.resume());
        return pending === undefined;
      };
      const reader = new ReadStream(master, { onread: { buffer, callback } } as SocketConstructorOpts);
      stream = reader;
      return new Promise((resolve) => {
        const finish = (): void => {
          masters.delete(held);
          reader.destroy();
          resolve();
        };
        // libuv takes a hang-up after a short read for the end, though a terminal may hold more.
        reader.on("end", () => {
          for (let length = readRest(master, buffer); length > 0; length = readRest(master, buffer)) {
            void deliver(Buffer.from(buffer.subarray(0, length)));
          }
          finish();
        });
        reader.on("error", finish).resume();
      });
    },
    write(bytes) {
      writing = writing.then(() => writeAll(bytes));
      return writing;
    },
    resize(newRows, newColumns) {
      if (!stream?.destroyed) native.resize(master, newColumns, newRows);
    },
  };
}

function readRest(master: number, buffer: Buffer): number {
  try {
    return readSync(master, buffer);
  } catch {
    return 0;
  }
}

/** For a terminal whose process never started. */
export function discardTerminal(terminal: Terminal): void {
  closeSync(terminal.slave);
  void terminal.read(() => undefined);
}
