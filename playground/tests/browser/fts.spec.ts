import { expect, Playground, test } from "../playground";

const PURSE = `Transition System purse
local coins : [0..3] where coins = 3 (* full *)
Transition spend[fee : [0..0]]:
  modvar coins
  modrel coins' < coins - fee
Invariant solvent: coins > 0`;

test("a transition system is coloured, checked, stepped and shared", async ({ app, page, browser }) => {
  await app.button("Models").click();
  await app.button(/^New transition system/).click();
  await app.type(PURSE);
  await expect(page.locator(".token-comment")).toHaveText("(* full *)");
  await expect(page.locator(".token-keyword").getByText("modrel")).toBeVisible();
  await app.check();
  await expect(app.heading("Invariant fails after 1 step")).toBeVisible();
  await expect(app.region("Current step")).toContainText("Chooses coins = 0");

  const colleague = new Playground(await browser.newPage());
  await colleague.page.goto(await app.shareLink());
  await expect(colleague.region("Current step")).toContainText("spend[0]");
  await colleague.page.close();

  await app.field("Step").fill("0");
  await app.button("Take over from here").click();
  await app.button("spend[0] coins = 2").click();
  await expect(app.region("Variables").locator("mark")).toHaveText("2");
});

test("a define makes the example fair enough", async ({ app }) => {
  await app.openExample("Shared printer");
  await app.check();
  await expect(app.verdict("served")).toContainText("Violated by a cycle");
  await app.field("Defines").fill("FIXED");
  await app.check();
  await expect(app.verdict("served")).toContainText("Holds");
});
