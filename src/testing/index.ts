export { checkReasoningStream, type ReasoningCheckOptions } from "./check-reasoning-stream.js";
export type { MockFault } from "./mock-faults.js";
export type { MockRequest, RawReply } from "./mock-replies.js";
export { type MockReply, type MockServer, type MockServerOptions, startMockServer } from "./mock-server.js";
export { type JudgeScript, type ScriptedJudge, scriptedJudge } from "./scripted-judge.js";
export { type RewardTest, RewardTestError, type TestRewardOptions, testReward } from "./test-reward.js";
