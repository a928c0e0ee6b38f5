// One call returns far more than a model could read, and the program boils it down.
import { compareWithPeer } from "../sandboxes.mjs";

const REGIONS = ["north", "south", "east", "west", "central"];

/** @param {number} bytes The size of the rows as JSON. */
function makeOrders(bytes) {
  const orders = [];
  for (let size = 0, id = 0; size < bytes; id++) {
    const order = {
      id,
      customer: `customer-${(id * 7919) % 5000}`,
      region: REGIONS[id % REGIONS.length],
      status: id % 3 === 0 ? "open" : "shipped",
      cents: (id * 104_729) % 100_000,
      note: `Order ${id}, placed through the web shop`,
    };
    orders.push(order);
    size += JSON.stringify(order).length + 1;
  }
  return orders;
}

function openByRegion(orders) {
  const totals = {};
  for (const { region, cents } of orders.filter(({ status }) => status === "open")) {
    totals[region] = (totals[region] ?? 0) + cents;
  }
  return totals;
}

/** @type {import("../main.mjs").Group} */
export default (context) => {
  const orders = makeOrders(5_000_000);
  return compareWithPeer(context, { orders: { readOnly: true, run: async () => orders } }, [
    {
      name: "one 5 MB result, filtered and grouped",
      source: `return (${openByRegion})(await t.orders({}));`,
      expected: openByRegion(orders),
      rounds: 7,
      target: 0.35,
      goal: 0.25,
    },
  ]);
};
