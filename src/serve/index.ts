export { UnavailableError } from "./errors.js";
export type { Limits, ServerOptions } from "./options.js";
export { connectQueue, type QueueOptions, type QueueWorker, type RewardQueue } from "./queue/connect.js";
export { workersJudge } from "./queue/job.js";

export { type RewardServer, startServer } from "./server.js";
export type { ScoreReply, ServedResult } from "./wire.js";
