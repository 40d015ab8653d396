import { defineConfig } from "@playwright/test";

export default defineConfig({
  // Generous, as they only end a test that has failed: none measures time.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  workers: 2,
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 860 },
    actionTimeout: 30_000,
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
  },
  projects: [
    { name: "package", testDir: "tests/package" },
    { name: "browser", testDir: "tests/browser" },
    { name: "screenshot", testMatch: "tests/screenshot.ts", use: { deviceScaleFactor: 1.5 } },
  ],
});
