import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { InputError } from "../../errors.js";

export interface HubSettings {
  endpoint: string;
  token: string | undefined;
  cache: string;
  offline: boolean;
}

/** The settings that Hugging Face's own tools read, so that one login and one cache serve them and us. */
export function hubSettings(env: NodeJS.ProcessEnv = process.env): HubSettings {
  const folder = (path: string): string => path.replace(/^~(?=$|[\\/])/, homedir());
  const home = folder(env.HF_HOME || join(env.XDG_CACHE_HOME || "~/.cache", "huggingface"));
  const endpoint = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  if (!/^https?:\/\/[^@]+$/.test(endpoint) || !URL.canParse(endpoint)) {
    throw new InputError("HF_ENDPOINT must be an http or https address with no password in it.");
  }
  const token = (
    env.HF_TOKEN ||
    env.HUGGING_FACE_HUB_TOKEN ||
    savedToken(env.HF_TOKEN_PATH || join(home, "token"))
  ).trim();
  // fetch would quote a malformed header, token and all, in its error.
  if (/[^!-~]/.test(token))
    throw new InputError("HF_TOKEN holds a space or another character that no token has.");
  return {
    endpoint,
    token: token || undefined,
    cache: folder(env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE || join(home, "hub")),
    offline: [env.HF_HUB_OFFLINE, env.HF_DATASETS_OFFLINE].some((flag) =>
      /^(?:1|true|yes|on)$/i.test(flag ?? ""),
    ),
  };
}

function savedToken(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
