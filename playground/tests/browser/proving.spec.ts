import { readFileSync } from "node:fs";

import { expect, Playground, test } from "../playground";
import { expectUsable } from "../usable";

const choice = (app: Playground, name: string) => app.page.getByRole("combobox", { name });
const graph = (app: Playground) => app.page.getByRole("application", { name: "Abstract state graph" });

async function runPlainLoop(app: Playground, refine: string): Promise<void> {
  await app.openExample("Driver's lock");
  await app.chooseEngine("cegar");
  await choice(app, "First predicates").selectOption("given");
  await choice(app, "Refinement").selectOption(refine);
  await app.check();
}

test("Bakery is proved with no hints, and its certificate is saved", async ({ app }) => {
  await app.openExample("Bakery algorithm");
  await app.check();
  await expect(app.verdict("mutex")).toContainText("Holds");
  await expect(app.region("Invariant")).toContainText("ticket");
  expect(readFileSync(await app.download("Download the certificate as FTS"), "utf8")).toContain("ann_ticket");
  expect(readFileSync(await app.download("Download the certificate as SMT-LIB"), "utf8")).toContain("(check-sat)");
});

test("each round shows its graph, and a spurious path is marked on it", async ({ app }) => {
  await runPlainLoop(app, "interpolate");
  await expect(app.verdict("discipline")).toContainText(/Holds.*rounds/);
  await app.button("Round 1").click();
  await expect(app.region("Round 1")).toContainText(/Spurious path.*Added to rule it out.*served/);
  await expect(graph(app).locator(".spurious .edge.taken").first()).toBeAttached();
  await app.region("Round 1").getByRole("button").first().click();
  await expect(app.region("Round 1")).toContainText(/After step 1.*at = poll/);
  expect(readFileSync(await app.download("Download the chart as SVG"), "utf8")).toContain("at = poll");

  await app.region("Rounds").getByRole("row").last().click();
  await expect(graph(app)).toContainText("served");
  await expect(graph(app).locator(".taken")).toHaveCount(0);
});

test("a predicate is refused at its field, added, kept, shared and removed", async ({ app, page, browser }) => {
  await runPlainLoop(app, "none");
  await expect(app.verdict("discipline")).toContainText("Inconclusive");
  await expect(app.verdict("discipline")).not.toContainText("--");
  const field = app.field("Try a predicate of your own");
  await field.fill("served = sean");
  await field.press("Enter");
  await expect(field).toHaveAccessibleDescription(/sean/);
  await expect(app.field("Added predicates")).toHaveCount(0);
  await field.fill("served = seen");
  await app.button("Add and check").click();
  await expect(app.verdict("discipline")).toContainText("Holds");

  await page.reload();
  const colleague = new Playground(await browser.newPage());
  await colleague.page.goto(await app.shareLink());
  await expect(choice(colleague, "First predicates")).toHaveValue("given");
  await expect(choice(colleague, "Refinement")).toHaveValue("none");
  await expect(colleague.field("Added predicates")).toHaveText("served = seen");
  await colleague.page.close();

  await app.button("Remove served = seen").click();
  await app.check();
  await expect(app.verdict("discipline")).toContainText("Inconclusive");
});

test("a proof and a counterexample take turns", async ({ app }) => {
  await app.openExample("Braking robot");
  await app.check();
  await expect(app.chart()).toBeVisible();
  await app.button("Show the proof").last().click();
  await expect(app.region("Invariant")).toBeVisible();
  await app.button("Show the run").click();
  await expect(app.chart()).toBeVisible();
});

test("bounded model checking shows its depth, and can be stopped", async ({ app }) => {
  await app.button("Models").click();
  await app.button(/^New transition system/).click();
  await app.type(
    "Transition System far\nlocal n : int where n = 0\nTransition up: assign n := n + 1\nInvariant near: n != 1000000",
  );
  await app.chooseEngine("bmc");
  await app.check();
  await expect(app.region("Results")).toContainText(/Depth[1-9][\d,]*Memory/);
  await app.button("Stop").click();
  await expect(app.verdict("near")).toContainText(/Inconclusive: stopped.*depth [1-9]/);
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 360],
] as const) {
  test(`the reasoning is usable in ${colorScheme} at ${width} pixels`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 860 });
    await runPlainLoop(app, "wp");
    await app.button("Round 1").click();
    await app.button("Add and check").click();
    await expect(graph(app)).toBeVisible();
    await expectUsable(page);
  });
}
