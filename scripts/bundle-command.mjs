// node scripts/bundle-command.mjs FOLDER: bundles the command with its dependencies, for the Python wheel.
// FOLDER/cli.mjs then needs nothing but Node. The optional peers are left out.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("../", import.meta.url));
const read = (...path) => readFileSync(resolve(root, ...path), "utf8");
const { dependencies, peerDependencies } = JSON.parse(read("package.json"));
const outdir = resolve(process.argv[2] ?? "out/command");

// Some graders load a library through `createRequire`, which a bundler cannot follow. Each such file gets a
// `createRequire` of its own, which knows the dependencies that the file names and loads them as lazily.
const lazyRequires = {
  name: "lazy-requires",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:module$/ }, ({ importer, namespace }) =>
      namespace === "file" && importer.startsWith(join(root, "src"))
        ? { path: importer.slice(root.length), namespace: "lazy" }
        : undefined,
    );
    onLoad({ filter: /^/, namespace: "lazy" }, ({ path }) => {
      const loaders = [...new Set(read(path).match(/"[\w@./-]+"/g))]
        .filter((text) =>
          Object.keys(dependencies).some((name) => `${JSON.parse(text)}/`.startsWith(`${name}/`)),
        )
        .map((text) => `${text}: () => require(${text})`);
      const contents = `const loaders = { ${loaders} }; export const createRequire = () => (name) => loaders[name]();`;
      return { contents, resolveDir: root };
    });
  },
};

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { cli: "src/cli/main.ts", "rollgrade-thread": "src/threads/rollgrade-thread.ts" },
  // One file each: split into chunks, a CommonJS library that is imported lazily loses its named exports.
  outdir,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: [...Object.keys(peerDependencies), "tinypool"],
  // The CommonJS libraries require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [lazyRequires],
  metafile: true,
  logLevel: "warning",
});

// The pool starts its threads from files of its own, so it goes whole, with its licence.
cpSync(join(root, "node_modules/tinypool"), join(outdir, "node_modules/tinypool"), { recursive: true });

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);
const licences = [...libraries].sort().map((folder) => {
  const { name, version, license } = JSON.parse(read(folder, "package.json"));
  const files = readdirSync(resolve(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => read(folder, file).trim())].join("\n\n");
});
writeFileSync(join(outdir, "LICENSES.txt"), `${licences.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
