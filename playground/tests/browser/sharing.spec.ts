import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { fromRoot } from "../native";
import { expect, Playground, test } from "../playground";

const FIXTURE = readFileSync(fromRoot("playground/tests/fixtures/link-v1.txt"), "utf8").trim();
const MINE = "/* mine */ init { skip }";

test("a link shows the same step of the same counterexample in a fresh profile", async ({ app, browser }) => {
  await app.field("Defines").fill("N=2");
  await app.field("Seed").fill("11");
  await app.check();
  await app.field("Step").fill("9");
  await expect(app.heading("Step 9")).toBeVisible();
  const state = await app.field("State").innerText();

  const colleague = new Playground(await browser.newPage());
  await colleague.page.goto(await app.shareLink());
  await expect(colleague.heading(/^Deadlock after/)).toBeVisible();
  await expect(colleague.field("State")).toHaveText(state, { useInnerText: true });
  await expect(colleague.field("Defines")).toHaveValue("N=2");
  await expect(colleague.field("Seed")).toHaveValue("11");
  await colleague.page.close();
});

test("a link of version 1 opens, and even changing it leaves saved work alone", async ({ app, page, site }) => {
  await app.type(MINE);
  await page.goto(`${site}#${FIXTURE}`);
  await expect(app.heading("Deadlock after 3 steps")).toBeVisible();
  await expect(app.heading("Step 2")).toBeVisible();
  await page.goto(site);
  await expect(app.editor()).toHaveText(MINE);

  await page.goto(`${site}#${FIXTURE}`);
  await expect(app.heading("Step 2")).toBeVisible();
  await app.type("/* theirs, changed */");
  await expect(page).toHaveURL(site);
  await page.reload();
  await expect(app.editor()).toHaveText("/* theirs, changed */");
  await app.button("Models").click();
  await app.button(/^request_broker.pml/).click();
  await expect(app.editor()).toHaveText(MINE);
});

test("a link that cannot be opened gets a message", async ({ app, page, site }) => {
  const packed = (text: string) => `v1=${gzipSync(text).toString("base64url")}`;
  const links: [string, string][] = [
    [FIXTURE.slice(0, -9), "damaged"],
    [`${FIXTURE.slice(0, 99)}AAAA${FIXTURE.slice(103)}`, "damaged"],
    ["v1=%%%", "damaged"],
    [packed('{"project":{"files":[]}}'), "damaged"],
    [packed(" ".repeat(20 << 20)), "too large"],
    [`v1=${"A".repeat(600_000)}`, "too large"],
    ["v2=AAAA", "newer"],
  ];
  await app.type(MINE);
  for (const [fragment, message] of links) {
    await page.goto(`${site}#${fragment}`);
    await expect(app.alert()).toContainText(message);
    await app.button("Dismiss").click();
    await expect(app.editor()).toHaveText(MINE);
  }
});
