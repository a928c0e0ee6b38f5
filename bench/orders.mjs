// Row data, and a job to do on it.
const REGIONS = ["north", "south", "east", "west", "central"];

/** @param {number} bytes The size of the rows as JSON. */
export function makeOrders(bytes) {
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

export function openByRegion(orders) {
  const totals = {};
  for (const { region, cents } of orders.filter(({ status }) => status === "open")) {
    totals[region] = (totals[region] ?? 0) + cents;
  }
  return totals;
}
