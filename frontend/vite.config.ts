import { defineConfig } from "vite";

export default defineConfig({
  base: "/static/app/",
  build: {
    outDir: "../workbench/static/app",
    emptyOutDir: true,
    manifest: "manifest.json",
    license: { fileName: "third-party-notices.txt" },
    modulePreload: { polyfill: false },
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    rolldownOptions: { input: ["src/site.ts", "src/editor.ts", "src/review.ts", "src/writing.ts"] },
  },
});
