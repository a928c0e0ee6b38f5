import { cannotConfine } from "./mounts.ts";

/** From the kernel's `audit.h` and system call tables. */
const MACHINES: Record<string, { audit: number; socket: number; socketpair: number; ioctl: number; keys: number[] }> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, ioctl: 16, keys: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199, ioctl: 29, keys: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;
const FAMILIES = { inet: 2, inet6: 10, netlink: 16 };
const CONNECTED_TYPES = { stream: 1, seqpacket: 5 };
const TYPING_REQUESTS = { TIOCSTI: 0x5412, TIOCLINUX: 0x541c };

/** Offsets in `struct seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = { code: number; value: number; skipIfTrue?: number; skipIfFalse?: number };

const ALLOW: Instruction = { code: 0x06, value: 0x7fff0000 };
const REFUSE: Instruction = { code: 0x06, value: 0x00050001 };
const load = (offset: number): Instruction => ({ code: 0x20, value: offset });
const mask = (bits: number): Instruction => ({ code: 0x54, value: bits });

function when(value: number, body: Instruction[]): Instruction[] {
  return [{ code: 0x15, value, skipIfFalse: body.length }, ...body];
}

function among(values: number[], verdict: Instruction): Instruction[] {
  return values.flatMap((value) => when(value, [verdict]));
}

/**
 * A seccomp program for the ways out that namespaces leave open. A Unix socket can be connected to on a read-only mount,
 * so none can be made, except as a connected pair. io_uring would make sockets unseen by the filter.
 */
export function systemCallFilter(): Buffer {
  const machine = MACHINES[process.arch];
  if (!machine) throw cannotConfine(`it needs an x64 or arm64 processor, and this one is ${process.arch}`);
  const program = [
    load(FIELD.architecture),
    { code: 0x15, value: machine.audit, skipIfTrue: 1 },
    REFUSE,
    load(FIELD.call),
    { code: 0x35, value: X32_CALLS, skipIfFalse: 1 },
    REFUSE,
    ...among([IO_URING_SETUP, ...machine.keys], REFUSE),
    ...when(machine.socket, [load(FIELD.firstArgument), ...among(Object.values(FAMILIES), ALLOW), REFUSE]),
    ...when(machine.socketpair, [
      load(FIELD.secondArgument),
      mask(0xf),
      ...among(Object.values(CONNECTED_TYPES), ALLOW),
      REFUSE,
    ]),
    ...when(machine.ioctl, [load(FIELD.secondArgument), ...among(Object.values(TYPING_REQUESTS), REFUSE), ALLOW]),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, { code, value, skipIfTrue = 0, skipIfFalse = 0 }] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(skipIfTrue, index * 8 + 2);
    bytes.writeUInt8(skipIfFalse, index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
