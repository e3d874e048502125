// The entry of a scoring thread when the library runs from its source. A thread does not inherit a TypeScript loader.
import { register } from "tsx/esm/api";

register();
export const { scoreRollouts } = await import("../src/threads/rollgrade-thread.ts");
