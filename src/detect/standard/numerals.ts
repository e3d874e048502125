const ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split(" ");
const HAN = "一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 十九 二十".split(" ");
const ALPHABETS = ["abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмн", "αβγδεζηθ"];

export interface Numeral {
  /** Numerals count on from one another only within a system. */
  system: string;
  value: number;
}

/** Each way to read a numeral: `i` is the ninth letter and the first Roman numeral. */
export function readNumeral(sign: string): Numeral[] {
  if (/^\d/.test(sign)) return [{ system: "arabic", value: Number(sign) }];
  const lower = sign.toLowerCase();
  const size = sign === lower ? "small" : "capital";
  return [
    { system: `${size} roman`, value: ROMAN.indexOf(lower) + 1 },
    { system: "han", value: HAN.indexOf(sign) + 1 || "壹贰叁".indexOf(sign) + 1 },
    { system: "circled", value: /^[①-⑳❶-➓]$/.test(sign) ? circledValue(sign.charCodeAt(0)) : 0 },
    {
      system: `${size} letter`,
      value: sign.length > 1 ? 0 : Math.max(...ALPHABETS.map((set) => set.indexOf(lower))) + 1,
    },
  ].filter(({ value }) => value > 0);
}

function circledValue(code: number): number {
  return code >= 0x2776 ? ((code - 0x2776) % 10) + 1 : code - 0x245f;
}

export function kindOfNumeral({ system }: Numeral): "lettered" | "numbered" {
  return system.endsWith("letter") ? "lettered" : "numbered";
}
