import { defineConfig } from 'vite';

export default defineConfig({
  // Relative to the page's <base>, which the service sets from PUBLIC_URL.
  base: './',
  build: {
    outDir: '../dist/dashboard',
    emptyOutDir: true,
    chunkSizeWarningLimit: 700,
    license: { fileName: 'licenses.md' },
    // "use client" marks React's server components, and means nothing in a plain bundle.
    rolldownOptions: { onLog: (level, log, print) => log.code === 'MODULE_LEVEL_DIRECTIVE' || print(level, log) },
  },
});
