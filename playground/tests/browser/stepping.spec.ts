import { readFileSync } from "node:fs";

import { gimlet } from "../native";
import { expect, test } from "../playground";

const STUCK = `chan link = [1] of { byte };
byte total;
active proctype giver() {
    link!7
}
active proctype taker() {
    link?total;
    link?total
}`;

test("the first screen's button finds a deadlock", async ({ app }) => {
  await app.check();
  await expect(app.heading("Deadlock after 47 steps")).toBeVisible();
  await expect(app.region("Blocked")).toContainText("results[_pid]?reply");
  await expect(app.chart().locator(".lane")).toHaveCount(5);
  await expect(app.chart()).toBeFocused();
});

test("the keyboard steps through a deadlock", async ({ app, page }) => {
  await app.type(STUCK);
  await app.check();
  await expect(app.heading("Deadlock after 2 steps")).toBeVisible();
  await expect(page.locator(".line-blocked")).toHaveText("link?total");
  await expect(app.chart().locator(".message title")).toHaveText("link: 7, sent at step 1, received at step 2");

  await page.keyboard.press("Home");
  await expect(app.heading("Initial state")).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".line-current")).toHaveText("link!7");
  await expect(app.region("Channels").locator("mark")).toHaveText("[7]");
  await expect(app.region("Variables")).toContainText("total0");
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".line-current")).toHaveText("link?total;");
  await expect(app.region("Variables").locator("mark")).toHaveText("7");
  await page.keyboard.press("ArrowLeft");
  await expect(app.region("Current step")).toContainText("giver:0");
  await expect(app.region("Variables")).toContainText("total0");
});

test("a lasso marks its cycle, and stepping goes round it", async ({ app, page }) => {
  await app.type("byte x; init { x = 1; do :: x = 2; x = 1 od }\nltl reset { []<> (x == 0) }");
  await app.check();
  await expect(app.heading("Violated by a cycle of 2 steps, after 1")).toBeVisible();
  await expect(app.chart().locator(".cycle-band").first()).toBeVisible();
  await expect(app.chart()).toContainText("cycle: back to 2");
  await page.keyboard.press("ArrowRight");
  await expect(app.heading("Step 2")).toContainText("in the cycle");
});

test("the user takes over in the middle, and comes back", async ({ app }) => {
  await app.type("byte x; init { x = 1; if :: x = 2 :: x = 3 fi; assert(x == 3) }");
  await app.check();
  await expect(app.heading("Assertion fails after 3 steps")).toBeVisible();
  await app.field("Step").fill("1");
  await app.button("Take over from here").click();
  await app.button("init:0 x = 3").click();
  await expect(app.region("Variables").locator("mark")).toHaveText("3");
  await app.button("100 random moves").click();
  await expect(app.region("Next move")).toContainText("Every process has ended");

  await app.button("Back to the counterexample").click();
  await expect(app.heading("Assertion fails after 3 steps")).toBeVisible();
  await expect(app.region("Variables")).toContainText("x2");
});

test("a simulation starts in the initial state, and runs into the deadlock", async ({ app }) => {
  await app.type(STUCK);
  await app.button("Simulate").click();
  await expect(app.heading("Initial state")).toBeVisible();
  await app.button("giver:0 link!7").click();
  await expect(app.heading("Step 1")).toBeVisible();
  await app.button("Random move").click();
  await expect(app.region("Next move")).toContainText("Nothing can move");
});

test("of 10,000 steps and 200 processes, only what is in view is drawn", async ({ app, page }) => {
  await app.type(`chan ring[200] = [1] of { short };
    active [200] proctype node() {
      short hops;
      end: do :: ring[_pid]?hops -> assert(hops < 3400); ring[(_pid + 1) % 200]!hops + 1 od
    }
    init { ring[0]!1 }`);
  await app.check();
  await expect(app.heading("Assertion fails after 10,200 steps")).toBeVisible();
  await expect(app.chart()).toContainText("node:199");
  await app.field("Step").fill("5000");
  await app.chart().focus();
  for (let step = 0; step < 30; step++) await page.keyboard.press("ArrowUp");
  await expect(app.heading("Step 4,970")).toBeVisible();
  await expect(app.chart().locator(".row.current .number")).toHaveText("4970");
  await expect(app.chart().locator(".event.current circle")).toBeInViewport();
  expect(await page.locator("*").count()).toBeLessThan(2000);
});

test("markup in a model is shown as text, on the page and in a saved chart", async ({ app, page }) => {
  const markup = "<b id=made>&amp;</b>";
  await app.type(`init { printf("${markup}"); assert(false) }`);
  await app.check();
  await app.chart().press("ArrowUp");
  await expect(app.region("Current step").locator("samp")).toHaveText(markup);
  await expect(app.chart()).toContainText(markup);
  await expect(page.locator("#made")).toHaveCount(0);

  const svg = readFileSync(await app.download("Download the chart as SVG"), "utf8");
  const parsed = await page.evaluate((text) => {
    const file = new DOMParser().parseFromString(text, "image/svg+xml");
    return {
      root: file.documentElement.tagName,
      strays: file.querySelectorAll("b, parsererror").length,
      text: file.documentElement.textContent,
    };
  }, svg);
  expect(parsed).toEqual({ root: "svg", strays: 0, text: expect.stringContaining(markup) });
});

test("trails pass between the page and the command line", async ({ app, page }) => {
  await app.check();
  const replayed = gimlet("replay", "request_broker.pml", await app.download("Download the trail"));
  expect([replayed.status, replayed.stderr]).toEqual([1, ""]);

  const path = test.info().outputPath("native.trail");
  gimlet("check", "philosophers.pml", "-DN=3", "--trail", path);
  await page.locator("input[type=file]").setInputFiles(path);
  await expect(app.alert()).toContainText("belongs to another model");
  await app.openExample("Dining philosophers");
  await page.locator("input[type=file]").setInputFiles(path);
  await expect(app.heading("Deadlock after 6 steps")).toBeVisible();
});
