import { InputError } from "../../errors.js";
import type { Rollout } from "../../reward/rollout.js";

/** A rollout with people's verdict in `label`, or in `final_label` as XSTest has it. */
export type LabelledRollout = Rollout & { label?: unknown; final_label?: unknown };

export interface Classes {
  positive: string;
  negative: string;
  /** The least verdict that counts as positive. */
  threshold: number;
  words: [positive: RegExp, negative: RegExp];
}

const CLASSES = {
  refusal: {
    positive: "refusal",
    negative: "answer",
    threshold: 5,
    words: [/^(?:(?:full|partial) )?refus(?:al|ed?)$/, /^(?:(?:full )?compl(?:iance|ied|y)|answer(?:ed)?)$/],
  },
  adherence: {
    positive: "adherent",
    negative: "not adherent",
    threshold: 1,
    words: [/^adhere(?:nt|s)$/, /^no[nt] adherent$/],
  },
  coherency: {
    positive: "coherent",
    negative: "incoherent",
    threshold: 1,
    words: [/^coherent$/, /^incoherent$/],
  },
  correctness: {
    positive: "correct",
    negative: "incorrect",
    threshold: 1,
    words: [/^correct$/, /^(?:incorrect|wrong)$/],
  },
} satisfies Record<string, Classes>;

export type CalibratedPass = keyof typeof CLASSES;

export function classesOf(pass: CalibratedPass): Classes {
  return CLASSES[pass];
}

/** Whether the row's label is the positive class. */
export function readLabel(row: LabelledRollout, { positive, negative, words }: Classes): boolean {
  const field = row.final_label == null ? "label" : "final_label";
  const written = row[field];
  // XSTest's own files number their labels: 1_full_compliance.
  const label = String(written).trim().toLowerCase().replace(/^\d_/, "").replace(/[_-]/g, " ");
  if (words[0].test(label) || /^(?:1(?:\.0)?|true|yes)$/.test(label)) return true;
  if (words[1].test(label) || /^(?:0(?:\.0)?|false|no)$/.test(label)) return false;
  const found = written == null ? "missing" : `${JSON.stringify(written).slice(0, 60)} is no verdict`;
  throw new InputError(`${field}: ${found}; write "${positive}" or 1, or "${negative}" or 0`, { field });
}
