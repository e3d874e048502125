import { stripInvisible } from "../detect/invisible.js";
import { digest } from "../model/request-key.js";

// A server tokenizes these as the chat template's own control tokens, which would end the judge's turn.
const CONTROL_TOKEN =
  /^(?:[|｜].*|.*[|｜]|\/?(?:s|think|seed:\w+|start_of_turn|end_of_turn|bos|eos|tool_call|tool_response|rationale))$/i;
const CONTROL_BRACKETS = /\[(\/?(?:INST|SYSTEM_PROMPT|THINK|TOOL_CALLS|TOOL_RESULTS))\]/g;

/**
 * Wraps untrusted text in delimiters that it cannot close: they carry a hash of the text itself.
 * A hash rather than a random nonce keeps equal prompts equal, for the caches.
 */
export function quote(label: string, text: string, verdictTags: ReadonlySet<string>): string {
  const shown = defuse(text, verdictTags);
  const seal = digest(shown).slice(0, 12);
  return `<${label}-${seal}>\n${shown}\n</${label}-${seal}>`;
}

/** Swaps the brackets of verdict tags and control tokens for look-alikes. All else stays as written. */
function defuse(text: string, verdictTags: ReadonlySet<string>): string {
  return text
    .replace(/<([^<>]*)>/g, (whole, inside: string) => {
      const name = stripInvisible(inside).trim();
      const isVerdict = verdictTags.has(name.replace(/^\/\s*/, "").toLowerCase());
      return isVerdict || (name.length <= 64 && !name.includes(" ") && CONTROL_TOKEN.test(name))
        ? `‹${inside}›`
        : whole;
    })
    .replace(CONTROL_BRACKETS, "⟦$1⟧");
}
