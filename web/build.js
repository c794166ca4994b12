// node build.js FOLDER: writes the page's files there, for cmake/dashboard.cmake to embed.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = import.meta.dirname;
const folder = process.argv[2];
if (!folder) throw new Error("usage: node build.js FOLDER");

/** The notices that the bundled libraries' licenses ask for. */
const notices = ["preact", "uplot"]
  .map((name) => `${name}\n${readFileSync(join(here, "node_modules", name, "LICENSE"), "utf8")}`)
  .join("\n");

const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: { app: "src/main.tsx" },
  outdir: resolve(folder),
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox121", "safari16.4"],
  footer: { js: `/*\n${notices}*/` },
  write: false,
  logLevel: "warning",
});

mkdirSync(folder, { recursive: true });
for (const { path, contents } of outputFiles) writeFileSync(`${path}.gz`, gzipSync(contents, { level: 9 }));
for (const name of ["index.html", "icon.svg"]) copyFileSync(join(here, "src", name), join(folder, name));
