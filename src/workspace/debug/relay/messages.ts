// The relay's messages are framed as DAP's are. `data` is base64.

export type ToRelay =
  | { server: { argv: readonly string[]; cwd: string; env?: Readonly<Record<string, string>>; port: number } }
  | { channel: number; connect: { host?: string; port: number } }
  | { channel: number; data: string }
  | { channel: number; end: true };

export interface FromRelay {
  channel: number;
  data?: string;
  /** Why the connection ended, or could not be made. */
  ended?: string;
}
