const QUIET_MS = 60_000;

/** Passes on one notice of a kind per `quietMs`, since a fault that hits one request hits thousands. */
export type Notify = (kind: string, message: string, quietMs?: number) => void;

export function throttled(onNotice: (message: string) => void): Notify {
  const quietUntil = new Map<string, number>();
  return (kind, message, quietMs = QUIET_MS) => {
    if (Date.now() < (quietUntil.get(kind) ?? 0)) return;
    quietUntil.set(kind, Date.now() + quietMs);
    onNotice(message);
  };
}
