import { expect, test } from "vitest";
import { standalone } from "./standalone.ts";

test("shared schemas, recursive ones too, are copied in, and a reference to nothing is left open", () => {
  const shared = {
    schemas: { Node: { properties: { next: { $ref: "#/schemas/Node" }, gone: { $ref: "#/schemas/Gone" } } } },
  };
  expect(standalone({ items: { $ref: "#/schemas/Node" } }, shared)).toEqual({
    items: { $ref: "#/$defs/Node_1" },
    $defs: { Node_1: { properties: { next: { $ref: "#/$defs/Node_1" }, gone: {} } } },
  });
});
