// Finds out why a test fails, and repairs the code once a person agrees.
const command = "python3 -B -m unittest test_cart";
const before = await shell.run({ command });
if (before.exitCode === 0) return "The test passes already.";

const { session, location, source } = await debug.start({
  adapter: "debugpy",
  module: "unittest",
  args: ["test_cart"],
  env: { PYTHONDONTWRITEBYTECODE: "1" },
  breakpoints: [{ path: "cart.py", line: 5 }],
});
const discount = await debug.evaluate({ session, expression: "discount" });
await debug.terminate({ session });
console.log(`${source}\nThe discount is ${discount.result}, where 5% of 2000 is 100.`);

await fs.edit({ path: "cart.py", oldText: "percent_off // 10", newText: "percent_off // 100" });
const after = await shell.run({ command });
return { before: before.exitCode, stoppedAt: location, discount: discount.result, after: after.exitCode };
