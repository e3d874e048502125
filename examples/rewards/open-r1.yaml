# yaml-language-server: $schema=../../reward.schema.json
# open-r1's accuracy and format. Each row has its right answer in `reference` or `answer`;
# for a worked `solution`, add `from: solution`.
preset: none
combine: sum
checks:
  - { name: accuracy, type: answer, weight: 1 }
  - name: format
    type: regex
    in: completion
    pattern: '^<think>\n.*\n</think>\n<answer>\n.*\n</answer>\s*$'
    flags: s
    weight: 0.1 # open-r1 has 1, by which empty tags earn as much as a right answer without them
  # Its repetition penalty, which is off there too. Give it a weight of 1 to turn it on.
  - { name: repeats, type: repetition, in: completion, scale: { min: -1, max: 0 }, weight: 0 }
