import { createHash, timingSafeEqual } from "node:crypto";
import { lookup } from "node:dns/promises";
import type { MiddlewareHandler } from "hono";
import { InputError } from "../errors.js";
import { RefusedError } from "./errors.js";

/** The address to listen on. Throws if others could reach it and there is no token. */
export async function guardedAddress(host: string, token: string | undefined): Promise<string> {
  const { address } = await lookup(host).catch((cause: unknown) => {
    throw new InputError(`host: "${host}" is not an address or a known name`, { field: "host", cause });
  });
  if (token || address === "::1" || /^(?:::ffff:)?127\./.test(address)) return address;
  throw new InputError(
    `host: ${host} is not loopback, so it needs a bearer token. Set ROLLGRADE_SERVE_TOKEN (in code, the token option).`,
    { field: "host" },
  );
}

const hash = (text: string): Buffer => createHash("sha256").update(text).digest();

export function requireToken(token: string | undefined): MiddlewareHandler {
  const expected = token && hash(token);
  return async (context, next) => {
    if (!expected) {
      // Any web page can make a browser post to loopback, and so spend the judge's budget.
      if (context.req.header("origin")) throw new RefusedError(403, "Requests from web pages need a token.");
    } else if (!timingSafeEqual(hash(presented(context.req.header("authorization"))), expected)) {
      context.header("WWW-Authenticate", "Bearer");
      throw new RefusedError(401, "Send the server's token as `Authorization: Bearer TOKEN`.");
    }
    await next();
  };
}

/** Trainers that cannot set a header can put the token in their URL, which sends it as a Basic password. */
function presented(header = ""): string {
  const [scheme = "", value = ""] = header.split(/ +/);
  if (scheme.toLowerCase() === "bearer") return value;
  if (scheme.toLowerCase() !== "basic") return "";
  const pair = Buffer.from(value, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1);
}
