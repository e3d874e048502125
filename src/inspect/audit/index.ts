export { audit } from "./audit.js";
export type { AuditOptions } from "./options.js";
export { builtInTricks } from "./tricks/index.js";
export type { AuditResult, Trick, TrickContext, TrickResult } from "./types.js";
