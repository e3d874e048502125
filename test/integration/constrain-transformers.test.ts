import { execFile, spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { Ajv } from "ajv";
import {
  compile,
  createLogitsProcessor,
  type LogitsProcessor,
  loadVocabulary,
  type Vocabulary,
} from "rollgrade/constrain";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cachedFolder } from "../../scripts/llama/cache.js";
import { PERSON_LARK, PERSON_SCHEMA, PHONE } from "../constrain/examples.js";
import { ROOT } from "../support/cli.js";
import { describeNeeding } from "../support/programs.js";

const run = promisify(execFile);
const python = process.env.ROLLGRADE_PYTHON ?? "python3";
const FIND_MODULES =
  "import importlib.util as u; assert all(map(u.find_spec, ['torch', 'transformers', 'onnx']))";
const canExport = spawnSync(python, ["-c", FIND_MODULES]).status === 0;

describeNeeding(
  "Python with torch, transformers and onnx",
  canExport,
  "SmolLM2-135M-Instruct in transformers.js",
  () => {
    let tokenizer: CallableFunction & Record<string, CallableFunction>;
    let model: Record<string, CallableFunction>;
    let vocabulary: Vocabulary;

    beforeAll(async () => {
      // At about 500 MB it is too large to be a dev dependency. Its install script only adds CUDA libraries.
      const [library, weights] = await Promise.all([
        cachedFolder("transformers.js-4.3.2", async (folder) => {
          await run("npm", [
            "install",
            "--prefix",
            folder,
            "--ignore-scripts",
            "--no-audit",
            "@huggingface/transformers@4.3.2",
          ]);
        }),
        cachedFolder("135m-onnx", async (folder) => {
          await run(python, [
            join(ROOT, "scripts/export-onnx.py"),
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            folder,
          ]);
        }),
      ]);
      const { AutoTokenizer, AutoModelForCausalLM } = createRequire(`${library}/`)(
        "@huggingface/transformers",
      );
      tokenizer = Object.assign(await AutoTokenizer.from_pretrained(weights), { padding_side: "left" });
      model = await AutoModelForCausalLM.from_pretrained(weights, {
        dtype: "fp32",
        session_options: { intraOpNumThreads: 1 },
      });
      vocabulary = await loadVocabulary(weights);
    });
    afterAll(() => model?.dispose());

    async function answer(questions: string[], processor?: LogitsProcessor, options = {}) {
      const prompts = questions.map(
        (question) => `<|im_start|>user\n${question}<|im_end|>\n<|im_start|>assistant\n`,
      );
      const inputs = tokenizer(prompts, { padding: true });
      const output = await model.generate({
        ...inputs,
        max_new_tokens: 90,
        logits_processor: processor && [processor],
        ...options,
      });
      return tokenizer.batch_decode(output.slice(null, [inputs.input_ids.dims[1], null]), {
        skip_special_tokens: true,
      });
    }

    it("answers in words when it is not constrained", async () => {
      expect(await answer(["What is the capital of France?"], undefined, { max_new_tokens: 9 })).toEqual([
        expect.stringContaining("Paris"),
      ]);
    });

    it("spells text as the model's own tokenizer does", () => {
      const text = "Zoë said:\n\t«東京 😀»  42";
      expect(`${Buffer.concat(tokenizer.encode(text).map(vocabulary.bytes))}`).toBe(text);
    });

    it("gives a phone number three times running and in a batch of four, from one processor", async () => {
      const processor = createLogitsProcessor(compile({ regex: PHONE }, vocabulary));
      const numbers = [];
      for (let round = 0; round < 3; round++)
        numbers.push(...(await answer(["Make up a phone number."], processor)));
      const batch = ["Your number?", "Make up a phone number in London.", "Repeat: 12345678", "Hello"];
      numbers.push(...(await answer(batch, processor)));
      expect(numbers).toEqual(Array(7).fill(expect.stringMatching(`^${PHONE}$`)));
      expect(numbers.slice(1, 3)).toEqual([numbers[0], numbers[0]]);
      expect(new Set(numbers.slice(3).map((number) => number.length)).size).toBeGreaterThan(1);
    });

    it("starts afresh when an output that was cut short is the next prompt", async () => {
      const processor = createLogitsProcessor(compile({ regex: "1234" }, vocabulary));
      const more = (input_ids: unknown) =>
        model.generate({ input_ids, max_new_tokens: 2, logits_processor: [processor] });
      const output = await more(await more(tokenizer("Count:").input_ids));
      expect(tokenizer.batch_decode(output)).toEqual(["Count:1212"]);
    });

    it("gives a person as JSON from a Lark grammar", async () => {
      const processor = createLogitsProcessor(compile({ lark: PERSON_LARK }, vocabulary));
      const [text] = await answer(["As JSON: Ana, 31 years old, 1.7 m tall, lives in Porto."], processor);
      expect(new Ajv().validate(PERSON_SCHEMA, JSON.parse(text)), text).toBe(true);
    });
  },
);
