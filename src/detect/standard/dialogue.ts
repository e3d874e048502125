import type { Line } from "./head.js";
import { isScaffolding } from "./vocabulary.js";

const SPOKEN_WORDS =
  "I|we|me|yes|no(?=[,.])|hello|hi|oui|non|je|j|tu|moi|nous|vous|bonjour|merci|sí|yo|hola|gracias|ja|nein|nej|ich|hallo|да|нет|я|ты|мы|привет";
const SPEECH = new RegExp(`[?!…¿¡？！«]|\\.\\.\\.|[,.] [—–] |(?<!\\p{L})(?:${SPOKEN_WORDS})(?!\\p{L})`, "iu");

/** Whether a run of bold labels names people who take turns to speak. */
export function areSpeakers(run: readonly Line[]): boolean {
  const names = [...new Set(run.map(({ sign }) => sign.replace(/[\s:：]+$/, "")))];
  if (names.every((name) => /^[A-Z]\.?$/.test(name))) return true;
  const takeTurns = names.length > 1 && names.length * 2 <= run.length + 1 && !names.some(isScaffolding);
  return takeTurns && run.some(({ content }) => SPEECH.test(content));
}

/** Whether a run of lines that open with dashes is a list. In doubt it is dialogue. */
export function isDashList(run: readonly Line[]): boolean {
  if (run.every(({ content }) => /^["“]/.test(content))) return true;
  const spoken = run.filter(({ content }) => SPEECH.test(content)).length;
  const fragments = run.filter(({ isSentence }) => !isSentence).length;
  if (fragments >= 2 && spoken * 2 < run.length) return true;
  const [first] = run as [Line];
  const isIntroduced =
    /[:：]/.test(first.after) || run.every(({ content }) => /^[^.:]{1,30}: /.test(content));
  return spoken === 0 && (isIntroduced || run.length >= (first.sign === "—" ? 4 : 3));
}
