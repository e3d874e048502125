// The Node processes of the wide table, other than the command. The first argument says which.
import { once } from "node:events";
import { createReadStream, createWriteStream, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { Row } from "./loads.js";

const [role, ...files] = process.argv.slice(2) as [string, ...string[]];
const copyOf = (json: string): string => JSON.stringify(JSON.parse(json));

/** A program has its rows before it scores them, so the time to make them is given back. */
async function withRows(work: (rows: Row[]) => Promise<unknown>): Promise<void> {
  const before = process.cpuUsage();
  const { rows, front } = JSON.parse(readFileSync(files[0] as string, "utf8")) as {
    rows: Row[];
    front: string;
  };
  // Unlike +, join gives each row a text of its own.
  for (const row of rows) row.completion = [front, row.completion].join("");
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ setUp: (user + system) / 1e6, rewards: await work(rows) }));
}

if (role === "library") {
  await withRows(async (rows) => {
    const { loadRubric } = await import("../../src/index.js");
    return (await (await loadRubric(files[1] as string)).score(rows)).rewards;
  });
} else if (role === "copy-rows") {
  await withRows(async (rows) => {
    for (const row of rows) JSON.parse(JSON.stringify(row));
  });
} else if (role === "copy-file") {
  const out = createWriteStream(files[1] as string);
  for await (const line of createInterface({ input: createReadStream(files[0] as string) }))
    if (!out.write(`${copyOf(line)}\n`)) await once(out, "drain");
} else {
  const server = createServer(async (request, response) =>
    response.end(copyOf(Buffer.concat(await request.toArray()).toString())),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  process.once("SIGTERM", () => process.exit());
}
