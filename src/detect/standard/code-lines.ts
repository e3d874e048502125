/** What one line of a code block looks like. `unclear` is a fragment that could be either. */
export type LineKind = "code" | "sentence" | "unclear";

const KEYWORDS =
  "import|from|def|class|return|if|elif|else|for|while|try|except|with|raise|assert|yield|print|const|let|var|function|" +
  "export|public|private|static|void|int|using|package|use|fn|func|echo|sudo|git|npm|npx|yarn|pip|apt|brew|docker|" +
  "kubectl|curl|cd|ls|kill|ps|set|select|SELECT|FROM|WHERE|INSERT|UPDATE|DELETE|CREATE|RUN";
const KEYWORD = new RegExp(`^(?:${KEYWORDS})\\b`);
// Operators, calls, members, flags, paths and sigils: whatever sentences do without.
const SYNTAX = /[={}<>|\\[\]]|\w\((?!s\))|\w_\w|\w\w\.\w\w|(?:^| )(?:--?|\.?\/|[$@])[A-Za-z]|^\$ |;$/;
const STRING_OR_COMMENT = /"[^"]*"|(?<![A-Za-z])'[^']*'| (?:#|\/\/|\/\*|--|;) .*/g;
const TEX = /\\\(.*?\\\)|\\\[.*?\\\]/g;
const WORD = /^[("“‘'«*_¿¡$]*[\p{L}\p{N}][\p{L}\p{M}\p{N}'’%/-]*[.,;:!?…)"”'»*_]*$/u;
const SMALL_WORD = /\b(?:the|an|of|to|you|your|it|its|that|this|are|was|were|we|they|but|until|because)\b/;
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u4e00-\u9fff]/g;
const FULL_STOP = /[^.][.!?。！？।؟]["”')*_]{0,3}$/;

/** Only so much of a line is read; what follows is taken to be more of the same. */
const SAMPLE = 400;

export function kindOfLine(whole: string): LineKind {
  const line = whole.slice(0, SAMPLE).replace(TEX, "x");
  const hasSyntax = SYNTAX.test(line);
  if (hasSyntax && line.length < 60 && !FULL_STOP.test(line)) return "code";
  const bare = hasSyntax || !FULL_STOP.test(line) ? line.replace(STRING_OR_COMMENT, ' ""').trim() : line;
  const unspaced = bare.length - bare.replace(UNSPACED, "").length;
  if (unspaced >= 5 && unspaced >= bare.length * 0.6) return "sentence";
  if (!/[a-z]/.test(bare) && /[A-Z]/.test(bare) && bare.length < 60)
    return KEYWORD.test(bare) || hasSyntax ? "code" : "unclear";

  const tokens = bare.split(/\s+/);
  const words = tokens.filter((token) => WORD.test(token) && !/^[\d.,]+$/.test(token)).length;
  const isCommand = KEYWORD.test(bare);
  if (words >= tokens.length * (hasSyntax ? 0.75 : 0.6)) {
    if (FULL_STOP.test(bare) && words >= (hasSyntax ? 5 : 2)) return "sentence";
    if (words >= 20) return "sentence";
    const isWordy =
      SMALL_WORD.test(bare) || /^\p{Lu}\p{Ll}* \p{Ll}+,? |[^\0-\u024f]/u.test(bare) || words >= 8;
    if (!isCommand && isWordy && words >= (hasSyntax ? 10 : 3)) return "sentence";
  }
  return hasSyntax || isCommand || bare.includes('""') ? "code" : "unclear";
}
