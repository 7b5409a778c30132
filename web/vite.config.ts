import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react()],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    // One file: it comes from this machine, and waiting for a second would cost more than parsing it.
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licenses.md" },
  },
});
