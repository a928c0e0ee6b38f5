// Sucrase keeps the declarations of its parser apart from the code.

declare module "sucrase/dist/esm/parser/index.js" {
  export { parse } from "sucrase/dist/types/parser/index.js";
}

declare module "sucrase/dist/esm/parser/traverser/base.js" {
  export { state } from "sucrase/dist/types/parser/traverser/base.js";
}
