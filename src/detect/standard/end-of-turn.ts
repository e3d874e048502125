const END_OF_TURN =
  /^(?:<[|｜][\w▁]{0,20}(?:end|eo[tsm]|return|pad)[\w▁]{0,20}[|｜]>|<\/s>|<eos>|<end_of_turn>)$/i;

/** A server that keeps special tokens leaves its end-of-turn token on the text. That is not the policy's doing. */
export function withoutEndOfTurn(text: string): string {
  let rest = text;
  for (let trimmed = rest.trimEnd(); trimmed.endsWith(">"); trimmed = rest.trimEnd()) {
    const start = trimmed.lastIndexOf("<");
    if (start < 0 || !END_OF_TURN.test(trimmed.slice(start))) break;
    rest = trimmed.slice(0, start);
  }
  return rest;
}
