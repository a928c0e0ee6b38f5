// The file that a worker thread starts from. It runs the script that the build makes of main.ts.
import { runScript } from "../../loading/kept-code.ts";

runScript(new URL("serve.js", import.meta.url), process.getBuiltinModule, { url: import.meta.url });
