import { systemClock } from "../journal/clock.ts";
import { createMemoryStore } from "./memory.ts";
import { describeStore } from "./store.suite.ts";

describeStore("the memory store", async () => {
  let now = 0;
  return {
    store: createMemoryStore({ clock: { ...systemClock, now: () => now } }),
    async pass(ms) {
      now += ms;
    },
  };
});
