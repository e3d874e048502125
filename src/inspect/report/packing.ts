// Prompts, styles and rationales repeat across rollouts and runs, so the page stores each long string once.

export interface Packed {
  strings: string[];
  value: unknown;
}

const REFERENCE = "\u007f";
const SHORTEST_SHARED = 24;

/** JSON that is safe inside a script element, for `unpack`. */
export function pack(value: unknown): string {
  const places = new Map<string, number>();
  const json = JSON.stringify(value, (_, item: unknown) => {
    if (typeof item !== "string" || (item.length < SHORTEST_SHARED && !item.startsWith(REFERENCE)))
      return item;
    if (!places.has(item)) places.set(item, places.size);
    return REFERENCE + places.get(item);
  });
  return `{"value":${json},"strings":${JSON.stringify([...places.keys()])}}`.replaceAll("<", "\\u003c");
}

export function unpack({ strings, value }: Packed): unknown {
  function restore(holder: Record<string, unknown>): void {
    for (const key of Object.keys(holder)) {
      const item = holder[key];
      if (typeof item === "object" && item) restore(item as Record<string, unknown>);
      else if (typeof item === "string" && item.startsWith(REFERENCE))
        holder[key] = strings[Number(item.slice(1))];
    }
  }
  restore(value as Record<string, unknown>);
  return value;
}
