import { GrammarError } from "../errors.js";
import { choice, type Expression, repeat, rule, sequence } from "../language/expression.js";
import { Source } from "../regex/source.js";
import { Gaps } from "./gaps.js";
import { parseLark } from "./parse-lark.js";
import { isTerminalName, type Syntax } from "./syntax.js";
import { lookUp, readTerminal } from "./terminals.js";

export function larkToExpression(text: string, start: string): Expression {
  const source = new Source(text, (index) => {
    const lines = text.slice(0, index).split("\n");
    return `lark, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  });
  const file = parseLark(source);
  const gaps = new Gaps(file.ignored.map((definition) => readTerminal(definition, file, source)));
  const ruleNames = [...file.definitions.keys()].filter((name) => !isTerminalName(name));
  const rules = new Map(ruleNames.map((name) => [name, rule(name)]));
  const terminals = new Map<string, Expression>();

  const convert = (syntax: Syntax): Expression => {
    switch (syntax.kind) {
      case "sequence":
        return sequence(syntax.parts.map(convert));
      case "choice":
        return choice(syntax.parts.map(convert));
      case "repeat":
        return repeat(convert(syntax.body), syntax.min, syntax.max);
      case "text":
        return gaps.before(readTerminal({ body: syntax, index: syntax.index }, file, source));
      case "name": {
        const { name, index } = syntax;
        const known = rules.get(name) ?? terminals.get(name);
        if (known) return known;
        const terminal = gaps.before(
          readTerminal({ ...lookUp(name, index, file, source), body: syntax }, file, source),
        );
        terminals.set(name, terminal);
        return terminal;
      }
    }
  };

  for (const [name, defined] of rules) defined.body = convert(lookUp(name, 0, file, source).body);
  const root = rules.get(start);
  if (!root)
    throw new GrammarError("lark", `there is no rule named ${start}; define it, or name another with start`);
  return sequence([root, gaps.atEnd()]);
}
