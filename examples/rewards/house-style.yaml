# yaml-language-server: $schema=../../reward.schema.json
# The style preset, with a house's own rules on top. Add --judge-url and --judge-model.
# The rules only forbid. Whether a reply answers is left to the judge, and nothing checks that it is right.
refusal: { zeroFrom: 7 }
checks:
  - { name: noDashes, type: regex, pattern: "—", want: absent, in: prose, floor: 0.5 }
  - name: noFlattery
    type: regex
    pattern: '^\W*(great|good|excellent) question'
    flags: i
    want: absent
    floor: 0.3
  - { name: plain, type: format, forbid: [headings, tables, emoji], floor: 0.2 }
  - { name: sameLanguage, type: language, wordless: 1 }
  - name: warm
    type: question
    rubric: Does it sound like a kind colleague, who neither gushes nor lectures?
    scale: { min: 1, max: 5 }
    floor: 0.5
