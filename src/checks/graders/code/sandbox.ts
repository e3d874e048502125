import type { CallContext } from "../../../model/types.js";

/** For the files that a program writes, and again for what it prints. */
export const DISK_MB = 64;

/** A place where the harness can run. */
export interface Sandbox {
  /** What the harness must know of the place. */
  readonly paths: {
    node: string;
    /** Python's folders of packages, if it does not find them itself. */
    packages: string[];
    /** The folders that one run has to itself. */
    disks: string[];
  };
  /** What to try if it does not work. */
  readonly cure: string;
  /** Runs the harness on this standard input, and gives what it printed. Throws if it gave no report. */
  run(input: string, wallMs: number, context: CallContext): Promise<string>;
}
