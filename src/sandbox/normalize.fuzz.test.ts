// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are programs
import fc from "fast-check";
import { expect } from "vitest";
import { fuzz, mutated, outcomeOf } from "../../test/support/fuzz.ts";
import { linesOf, normalize } from "./normalize.ts";

const AsyncFunction = (async () => {}).constructor as new (...parts: string[]) => (at: unknown) => Promise<unknown>;

// A program is a wrapper around statements. In both, `@` becomes a call that reports its own line, and runs once.
// What stands between « and » is TypeScript, which a program has or lacks as a whole.

const STATEMENTS = [
  "@",
  "await @",
  "var a«: number» = @",
  "var b = @ / 2 / 1",
  "var c = /[/}`'\"]\\/*/g.test('}') && @",
  "var d = `\n~~~\n\\`\\`\\`\n${@} export default`",
  "var e = 'a\\\nb // import x from \"y\"' + @",
  "/*\n```js\nreturn\n```\n*/ @",
  "// it's `main()`\n@",
  "if (@ < 0) return 0\nelse @",
  "for (const main of [1]) @",
  "switch (@) { default: var f = @ }",
  "try { throw @ } catch (error«: unknown») { @ }",
  "var g = 1 < 2 && 3 > (@)",
  "var { main: h } = { main: @ }",
  ";[1].forEach(() => @)",
  ";(() => @)()",
  ";`${@}`",
  ";-@",
  "«type A = {\n a: 1\n}\n»;[@]",
  "«type B = string;\n»;(@)",
  "«interface C {\n a: 1\n}\n»var i = @",
  "«declare const D: 1\n»;(@)",
  "var j = @« as\n number»",
  "var k = @«!»« satisfies number»",
  "var l = ((x«: {\n a?: 1\n}»)«: Array<\n number\n>» => [@])({})",
  "var m = await (async «<\n T\n>»() => @)()",
  "var n = (() => { return «<\n T,\n>»() => @ })()()",
  "var o = new Map«<string,\n number>»([['a', @]])",
  "Array.of«<number>»(@)",
  "{ «enum E {\n A = 1,\n B\n}\n»@ }",
  "new (class { «private readonly »p«: number» = @\n constructor(«public »q«?: 1») { @ } })()",
];

const WRAPPERS = [
  "BODY\nreturn 7",
  "BODY\n7 // the end",
  "BODY\n;(\nvoid 0, 7\n);;",
  "'use strict'\nBODY\nreturn 7",
  "async ()«: Promise<number>» => {\nBODY\nreturn 7 }",
  ";(async () => {\nBODY\nreturn 7 })()",
  "async function () {\nBODY\nreturn 7 }",
  "async  function\n() {\nBODY\nreturn 7 };",
  "export\ndefault\nasync function () {\nBODY\nreturn 7 }",
  "export default async function go() {\nBODY\nreturn 7 }",
  "var z = @\nconst go = async () => {\nBODY\nreturn 7 }\nexport default go",
  "var z = @\nasync function go() {\nBODY\nreturn 7 }\nexport { go as default }",
  "export async function main() {\nBODY\nreturn 7 }",
  "async function main() {\nBODY\nreturn 7 }\nmain().catch(console.error)",
  "async function main() {\nBODY\nreturn 7 }\nvoid main()",
  "async function main() { return inner() }\nasync function inner() {\nBODY\nreturn 7 }",
  "async function inner() {\nBODY\nreturn 7 }\nexport default function main() { return inner() }",
];

const PROSE = ["", "\n", "Here's the `program`:\n", "Sure.\n", "Code:\n\n", "Done\n", "## Plan\n1. Run it\n"];

const fence = fc
  .tuple(fc.constantFrom(...PROSE), fc.constantFrom("```", "````", "~~~"), fc.constantFrom("", "js", " typescript "))
  .chain(([prose, mark, language]) =>
    fc.constantFrom(`\n${mark}`, `\n${mark} \n\nIt's 7.`).map((end) => [`${prose}${mark}${language}\n`, end]),
  );

const program = fc
  .record({
    body: fc.array(fc.constantFrom(...STATEMENTS), { minLength: 1, maxLength: 4 }),
    wrapper: fc.constantFrom(...WRAPPERS),
    lead: fc.constantFrom("", "\n", "#!/usr/bin/env pawl\n", "// it's a plan\n", "/** Runs.\n */ "),
    around: fc.oneof(fc.constant(["", ""]), fence),
    typed: fc.boolean(),
    mark: fc.constantFrom("", "\ufeff"),
    lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
  })
  .map(({ body, wrapper, lead, around, typed, mark, lineEnd }) => {
    const whole = around.join(lead + wrapper.replace("BODY", () => body.join("\n")));
    const lines = whole.replace(/«([^»]*)»/g, typed ? "$1" : "").split("\n");
    return mark + lines.map((line, index) => line.replaceAll("@", `at(${index + 1})`)).join(lineEnd);
  });

const callsIn = (lines: string[]) => lines.map((line) => line.match(/\bat\(\d+\)/g)?.join() ?? "");

fuzz("in any wrapper, each statement runs once, on the line where it was written", 400, program, async (source) => {
  const body = normalize(source);
  const ran: string[] = [];
  const value = await new AsyncFunction("at", body)((line: number) => ran.push(`at(${line})`));
  expect(value).toBe(7);
  expect(ran.sort()).toEqual(source.match(/\bat\(\d+\)/g)?.sort());
  expect(callsIn(body.split("\n")).join("\n").trimEnd()).toBe(callsIn(linesOf(source)).join("\n").trimEnd());
});

const WORDS = [
  "```",
  "export ",
  "default ",
  "import ",
  "function ",
  "=>",
  "<",
  ">",
  "(",
  ")",
  "/*",
  "//",
  "void ",
  ";",
];

fuzz(
  "a damaged program is a syntax error on one of its lines, or a body",
  400,
  mutated(program, WORDS),
  async (source) => {
    const { value, error } = await outcomeOf(() => normalize(source));
    if (!error) return expect(() => new AsyncFunction(value as string)).not.toThrow();
    expect(error).toMatchObject({ code: "syntax", line: expect.any(Number) });
    expect((error as { line?: number }).line).toBeLessThanOrEqual(linesOf(source).length);
  },
);
