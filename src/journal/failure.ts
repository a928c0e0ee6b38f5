/** Why an execution did not complete. */
export interface Failure {
  code: string;
  message: string;
  /** The line of the program as it was written, from 1. */
  line?: number;
  /** The text of that line. */
  source?: string;
  hint?: string;
}

/** Why a call failed. The program sees it as a `ToolCallError`. */
export interface CallFailure {
  code: string;
  message: string;
  hint?: string;
  /** Further plain properties of the thrown error, such as an HTTP `status` and `body`. */
  data?: Record<string, unknown>;
}
