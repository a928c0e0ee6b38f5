import { join } from "node:path";
import Libsql from "libsql";

/**
 * The floor for anything durable: `count` inserts of one small row, each its own commit, in WAL mode at FULL.
 * @param {import("./main.mjs").Context} context
 * @param {number} count
 * @returns {import("./measure.mjs").Contender}
 */
export function bareCommits({ folder, defer }, count) {
  const database = new Libsql(join(folder, "bare.db"));
  defer(() => database.close());
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  database.exec("CREATE TABLE log (record TEXT)");
  const insert = database.prepare("INSERT INTO log VALUES (?)");
  const parameters = ["x".repeat(100)];
  return {
    expected: count,
    run() {
      let inserted = 0;
      for (let n = 0; n < count; n++) inserted += insert.run(parameters).changes;
      return inserted;
    },
  };
}
