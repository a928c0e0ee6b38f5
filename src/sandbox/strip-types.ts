import { transform } from "sucrase";

/** Turns TypeScript into JavaScript with every line where it was. The build makes one file of it, loaded on need. */
export function stripTypes(source: string): string {
  return transform(source, { transforms: ["typescript"], disableESTransforms: true }).code;
}
