import { Option } from "commander";
import { ROLES, type Role } from "../../api/wire/protocol.ts";
import { type Context, type DefineCommand, EXIT } from "../context.ts";
import { projectOf } from "../project.ts";
import { table, toSeconds } from "../table.ts";

type Tokens = typeof import("../../http/tokens.ts");

export const define: DefineCommand = (command, perform) => {
  function withTokens(work: (tokens: Tokens, home: string, context: Context) => void): Promise<void> {
    return perform(async (context) => {
      const { home } = await projectOf(context);
      work(await import("../../http/tokens.ts"), home, context);
      return EXIT.done;
    });
  }

  command.description('make, list and revoke named tokens for "pawl serve"');
  command
    .command("create")
    .description("make a token and print it, this once")
    .argument("<name>", "small letters, digits, hyphens and underscores")
    .addOption(
      new Option("--role <role>", "an agent runs programs; an operator also decides").choices(ROLES).default("agent"),
    )
    .option("--principal <name>", "whom its runs belong to (default: the token's name)")
    .option("--scope <glob...>", "the tools that its programs may see (default: all)")
    .action((name: string, flags: { role: Role; principal?: string; scope?: string[] }) =>
      withTokens(({ createToken }, home, { output, json }) => {
        const identity = { name, principal: name, ...flags };
        const token = createToken(home, identity);
        if (json) output.json({ ...identity, token });
        else output.print(token);
      }),
    );
  command
    .command("list")
    .description("list the named tokens")
    .action(() =>
      withTokens(({ listTokens }, home, { output, json }) => {
        const tokens = listTokens(home);
        const rows = tokens.map(({ name, role, principal = "", scope = ["*"], createdAt }) => [
          name,
          role,
          principal,
          scope.join(" "),
          toSeconds(createdAt),
        ]);
        if (json) output.json(tokens);
        else if (tokens.length === 0) output.note('There are no named tokens. Make one with "pawl token create NAME".');
        else output.print(table(["NAME", "ROLE", "PRINCIPAL", "SCOPE", "CREATED"], rows));
      }),
    );
  command
    .command("revoke")
    .description("revoke a token; a running server refuses it from now on")
    .argument("<name>")
    .action((name: string) =>
      withTokens(({ revokeToken }, home, { output, json }) => {
        revokeToken(home, name);
        if (json) output.json({ revoked: name });
        else output.print(`Revoked ${name}.`);
      }),
    );
};
