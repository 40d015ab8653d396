// Serves the built site, and drives it as a user does.

import { test as base, expect, type Page } from "@playwright/test";
import { preview } from "vite";

import { fromRoot } from "./native";

/** Under a sub-path, with no fallback for a missing file, as a plain static host would. */
export async function serve() {
  const server = await preview({
    configFile: false,
    root: fromRoot("playground"),
    appType: "mpa",
    base: "/any/sub/path/",
    preview: { host: "127.0.0.1", port: 0 },
  });
  return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
}

export class Playground {
  constructor(readonly page: Page) {}

  button = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true });
  field = (label: string) => this.page.getByLabel(label, { exact: true });
  region = (name: string) => this.page.getByRole("region", { name, exact: true });
  heading = (name: string | RegExp) => this.page.getByRole("heading", { name });
  verdict = (property: string) => this.field("Verdicts").getByRole("listitem").filter({ hasText: property });
  editor = () => this.field("Model source");
  chart = () => this.page.getByRole("application", { name: "Sequence chart" });
  alert = () => this.page.getByRole("alert");

  async openExample(title: string): Promise<void> {
    await this.button("Models").click();
    await this.field("Examples").getByText(title, { exact: true }).click();
  }

  async type(text: string): Promise<void> {
    await this.editor().press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async chooseEngine(engine: string): Promise<void> {
    await this.page.getByRole("combobox", { name: "Engine" }).selectOption(engine);
  }

  async check(): Promise<void> {
    await this.button("Check").click();
  }

  async shareLink(): Promise<string> {
    await this.button("Share").click();
    const link = await this.field("Link").inputValue();
    await this.button("Close").click();
    return link;
  }

  /** Returns the path of the saved file. */
  async download(button: string): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    const path = test.info().outputPath(download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }
}

export const test = base.extend<{ app: Playground }, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await serve();
      await use(server.url);
      await server.close();
    },
    { scope: "worker" },
  ],

  // Every test also shows that the page throws nothing, and asks for nothing outside its own folder.
  app: async ({ page, context, site }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => request.url().startsWith(site) || faults.push(request.url()));
    await page.goto(site);
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
});

export { expect };
