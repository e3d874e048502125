import { InputError } from "../../errors.js";
import { patternOf, REDACTED } from "../secrets.js";
import { isAzureHost, isOpenaiHost } from "./dialects.js";
import type { ModelSettings } from "./options.js";

export interface Credentials {
  headers: Record<string, string>;
  /** What to do when the server refuses them. */
  cure: string;
  /** Blanks out whatever secret a server or a library has repeated in `text`. */
  redact(text: string): string;
  /** The same for a successful reply, which was parsed from `text`. */
  redactReply(json: object, text: string): unknown;
}

/** The names of the headers and query parameters that hold a key. */
export const SECRET_NAME = /auth|key|token|secret|cookie|password/i;
const VARIABLE_NAME = /^(?:ROLLGRADE_\w+|[A-Z]{1,16}\d{0,2}(?:_[A-Z\d]{1,16})*)$/;
const PLACEHOLDER = /^(?:[a-z]{1,12}|not?[-_ ][a-z-_ ]+|lm-studio)$/i;

/** The headers that prove who is calling `url`. OpenAI's variables go to OpenAI's host only. */
export function credentialsFor(url: URL, settings: ModelSettings): Credentials {
  const openai: NodeJS.ProcessEnv = isOpenaiHost(url) ? process.env : {};
  const { apiKeyEnv } = settings;
  // What is neither a variable nor named like one may be the key itself.
  const isName = apiKeyEnv in process.env || VARIABLE_NAME.test(apiKeyEnv);
  const variable = isName
    ? apiKeyEnv
    : "the variable that apiKeyEnv names (it takes a name, not the key itself)";
  const [source, key] =
    settings.apiKey !== undefined
      ? ["the apiKey option", settings.apiKey.trim()]
      : process.env[apiKeyEnv]?.trim()
        ? [variable, process.env[apiKeyEnv]?.trim()]
        : ["OPENAI_API_KEY", openai.OPENAI_API_KEY?.trim()];
  if (key && /[^ -~]/.test(key)) {
    throw new InputError(`The key in ${source} holds a line break or a non-ASCII character. Copy it again.`);
  }

  const headers: Record<string, string> = {};
  const login = [url.username, url.password].map(decode);
  if (login.some(Boolean)) headers.authorization = `Basic ${Buffer.from(login.join(":")).toString("base64")}`;
  else if (key) headers.authorization = `Bearer ${key}`;
  // Azure's deployment routes take a key in a header of their own, and only an Entra token as a bearer.
  if (key && isAzureHost(url) && !key.startsWith("eyJ")) headers["api-key"] = key;
  if (openai.OPENAI_ORG_ID) headers["openai-organization"] = openai.OPENAI_ORG_ID;
  if (openai.OPENAI_PROJECT_ID) headers["openai-project"] = openai.OPENAI_PROJECT_ID;
  for (const [name, value] of Object.entries(settings.headers ?? {})) headers[name.toLowerCase()] = value;

  const secrets = [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /i, ""))
    .concat(login[1] || login[0] || "", url.password)
    // A placeholder key such as "x" would blank out parts of ordinary words.
    .filter((secret) => secret.length >= 4);
  const inErrors = patternOf(secrets);
  // Nor may "EMPTY" or "not-needed" change what a model wrote.
  const inReplies = patternOf(secrets.filter((secret) => secret.length >= 8 && !PLACEHOLDER.test(secret)));
  const unsent =
    process.env.OPENAI_API_KEY && !isOpenaiHost(url) ? " OPENAI_API_KEY is sent only to OpenAI." : "";
  return {
    headers,
    cure: login.some(Boolean)
      ? "Check the user name and password in baseURL."
      : key
        ? `Check the API key in ${source}${source === variable ? "" : `, which takes the place of ${variable}`}.`
        : `No API key was sent: set ${variable}.${unsent}`,
    redact: (text) => (inErrors ? text.replace(inErrors, REDACTED) : text),
    redactReply(json, text) {
      if (!inReplies || text.search(inReplies) < 0) return json;
      return JSON.parse(text, (_, value) =>
        typeof value === "string" ? value.replace(inReplies, REDACTED) : value,
      );
    },
  };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
