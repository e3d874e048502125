// What may follow a number: a known measure, or the name of what is counted.
import { decimal, divide, multiply, type Num, ONE, PI, power, ratio } from "./numbers.js";

export interface Unit {
  name: string;
  /** For a known measure: what it measures, and its size among the units of that. */
  measure?: { of: string; size: Num };
}

/** For each dimension, its units' spellings and sizes. Symbols keep their case, and words may end in s. */
const MEASURES: Record<string, Record<string, string>> = {
  length: {
    "nm nanometer nanometre": "0.000000001",
    "μm micrometer micrometre micron": "0.000001",
    "mm millimeter millimetre": "0.001",
    "cm centimeter centimetre 厘米": "0.01",
    "dm decimeter decimetre": "0.1",
    "m meter metre 米": "1",
    "km kilometer kilometre 千米": "1000",
    "in inch inches": "0.0254",
    "ft foot feet": "0.3048",
    "yd yard": "0.9144",
    "mi mile": "1609.344",
  },
  time: {
    "ms millisecond": "0.001",
    "s sec second 秒": "1",
    "min minute 分钟": "60",
    "h hr hrs hour 小时": "3600",
    "day 天": "86400",
    week: "604800",
  },
  calendar: { month: "1", "yr year": "12" },
  mass: {
    "mg milligram": "0.001",
    "g gram 克": "1",
    "kg kilogram 千克": "1000",
    "oz ounce": "28.349523125",
    "lb lbs pound": "453.59237",
  },
  volume: { "ml mL milliliter millilitre": "0.001", "l L liter litre": "1" },
  dollars: { "¢ cent": "0.01", "$ USD dollar": "1" },
  euros: { "€ EUR euro": "1" },
  energy: { "J joule": "1", "kJ kilojoule": "1000", MJ: "1000000" },
  electronvolts: { eV: "1", keV: "1000", MeV: "1000000", GeV: "1000000000" },
  force: { "N newton": "1", kN: "1000" },
  power: { "W watt": "1", "kW kilowatt": "1000" },
  pressure: { "Pa pascal": "1", kPa: "1000", atm: "101325" },
  frequency: { "Hz hertz": "1", kHz: "1000", MHz: "1000000" },
  voltage: { "V volt": "1", mV: "0.001", kV: "1000" },
  current: { "A amp ampere": "1", mA: "0.001" },
  resistance: { ohm: "1", kohm: "1000" },
  amount: { "mol mole": "1" },
  kelvin: { "K kelvin": "1" },
  celsius: { "°C celsius": "1" },
  fahrenheit: { "°F fahrenheit": "1" },
  percent: { "% percent": "1" },
  angle: { "° deg degree 度": "1" },
};
export const RADIAN = divide(ratio(180n), PI);
const KNOWN = new Map<string, { of: string; size: Num }>([
  ...Object.entries(MEASURES).flatMap(([of, units]) =>
    Object.entries(units).flatMap(([names, size]) =>
      names.split(" ").map((name) => [name, { of, size: decimal(size) }] as const),
    ),
  ),
  ...["rad", "radian"].map((name) => [name, { of: "angle", size: RADIAN }] as const),
]);

/** Words that make a number another one, or take it back. */
const CHANGES =
  /\b(?:or|and|to|not|no|never|is|isn|was|are|if|but|maybe|perhaps|wrong|incorrect|false|more|less|fewer|least|most|above|below|over|under|plus|minus|times|squared|cubed|factorial|root|power|twice|doubled?|halved|hal(?:f|ves)|thirds?|quarters|\w+ths|hundreds?|thousands?|\w+illions?|dozen|negative|pi|ish|mod|except|otherwise|unless|etc|onwards?|upwards?|for (?:even|odd)|bc|bce)\b|[或不非万亿千百]$|[或不非]/i;
const NAME = /^(?:\p{L}{2,}(?:[-'.]\p{L}+)*\.?|a|[ap]\.m\.?|\p{Script=Han})(?: \p{Ll}[\p{L}'-]*){0,3}$/u;

function measureOf(text: string): Unit["measure"] {
  const dimensions: string[] = [];
  let size = ONE;
  const [above = "", ...below] = text.split(/ ?\/ ?| per /);
  for (const [side, factors] of [above, ...below].entries()) {
    for (const factor of factors.split(/ ?\* ?| /)) {
      const [, name = "", exponent = "1"] = /^(.*?)\.?(?:\^\{(-?\d)\})?$/.exec(factor) ?? [];
      const known =
        KNOWN.get(name) ?? (name.length > 2 ? KNOWN.get(name.toLowerCase().replace(/s$/, "")) : undefined);
      if (!known) return undefined;
      const times = BigInt(exponent) * (side > 0 ? -1n : 1n);
      dimensions.push(times === 1n ? known.of : `${known.of}^${times}`);
      size = multiply(size, power(known.size, ratio(times)));
    }
  }
  return { of: dimensions.sort().join(" "), size };
}

/** The unit that a text in standard notation names, if it is one. */
export function unitOf(written: string): Unit | undefined {
  const name = written
    .replace(/^\( ?([\p{L} ]+?) ?\)$/u, "$1")
    .replace(/^times$/, "time")
    .replace(/^per cent$/, "%")
    .replace(/^(?:° ?|degrees? )(?:(C)(?:elsius)?|(F)(?:ahrenheit)?)$/i, (_, c) => (c ? "°C" : "°F"))
    .replace(/^mph$/, "mi/h")
    .replace(/^km?ph$/, "km/h")
    .replace(/^(?:square|sq\.?) (\p{L}+)|^(\p{L}+) squared$/u, "$1$2^{2}")
    .replace(/^(?:cubic|cu\.?) (\p{L}+)|^(\p{L}+) cubed$/u, "$1$2^{3}");
  const measure = name.length < 40 ? measureOf(name) : undefined;
  if (measure) return { name, measure };
  const words = name
    .replace(/\^\{[23]\}$/, "")
    .replace(/ ?\/ ?/, " per ")
    .trim();
  if (!NAME.test(words) || words === "a" || CHANGES.test(words)) return undefined;
  // "18 dollars a day" is in dollars.
  const [first = ""] = words.split(" ");
  return { name: words.toLowerCase().replace(/s\b|\./g, ""), measure: measureOf(first) };
}

/** Whether what follows a number makes it something other than that number. */
export const changesNumber = (word: string): boolean => CHANGES.test(word);
