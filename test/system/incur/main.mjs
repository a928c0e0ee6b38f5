import { appendFileSync } from "node:fs";
import { createShop } from "./shop.mjs";

const { SHOP_DISCOVERY, SHOP_LOG, SHOP_LINGERS } = process.env;
if (SHOP_LINGERS) setInterval(() => {}, 1000);
await createShop({ discovery: SHOP_DISCOVERY, note: (line) => appendFileSync(SHOP_LOG, `${line}\n`) }).serve();
