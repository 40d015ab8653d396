// Files, and work that is kept.

import { readdirSync, readFileSync } from "node:fs";

import { fromRoot } from "../native";
import { expect, Playground, serve, test } from "../playground";

test("the gallery has every example, with what to notice", async ({ app }) => {
  await app.button("Models").click();
  const count = readdirSync(fromRoot("examples")).filter((name) => /\.(pml|aut|fts)$/.test(name)).length;
  await expect(app.field("Examples").locator("span")).toHaveText(Array<RegExp>(count).fill(/\w+ \w+/));
});

test("a model of two files is checked, kept and downloaded", async ({ app, page }) => {
  await app.type('#include "limit.h"\ninit { assert(LIMIT == N) }');
  await expect(app.field("Problems")).toContainText("limit.h");
  await app.button("Add a file").click();
  await app.field("Name").fill("limit.h");
  await app.button("Save").click();
  await app.type("#define LIMIT 3");
  await app.field("Defines").fill("N=3");

  await page.reload();
  await app.check();
  await expect(app.verdict("safety")).toContainText("Holds");
  await app.button("limit.h").click();
  expect(readFileSync(await app.download("Download this file"), "utf8")).toBe("#define LIMIT 3");
  await app.button("Rename or remove this file").click();
  await app.button("Remove the file").click();
  await expect(app.field("Problems")).toContainText("limit.h");
});

test("dropped files make a new model, in any common encoding, and earlier work stays", async ({ app, page }) => {
  await app.type("/* mine */ init { skip }");
  const files = {
    "part.inc": [...Buffer.from("\ufeffbyte size;", "utf16le")],
    "whole.pml": [...Buffer.from('/* café */\n#include "part.inc"\ninit { size++ }', "latin1")],
  };
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of Object.entries(files)) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, files);
  await app.editor().dispatchEvent("drop", { dataTransfer });
  await expect(app.editor()).toContainText("café");
  await app.check();
  await expect(app.verdict("safety")).toContainText("Holds");

  await app.button("Models").click();
  await app.button(/^request_broker.pml/).click();
  await expect(app.editor()).toHaveText("/* mine */ init { skip }");
});

test("two tabs do not overwrite each other's changes", async ({ app, context, site }) => {
  await app.type("/* one */");
  const other = new Playground(await context.newPage());
  await other.page.goto(site);
  await expect(other.editor()).toHaveText("/* one */");
  const kept = () => app.page.evaluate(() => JSON.stringify(localStorage));
  await other.type("/* two */");
  await expect.poll(kept).toContain("/* two */");
  await app.type("/* three */");
  await expect.poll(kept).toContain("/* three */");
  expect(await kept()).toContain("/* two */");
});

test("work saved in version 1 opens, and an entry that cannot be read is left alone", async ({ app, page }) => {
  const fixture = readFileSync(fromRoot("playground/tests/fixtures/storage-v1.json"), "utf8");
  const stored = { ...(JSON.parse(fixture) as object), "gimlet.work.later": '{"version":99}' };
  await page.evaluate((stored) => Object.assign(localStorage, stored), stored);
  await page.reload();
  await expect(app.field("Seed")).toHaveValue("5");
  await app.check();
  await expect(app.heading("Deadlock after 3 steps")).toBeVisible();
  await app.type("init { skip }");
  expect(await page.evaluate(() => localStorage.getItem("gimlet.work.later"))).toBe('{"version":99}');
});

test("after one visit the site works offline", async ({ page, context }) => {
  const server = await serve();
  await page.goto(server.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
  await server.close();
  await context.setOffline(true);

  await page.reload();
  const app = new Playground(page);
  await app.openExample("Dining philosophers");
  await app.check();
  await expect(app.heading("Deadlock after 8 steps")).toBeVisible();
});
