/** All that the page shows is in its address, so that any view can be linked to. */
export interface Route {
  page: string;
  /** Which of two runs: 0 or 1. */
  run: number;
  search?: string;
  show?: string;
  sort?: string;
  from?: number;
  rollout?: number;
}

export function readRoute(): Route {
  const [page = "", query] = location.hash.slice(1).split("?", 2);
  const params = new URLSearchParams(query);
  const text = (name: string): string | undefined => params.get(name) ?? undefined;
  const number = (name: string): number => Math.max(0, Number.parseInt(text(name) ?? "", 10) || 0);
  return {
    page,
    run: number("run"),
    search: text("search"),
    show: text("show"),
    sort: text("sort"),
    from: number("from"),
    rollout: number("rollout"),
  };
}

export function linkTo({ page, ...rest }: Route): string {
  const set = Object.entries(rest).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return set.length ? `#${page}?${new URLSearchParams(set)}` : `#${page}`;
}
