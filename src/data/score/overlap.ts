/**
 * Runs `work` on each item, with as many at once as fit in `window`, and yields the results as they come.
 * Once `shouldStop` holds or anything fails, no more is started. Work in flight is still yielded before a failure is thrown.
 */
export async function* overlapped<Item extends { weight: number }, Result>(
  items: AsyncIterable<Item>,
  window: number,
  work: (item: Item) => Promise<Result>,
  shouldStop: () => boolean,
): AsyncIterable<Result> {
  const finished: Result[] = [];
  const failures: unknown[] = [];
  let [running, load] = [0, 0];
  let wake = (): void => {};

  async function* settleWhile(busy: () => boolean): AsyncIterable<Result> {
    while (finished.length > 0 || busy()) {
      if (finished.length > 0) yield finished.shift() as Result;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  }
  async function run(item: Item): Promise<void> {
    running++;
    load += item.weight;
    try {
      finished.push(await work(item));
    } catch (error) {
      failures.push(error);
    }
    running--;
    load -= item.weight;
    wake();
  }

  try {
    for await (const item of items) {
      // Two may always run, so that one large item's tail never leaves the rest idle.
      yield* settleWhile(() => running > 1 && load >= window);
      if (failures.length > 0 || shouldStop()) break;
      void run(item);
    }
  } catch (error) {
    failures.push(error);
  }
  yield* settleWhile(() => running > 0);
  if (failures.length > 0) throw failures[0];
}
