// The state graph, and the EDA's plot.

import { readFileSync } from "node:fs";

import { expect, test } from "../playground";
import { expectUsable } from "../usable";

test("the state graph has the counterexample on it, and follows the step", async ({ app, page }) => {
  await app.type("byte x; init { do :: x < 2 -> x++ :: x == 1 -> break od; x == 9 }");
  await app.chooseEngine("bfs");
  await app.check();
  await expect(app.heading("Deadlock after 3 steps")).toContainText("shortest");
  await app.button("State graph").click();
  await expect(page.locator(".graph .node")).toHaveCount(6);
  await expect(page.locator(".graph .edge.taken text")).toHaveText([/x < 2/, /x\+\+/, /x == 1/]);
  await expect(page.locator(".graph .node.current")).toContainText("a deadlock");

  await app.field("State graph").press("Home");
  await expect(page.locator(".graph .node.current")).toContainText("State 0");
  await page.locator(".graph .node.taken", { hasText: "State 2" }).click();
  await expect(app.heading("Step 2")).toBeVisible();
  expect(readFileSync(await app.download("Download the chart as SVG"), "utf8")).toContain("x++");
  await expectUsable(page);
});

test("a proof shows its graph, unless that is too large", async ({ app, page }) => {
  await app.openExample("Peterson's lock");
  await app.check();
  await expect(page.locator(".graph .node")).toHaveCount(38);
  await app.type("byte x; init { do :: x++ od }");
  await app.check();
  await expect(app.region("Results")).toContainText("too large to draw");
});

test("the EDA finds a deadlock, and links what it learned to the source", async ({ app, page }) => {
  await app.openExample("A needle in a haystack");
  await app.field("Defines").fill("N=24");
  await app.chooseEngine("eda");
  await app.check();
  await expect(app.verdict("safety")).toContainText("Learning (EDA)");
  await expect(app.heading("Deadlock after 48 steps")).toBeVisible();
  await app.button("Learning").click();
  await expect(page.getByRole("img", { name: "Fitness and best length" }).locator("polyline")).toHaveCount(3);
  await expectUsable(page);

  await expect(app.region("Strongest n-grams").locator("code").first()).toContainText("taken[FIRST]");
  await app.region("Strongest n-grams").getByRole("button", { name: "line 30" }).first().click();
  await expect(app.editor()).toBeFocused();
  await expect(page.locator(".cm-activeLineGutter")).toHaveText("30");
});

test("the EDA's plot grows while it runs", async ({ app, page }) => {
  await app.openExample("Dining philosophers");
  await app.field("Defines").fill("FIXED N=200");
  await app.chooseEngine("eda");
  await app.check();
  const plot = page.locator(".live").getByRole("img");
  const first = await plot.getAttribute("aria-label");
  await expect(plot).not.toHaveAttribute("aria-label", first ?? "");
  await app.button("Stop").click();
  await expect(app.verdict("safety")).toContainText("Inconclusive: stopped");
  await expect(app.button("Learning")).toHaveAttribute("aria-pressed", "true");
});
