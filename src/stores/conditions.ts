import type { Append, AppendResult, Status } from "../journal/store.ts";

/** What an append's conditions are checked against. */
export interface LogState {
  epoch: number;
  length: number;
  status: Status;
}

/** Why an append may not go ahead, if it may not. */
export function refusalOf(append: Append, state: LogState): Extract<AppendResult, "fenced" | "conflict"> | undefined {
  if (append.ifEpoch !== undefined && append.ifEpoch !== state.epoch) return "fenced";
  if (append.ifLength !== undefined && append.ifLength !== state.length) return "conflict";
  if (append.ifStatus !== undefined && append.ifStatus !== state.status) return "conflict";
  return undefined;
}

/** `holder` is the present owner, if its lease still lasts. */
export function mayAcquire(holder: string | undefined, owner: string, replacing: string | undefined): boolean {
  return holder === undefined || holder === owner || holder === replacing;
}
