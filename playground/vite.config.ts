import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export default defineConfig({
  base: "./",
  build: { chunkSizeWarningLimit: 700 },
  worker: { format: "es" },
  plugins: [
    // A new release waits until the old one's tabs are closed, since they still start workers from its files.
    VitePWA({
      manifest: false,
      injectRegister: "script-defer",
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,svg,woff2}"],
        maximumFileSizeToCacheInBytes: 8 << 20,
        ignoreURLParametersMatching: [/./],
        navigateFallback: null,
        clientsClaim: true,
      },
    }),
  ],
});
