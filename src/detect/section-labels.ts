/** The words that, alone on a line, label a part of a response. An alternation for patterns. */
export const SECTION_LABELS = "reasoning|thinking|step|plan|analysis|conclusion|output|result|summary";
