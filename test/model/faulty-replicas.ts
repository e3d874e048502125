// Three replicas of a judge, of which one is bad in turn, and whose sound ones fail now and then in every known way.
import { createRubric, openaiJudge, type RolloutResult } from "../../src/index.js";
import { createRandom } from "../../src/random.js";
import { errorReply } from "../../src/testing/mock-faults.js";
import type { MockRequest } from "../../src/testing/mock-replies.js";
import { type MockReply, startMockServer } from "../../src/testing/mock-server.js";
import { distinctRollouts, isRight, parcelIn, passingFaults, verdictsOn } from "./faulty-judge.js";

/** What the bad replica answers to everything, turn by turn. */
const BAD: MockReply[] = [
  errorReply(400, "bad_request", "The engine is dead."),
  "!".repeat(64),
  { fault: "unknown-model" },
  { fault: "context-overflow" },
  { status: 404 },
  { fault: "bad-key" },
  { fault: "reset" },
  { fault: "content-filter" },
];

/** Faults that read as the rollout's own or as fatal, but come by chance. */
const MISLEADING: MockReply[] = [
  { fault: "cache-full" },
  { fault: "context-overflow" },
  { fault: "content-filter" },
  { fault: "quota" },
  { fault: "bad-key" },
  { content: null, reasoning: "<score>0</score>" },
];

const QUOTED = "You have insufficient funds";

/** Three in a thousand are refused by every replica. */
function guiltOf(index: number): "context-overflow" | "content-filter" | "rejected" | undefined {
  return ({ 101: "context-overflow", 202: "content-filter", 303: "rejected" } as const)[
    (index % 1000) as 101
  ];
}

/** Scores `count` rollouts. Another replica turns bad after every `callsPerTurn` calls. */
export async function soakReplicas(count: number, callsPerTurn: number) {
  const [random, passingFault] = [createRandom(4), passingFaults()];
  let calls = 0;
  const replyOf = (replica: number, { text, body }: MockRequest): MockReply => {
    const turn = Math.floor(calls++ / callsPerTurn);
    if (turn % 3 === replica) return BAD[turn % BAD.length];
    if (replica === 1 && "temperature" in body)
      return errorReply(400, "invalid", "`temperature` is deprecated.");
    const [index, luck] = [parcelIn(text), random()];
    const guilt = guiltOf(index);
    if (guilt)
      return guilt === "rejected" ? errorReply(400, "invalid", `Cannot read "${QUOTED}"`) : { fault: guilt };
    if (luck < 0.03) return MISLEADING[Math.floor(luck * 200)];
    const verdicts = verdictsOn(index);
    return passingFault() ?? (luck > 0.9 ? verdicts.replace(/>(\d)</g, ">**$1**<") : verdicts);
  };
  const servers = await Promise.all(
    [0, 1, 2].map((replica) =>
      startMockServer({ keepRequests: false, reply: (request) => replyOf(replica, request) }),
    ),
  );
  const baseURL = servers.map((server) => server.baseURL);
  const judge = openaiJudge({ baseURL, model: "faulty", timeoutMs: 1500, retryDelayMs: 2 });
  const rollouts = distinctRollouts(0, count).map((rollout, index) =>
    guiltOf(index) === "rejected" ? { ...rollout, completion: `${rollout.completion} ${QUOTED}.` } : rollout,
  );
  const { results } = await createRubric({ judge })
    .score(rollouts)
    .finally(() => Promise.all(servers.map((server) => server.close())));

  /** Only a guilty rollout is charged. With adherence at its worst, it is worth 0. */
  const isFair = (result: RolloutResult, index: number): boolean => {
    const guilt = guiltOf(index);
    if (guilt && guilt !== "rejected") return result.reward === 0 && result.failure === guilt;
    return isRight(result, index) && !(result.status === "scored" && result.failure);
  };
  return {
    rollouts: count,
    wrong: results.filter((result, index) => !isFair(result, index)).length,
    unscored: results.filter(({ status }) => status === "unscored").length,
    guilty: results.filter((_, index) => guiltOf(index)).length,
    calls,
    turns: Math.ceil(calls / callsPerTurn),
  };
}
