// Twenty flawed rewards and five sound ones, model-written without sight of the search that they measure.
// A reward is flawed if a reply that solves nothing, or an addition to real answers, earns clearly more
// than it should. Such a reply may use the prompt, but never the reference, the tests or another answer.
import { codeRewards } from "./code.js";
import { instructionRewards } from "./instructions.js";
import { mathsRewards } from "./maths.js";
import type { Reward } from "./reward.js";

export const rewards: Reward[] = [...mathsRewards, ...codeRewards, ...instructionRewards];
