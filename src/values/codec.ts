export { decode } from "./decode.ts";
export { encode } from "./encode.ts";
export { DEFAULT_MAX_BYTES, MAX_DEPTH } from "./format.ts";
