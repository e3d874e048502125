/** Where groups that arrive in pieces are assembled: records of fields, leases and wake-up calls. */
export interface GroupStore {
  /** Whether other replicas see it, so that a group can still fill while this server drains. */
  readonly shared: boolean;
  /** Sets a field unless it is set, and returns what it then holds. The record lives `ttlMs` from now. */
  claim(key: string, field: string, value: string, ttlMs: number): Promise<string>;
  /** Claims only while the record's `terms` field holds `terms`; otherwise returns undefined. */
  claimUnder(
    terms: string,
    key: string,
    field: string,
    value: string,
    ttlMs: number,
  ): Promise<string | undefined>;
  put(key: string, field: string, value: string, ttlMs: number): Promise<void>;
  fields(key: string): Promise<string[]>;
  read(key: string, fields: readonly string[]): Promise<(string | undefined)[]>;
  /** Takes or renews a lease; false while another owner has it. */
  hold(lease: string, owner: string, ttlMs: number): Promise<boolean>;
  release(lease: string, owner: string): Promise<void>;
  /** Wakes the listeners of `key`. A call may be lost, so they also look for themselves now and then. */
  notify(key: string): Promise<void>;
  /** Returns the function that stops listening. */
  listen(key: string, listener: () => void): () => void;
  /** Rejects while the store cannot be reached. */
  ping(): Promise<void>;
}
