import { join } from "node:path";
import Libsql from "libsql";

/**
 * The floor for anything durable: `count` inserts of one small row, each its own commit, in WAL mode at FULL.
 * @param {import("./main.mjs").Context} context
 * @param {number} count
 * @param {number} gapMs How long to keep busy before each. A disk answers more slowly after a gap.
 * @returns {import("./measure.mjs").Contender}
 */
export function bareCommits({ folder, defer }, count, gapMs = 0) {
  const database = new Libsql(join(folder, `bare-${gapMs}.db`));
  defer(() => database.close());
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  database.exec("CREATE TABLE log (record TEXT)");
  const insert = database.prepare("INSERT INTO log VALUES (?)");
  const parameters = ["x".repeat(100)];
  return {
    expected: count,
    run() {
      let inserted = 0;
      for (let n = 0; n < count; n++) {
        for (const until = performance.now() + gapMs; performance.now() < until; );
        inserted += insert.run(parameters).changes;
      }
      return inserted;
    },
  };
}
