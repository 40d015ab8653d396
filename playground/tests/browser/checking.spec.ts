import { expect, type Playground, test } from "../playground";

async function openHugeModel(app: Playground): Promise<void> {
  await app.openExample("Dining philosophers");
  await app.field("Defines").fill("FIXED -DN=40");
  await app.chooseEngine("bfs");
}

test("a proof", async ({ app }) => {
  await app.openExample("Peterson's lock");
  await app.check();
  for (const property of ["safety", "mutual_exclusion", "no_starvation"]) {
    await expect(app.verdict(property)).toContainText("Holds");
  }
  await expect(app.chart()).toBeHidden();
});

test("properties, a formula and fairness decide what is checked", async ({ app }) => {
  await app.openExample("Fairness");
  await app.field("safety").uncheck();
  await app.check();
  await expect(app.verdict("job_done")).toContainText("Violated by a cycle");
  await expect(app.verdict("safety")).toHaveCount(0);

  await app.field("Weak fairness").check();
  await app.field("LTL formula").fill("[] (tick == 0)");
  await app.field("LTL formula").press("Control+Enter");
  await expect(app.verdict("job_done")).toContainText("Holds");
  await expect(app.verdict("ltl_0")).toContainText("Violated");
});

test("a syntax error shows as it is typed, and goes when it is mended", async ({ app, page }) => {
  await app.type("byte count;\ninit { /* 🙂 */ cuont++ }");
  await expect(app.field("Problems")).toContainText("line 2");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("cuont");
  await expect(page.locator(".token-type")).toHaveText("byte");
  await app.check();
  await expect(app.alert()).toContainText("The model has errors");

  await app.type("byte count;\ninit { count++ }");
  await expect(app.field("Problems")).toBeEmpty();
  await app.check();
  await expect(app.verdict("safety")).toContainText("Holds");
});

test("a long check shows its progress, and Stop gives a verdict", async ({ app }) => {
  await openHugeModel(app);
  await app.field("Memory, MiB").fill("2000");
  await app.check();
  await expect(app.region("Results")).toContainText(/States[1-9][\d,]+States a second[1-9][\d,]+Memory[1-9]/);
  await app.button("Stop").click();
  await expect(app.verdict("safety")).toContainText("Inconclusive: stopped");
  await expect(app.button("Check")).toBeVisible();
});

test("a spent budget is a verdict, and the page goes on", async ({ app }) => {
  await expect(app.field("Memory, MiB")).toHaveValue("256");
  await openHugeModel(app);
  await app.field("Memory, MiB").fill("4");
  await app.check();
  await expect(app.verdict("safety")).toContainText("Inconclusive: memory budget spent");
  await expect(app.verdict("safety")).not.toContainText("--memory");

  await app.field("Defines").fill("FIXED");
  await expect(app.region("Results")).toContainText("The model has changed");
  await app.check();
  await expect(app.verdict("safety")).toContainText("Holds");
});
