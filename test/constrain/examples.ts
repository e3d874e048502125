export const PHONE = String.raw`\+?[1-9][0-9]{7,14}`;

export const VERDICT = String.raw`<rationale>[^<]{1,400}</rationale>\s?<judgment>[01]</judgment>`;

export const PERSON_LARK = String.raw`
start: "{" name "," age "," height "," location "}"
name: "\"name\":" TEXT
age: "\"age\":" WHOLE
height: "\"height\":" DECIMAL
location: "\"location\":" TEXT

TEXT: /"[^"\\\x00-\x1f]{1,24}"/
WHOLE: "0" | "1".."9" DIGIT~0..2
DECIMAL: WHOLE ["." DIGIT~1..2]

%import common.DIGIT
%ignore " "
`;

export const PERSON_SCHEMA = {
  type: "object",
  properties: {
    name: { type: "string" },
    age: { type: "integer" },
    height: { type: "number" },
    location: { type: "string" },
  },
  required: ["name", "age", "height", "location"],
  additionalProperties: false,
};
