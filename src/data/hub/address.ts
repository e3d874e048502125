import { InputError } from "../../errors.js";
import { DATA_FILE } from "./splits.js";

export interface HubRepo {
  /** `owner/name`. */
  repo: string;
  type: "model" | "dataset";
  /** A branch, tag or commit. The default is `main`. */
  revision?: string;
}

export interface HubAddress extends HubRepo {
  path?: string;
  /** It was a bare `owner/name`, which may also be a mistyped path. */
  guessed?: boolean;
}

const NAME = String.raw`\w[\w.-]*/\w[\w.-]*`;
const BARE = new RegExp(`^(?<repo>${NAME})(?:@(?<revision>.+))?$`);
const HF = new RegExp(
  `^hf:(?<slashes>//)?(?<dataset>datasets/)?(?<repo>${NAME})(?:@(?<revision>refs/\\w+/\\w+|[^/]+))?(?:/(?<path>.*))?$`,
);
const PAGE = new RegExp(
  `^https://(?:huggingface|hf)\\.co(?<slashes>/)(?<dataset>datasets/)?(?<repo>${NAME})(?:/(?:blob|resolve|tree)/(?<revision>[^/?]+)(?:/(?<path>[^?]*))?)?/?(?:\\?.*)?$`,
);

/** Reads `owner/name`, `hf://datasets/owner/name@revision/path` or the address of a page on the Hub. */
export function parseHubAddress(source: string): HubAddress | undefined {
  const bare = DATA_FILE.test(source) ? undefined : BARE.exec(source)?.groups;
  const parts = bare ?? (HF.exec(source) ?? PAGE.exec(source))?.groups;
  if (!parts) {
    if (!/^(?:hf:|\w{2,}:\/\/)/.test(source)) return undefined;
    throw new InputError(
      `Cannot read ${source}. Give a local path, OWNER/NAME or hf://datasets/OWNER/NAME/FILE.`,
    );
  }
  const decoded = (text?: string): string | undefined =>
    text?.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString()) ||
    undefined;
  return {
    repo: parts.repo as string,
    type: parts.slashes && !parts.dataset ? "model" : "dataset",
    revision: decoded(parts.revision),
    path: decoded(parts.path),
    guessed: bare !== undefined,
  };
}
