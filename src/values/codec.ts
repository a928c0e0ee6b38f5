export { decode } from "./decode.ts";
export { encode } from "./encode.ts";
export { MAX_DEPTH } from "./format.ts";
