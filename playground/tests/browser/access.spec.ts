// Light and dark, wide and narrow, with a mouse and without.

import { expect, test } from "../playground";
import { expectUsable } from "../usable";

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 1440],
  ["light", 360],
] as const) {
  test(`axe finds nothing serious in ${colorScheme} at ${width} pixels`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 760 });
    await app.field("LTL formula").fill("[] (");
    await expect(app.field("Problems")).toContainText("error");
    await expectUsable(page);
    await app.field("LTL formula").clear();

    await app.check();
    await expect(app.region("Blocked")).toBeAttached();
    await expect(app.chart()).toBeInViewport();
    await expectUsable(page);
    await app.field("Step").fill("4");
    await app.button("Take over from here").click();
    await expect(app.button("Random move")).toBeAttached();
    await expectUsable(page);

    await app.button("Models").click();
    await expectUsable(page);
  });
}

test("the theme follows the system until it is switched, and is then kept", async ({ app, page }) => {
  const body = page.locator("body");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(body).not.toHaveCSS("background-color", "rgb(255, 255, 255)");
  await app.button("Switch between light and dark").click();
  await page.reload();
  await expect(body).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("the keyboard alone checks a model, and is not trapped in the editor", async ({ app, page }) => {
  await expect(app.editor()).toBeVisible();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(app.chart()).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await expect(app.heading("Step 46")).toBeVisible();

  await app.editor().focus();
  await page.keyboard.press("Tab");
  await expect(app.field("safety")).toBeFocused();
});
