import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { cachedFolder } from "./cache.js";

const LLAMA_BUILD = 9222;

export const MODELS = {
  "135m": { repo: "HuggingFaceTB/SmolLM2-135M-Instruct", quantization: "Q8_0", context: 4096 },
  "360m": { repo: "HuggingFaceTB/SmolLM2-360M-Instruct", quantization: "Q8_0", context: 4096 },
  "1.7b": { repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct", quantization: "Q8_0", context: 4096 },
  // On a CPU without F16C, as conda-forge's build assumes, 32 bits run several times faster than 16.
  gpt2: { repo: "openai-community/gpt2", quantization: "F32", context: 1024 },
} as const;
export type ModelName = keyof typeof MODELS;

const run = promisify(execFile);
const besideThisFile = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

function folderOnPath(program: string): string | undefined {
  return (process.env.PATH ?? "").split(delimiter).find((folder) => existsSync(join(folder, program)));
}

/** The folder that holds llama-server and llama-quantize. Installs them if there is none. */
export async function prepareLlama(): Promise<string> {
  const given = process.env.ROLLGRADE_LLAMA_BIN;
  if (given && !existsSync(join(given, "llama-server"))) {
    throw new Error(`ROLLGRADE_LLAMA_BIN must name the folder that holds llama-server; ${given} has none.`);
  }
  const found = given || folderOnPath("llama-server");
  if (found) return found;
  const installed = await cachedFolder(`llama.cpp-${LLAMA_BUILD}`, async (folder) => {
    if (!folderOnPath("micromamba")) {
      throw new Error(
        "Found no llama-server, and no micromamba to install it with. Put either on PATH, " +
          "or set ROLLGRADE_LLAMA_BIN to the folder that holds llama-server.",
      );
    }
    const spec = `llama.cpp=${LLAMA_BUILD}=cpu*`;
    // micromamba wants to make the folder itself.
    await rm(folder, { recursive: true });
    await run("micromamba", ["create", "--yes", "--quiet", "--prefix", folder, "-c", "conda-forge", spec]);
  });
  return join(installed, "bin");
}

/** The path of the model's GGUF file. Downloads and converts the model if need be. */
export async function prepareModel(name: ModelName, llamaFolder: string): Promise<string> {
  const { repo, quantization } = MODELS[name];
  const prepared = await cachedFolder(`${name}-${quantization}`, async (folder) => {
    const [full, final] = [join(folder, "full.gguf"), join(folder, "model.gguf")];
    await run(await prepareConverter(), [besideThisFile("convert.py"), repo, full]);
    await run(join(llamaFolder, "llama-quantize"), [full, final, quantization]);
    await rm(full);
  });
  return join(prepared, "model.gguf");
}

async function prepareConverter(): Promise<string> {
  const pythonIn = (folder: string): string => join(folder, "bin", "python");
  const environment = await cachedFolder("converter", async (folder) => {
    await run(process.env.ROLLGRADE_PYTHON || "python3", ["-m", "venv", folder]);
    const requirements = besideThisFile("requirements.txt");
    await run(pythonIn(folder), ["-m", "pip", "install", "--quiet", "--no-compile", "-r", requirements]);
  });
  return pythonIn(environment);
}
