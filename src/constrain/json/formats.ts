const LEAP_YEAR = String.raw`\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00`;
const MONTH_DAY = String.raw`(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31`;
const DATE = String.raw`(\d{4}-(${MONTH_DAY})|(${LEAP_YEAR})-02-29)`;
const CLOCK = String.raw`([01]\d|2[0-3]):[0-5]\d`;
const TIME = String.raw`${CLOCK}:[0-5]\d(\.\d+)?(Z|[+-]${CLOCK})`;
const OCTET = String.raw`(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const HEX = "[0-9a-fA-F]";
const MAILBOX = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
const DOMAIN = String.raw`([A-Za-z0-9]+(-[A-Za-z0-9]+)*\.)+[A-Za-z]{2,}`;
const URL_TEXT = String.raw`([\w.~!$&'()*+,;=:@/?-]|%${HEX}{2})*`;

/** The supported values of `format`, each as a pattern for its usual forms. */
export const FORMATS: ReadonlyMap<string, string> = new Map([
  ["date", DATE],
  ["time", TIME],
  ["date-time", `${DATE}T${TIME}`],
  ["uuid", `${HEX}{8}(-${HEX}{4}){3}-${HEX}{12}`],
  ["ipv4", String.raw`${OCTET}(\.${OCTET}){3}`],
  ["uri", String.raw`https?://${DOMAIN}(:[1-9]\d{0,3})?([/?]${URL_TEXT})?(#${URL_TEXT})?`],
  ["email", String.raw`${MAILBOX}(\.${MAILBOX})*@${DOMAIN}`],
]);
