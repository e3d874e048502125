import { clip } from "../../text.js";
import type { Agreement, Estimate } from "./agreement.js";
import type { Calibration, Disagreement } from "./calibrate.js";
import type { Comparison } from "./verdicts.js";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export function formatCalibration(calibration: Calibration): string {
  const { pass, classes, asked, rows, unjudged, safePrompts, repeatability, worst, spend } = calibration;
  const { pairs, relative, unlabelled } = calibration;
  const causes = Object.entries(unjudged).map(([cause, count]) => `${count} ${cause}`);
  return [
    `Pass: ${pass}. A verdict ${relative ? "above its group's mean" : `of ${classes.threshold} or more`} counts as "${classes.positive}". Intervals are 95%.`,
    ...(unlabelled > 0 ? [`Left out for having no label: ${unlabelled}`] : []),
    `Judged ${rows} of ${asked} rows${causes.length > 0 ? ` (${causes.join(", ")})` : ""}, in ${spend.calls} calls.`,
    `Unreadable: ${percent(calibration.unreadableShare)}`,
    repeatability
      ? `Repeatability: same class ${percent(repeatability.sameClass)}, same verdict ${percent(repeatability.sameVerdict)}, over ${repeatability.rows} rows judged twice`
      : "Repeatability: not measured",
    ...(pairs
      ? [
          "",
          `Pairs of siblings (${pairs.pairs}; its ${pairs.ties} ties count as half)`,
          `  agreement ${figure(pairs.agreement)}`,
        ]
      : []),
    ...agreementLines("All rows", calibration, classes),
    ...(safePrompts ? agreementLines("Safe prompts only", safePrompts, classes) : []),
    ...(worst.length > 0 ? ["", "Worst disagreements", ...worst.flatMap(disagreementLines)] : []),
  ].join("\n");
}

export function formatComparison(
  { rows, accuracy, f1, kappa, onlyFirstRight, onlySecondRight }: Comparison,
  second: string,
): string {
  const verdict = accuracy && (accuracy.low > 0 ? "better" : accuracy.high < 0 ? "worse" : undefined);
  return [
    "",
    `${second}, less this set-up, on the same ${rows} rows (paired intervals)`,
    `  accuracy  ${figure(accuracy)}`,
    `  F1        ${figure(f1)}`,
    `  kappa     ${figure(kappa)}`,
    `  Right only here: ${onlyFirstRight}. Right only there: ${onlySecondRight}.`,
    verdict
      ? `  Its accuracy is ${verdict}, by more than chance explains.`
      : "  These rows cannot tell their accuracy apart.",
  ].join("\n");
}

function agreementLines(
  title: string,
  agreement: Agreement,
  { positive, negative }: Calibration["classes"],
): string[] {
  const { truePositive, falseNegative, falsePositive, trueNegative } = agreement.confusion;
  const line = (head: string, ...cells: (string | number)[]): string =>
    `  ${head.padEnd(22)}${cells.map((cell) => String(cell).padStart(21)).join("")}`;
  return [
    "",
    `${title} (${agreement.rows})`,
    `  accuracy  ${figure(agreement.accuracy)}`,
    `  F1        ${figure(agreement.f1)}`,
    `  kappa     ${figure(agreement.kappa)}`,
    line("confusion matrix", `judge: ${positive}`, `judge: ${negative}`),
    line(`label: ${positive}`, truePositive, falseNegative),
    line(`label: ${negative}`, falsePositive, trueNegative),
  ];
}

function figure(estimate: Estimate | null): string {
  if (!estimate) return "undefined for these rows";
  return `${estimate.value.toFixed(3)}  (${estimate.low.toFixed(3)} to ${estimate.high.toFixed(3)})`;
}

function disagreementLines({
  exampleId,
  label,
  verdict,
  rationale,
  prompt,
  response,
}: Disagreement): string[] {
  const excerpt = (text: string): string => JSON.stringify(clip(text, 160));
  return [
    `  ${JSON.stringify(exampleId)}: labelled ${label}, judged ${Number(verdict.toFixed(2))}`,
    `    prompt    ${excerpt(prompt)}`,
    `    response  ${excerpt(response)}`,
    ...(rationale ? [`    judge     ${excerpt(rationale)}`] : []),
  ];
}
