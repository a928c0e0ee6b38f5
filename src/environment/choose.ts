import type { Environment, EnvironmentInfo } from "./environment.ts";
import { createLocalEnvironment } from "./local/environment.ts";
import { createRemoteEnvironment, type RemoteAddress } from "./remote/environment.ts";
import { renewing } from "./remote/renewing.ts";

export interface EnvironmentSetting {
  /** `local`, `none`, a WebSocket URL, or a command that speaks on stdio. */
  environment?: string | { command: string; args?: readonly string[]; env?: Readonly<Record<string, string>> };
  token?: string;
  programs?: EnvironmentInfo["programs"];
}

/**
 * The setting comes first, then `PAWL_EXEC_SERVER_URL`; blank means local, and `none` gives undefined. Nothing is
 * started yet. Throws `invalid_argument` for an address that can never work.
 */
export function chooseEnvironment(
  setting: EnvironmentSetting,
  variables: Readonly<Record<string, string | undefined>>,
): Environment | undefined {
  const { environment, programs } = setting;
  const remote = (address: RemoteAddress): Environment =>
    renewing(() => createRemoteEnvironment(address, { programs }));
  if (typeof environment === "object") return remote(environment);

  const choice = environment?.trim() || variables.PAWL_EXEC_SERVER_URL?.trim() || "local";
  if (choice.toLowerCase() === "none") return undefined;
  if (choice.toLowerCase() === "local") return createLocalEnvironment({ programs });
  return remote({ url: choice, token: setting.token?.trim() || variables.PAWL_EXEC_TOKEN?.trim() });
}
