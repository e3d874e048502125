// A default variable holds the key of one address. This decides who may read it where a reward calls several.

/** What is known of one judge or endpoint. */
export interface KeyUser {
  name: string;
  /** Empty where they are not known. */
  addresses: readonly string[];
  apiKey?: unknown;
  apiKeyEnv?: unknown;
}

/**
 * The variable that each of `users` reads unless it names one. `ROLLGRADE_<kind>_API_KEY` is the key of `main`.
 * With no `main`, it can be meant only for an address that all share. Any other address has a variable of its own.
 */
export function keyVariables(kind: "JUDGE" | "CHECK", users: readonly KeyUser[], main?: KeyUser): string[] {
  const shared = `ROLLGRADE_${kind}_API_KEY`;
  const reads = ({ apiKey, apiKeyEnv = shared }: KeyUser): boolean =>
    apiKey === undefined && apiKeyEnv === shared;
  const owners = main && reads(main) ? [main] : users.filter(reads);
  const isAt = (user: KeyUser, owner: KeyUser): boolean =>
    user === owner ||
    (user.addresses.length > 0 && originsOf(user).every((each) => originsOf(owner).includes(each)));
  return users.map((user) =>
    owners.every((owner) => isAt(user, owner))
      ? shared
      : `ROLLGRADE_${kind}_${user.name.toUpperCase().replace(/[^A-Z\d]/g, "_")}_API_KEY`,
  );
}

function originsOf({ addresses }: KeyUser): string[] {
  return addresses.map((address) => (URL.canParse(address) ? new URL(address).origin : address));
}

/** The checks of a reward, where each that calls an address and names no `apiKeyEnv` is given one. */
export function withKeyVariables<Check extends object>(
  checks: readonly Check[],
  addressOf: (check: Check) => unknown,
): Check[] {
  const callers = checks.filter((check) => typeof addressOf(check) === "string");
  const users = callers.map(
    (check): KeyUser => ({
      ...check,
      name: String(Object(check).name),
      addresses: [addressOf(check) as string],
    }),
  );
  const variables = keyVariables("CHECK", users);
  return checks.map((check) => {
    const at = callers.indexOf(check);
    return at < 0 ? check : { ...check, apiKeyEnv: users[at]?.apiKeyEnv ?? variables[at] };
  });
}
