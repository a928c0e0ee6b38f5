export { PawlError } from "./errors.ts";
