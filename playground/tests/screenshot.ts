// Makes the README's picture.

import { fromRoot } from "./native";
import { expect, test } from "./playground";

test("the request broker's deadlock", async ({ app, page }) => {
  await app.check();
  await app.chart().press("Home");
  for (let step = 0; step < 14; step++) await app.chart().press("ArrowDown");
  await expect(app.heading("Step 14")).toBeVisible();
  await page.screenshot({ path: fromRoot("docs/playground.png") });
});
