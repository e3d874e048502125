import { STYLE_DISPLAYS } from "../checks/style/preset.js";
import { displaySchema } from "../reward/options.js";
import type { PassResult, StepDisplay } from "../reward/results.js";

export type DisplayedPass = PassResult & { display: StepDisplay };

/**
 * A stored row's passes, each with its display. The format leaves out those of the style preset.
 * The row may be anyone's, so a display that is malformed is passed over.
 */
export function withDisplays(passes: Record<string, PassResult>): Record<string, DisplayedPass> {
  return Object.fromEntries(
    Object.entries(passes).map(([name, pass]) => {
      const display = pass.display
        ? displaySchema.safeParse(pass.display).data
        : Object.hasOwn(STYLE_DISPLAYS, name) && STYLE_DISPLAYS[name];
      return [name, { ...pass, display: display || {} }];
    }),
  );
}
