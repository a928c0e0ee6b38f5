// A program of its own, which await-host.sh runs once the host has ended.
import { killTrees } from "./kill-trees.ts";

const [mark, ...leaders] = process.argv.slice(1);
if (mark) killTrees(mark, leaders.map(Number));
