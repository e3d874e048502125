import fc from "fast-check";

const NAMES = ["start", "x", "y"];
const symbol = fc.record({
  name: fc.constantFrom(...NAMES, ...NAMES, '"a"', '"a"', '"b"', '"b"', '"ab"'),
  sign: fc.constantFrom("", "", "", "", "?", "*", "+"),
});
const alternatives = fc.array(fc.array(symbol, { maxLength: 3 }), { minLength: 1, maxLength: 3 });

/** Small grammars over a and b. Most are ambiguous or left recursive, and many have empty or useless rules. */
export const randomGrammar = fc.tuple(alternatives, alternatives, alternatives).map((rules) => {
  const write = (option: (typeof rules)[0][0]) => option.map(({ name, sign }) => name + sign).join(" ");

  /** Whether `start` derives the text, or with `open`, the text and then anything: by iterating to a fixed point. */
  function derives(text: string, open: boolean) {
    const places = Array.from({ length: text.length + 1 }, (_, place) => place);
    const ends = NAMES.map(() => places.map(() => new Set<number>()));
    const once = (name: string, from: number) => {
      if (NAMES.includes(name)) return [...ends[NAMES.indexOf(name)][from]];
      const word = name.slice(1, -1);
      if (text.startsWith(word, from)) return [from + word.length];
      return open && word.startsWith(text.slice(from)) ? [text.length] : [];
    };
    const step = (starts: number[], { name, sign }: { name: string; sign: string }) => {
      const reached = new Set(starts.flatMap((from) => once(name, from)));
      if (sign === "*" || sign === "+")
        for (const from of reached) for (const to of once(name, from)) reached.add(to);
      return [...new Set([...reached, ...(sign === "*" || sign === "?" ? starts : [])])];
    };
    for (let grew = true; grew; ) {
      const before = ends.flat().reduce((sum, set) => sum + set.size, 0);
      for (const [index, options] of rules.entries()) {
        for (const from of places)
          for (const to of options.flatMap((option) => option.reduce(step, [from])))
            ends[index][from].add(to);
      }
      grew = ends.flat().reduce((sum, set) => sum + set.size, 0) > before;
    }
    return ends[0][0].has(text.length);
  }
  return {
    lark: rules.map((options, index) => `${NAMES[index]}: ${options.map(write).join(" | ")}`).join("\n"),
    derives,
  };
});
