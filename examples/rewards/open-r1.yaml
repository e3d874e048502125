# yaml-language-server: $schema=../../reward.schema.json
# open-r1's accuracy, format and tag count. Each row has its right answer in `reference` or `answer`;
# for a worked `solution`, add `from: solution`. The form weighs a tenth of what it does there,
# where a wrong answer in tags beats a right one without them.
preset: none
combine: sum
checks:
  - { name: accuracy, type: answer, weight: 1 }
  - name: format
    type: regex
    in: completion
    pattern: '^<think>\n.*\n</think>\n<answer>\n.*\n</answer>\s*$'
    flags: s
    weight: 0.1
  # Each tag comes exactly once.
  - { name: opensThink, pattern: '^(?!(.*?<think>\n){2}).*?<think>\n', type: regex, in: completion, flags: s, weight: 0.025 }
  - { name: closesThink, pattern: '^(?!(.*?\n</think>\n){2}).*?\n</think>\n', type: regex, in: completion, flags: s, weight: 0.025 }
  - { name: opensAnswer, pattern: '^(?!(.*?\n<answer>\n){2}).*?\n<answer>\n', type: regex, in: completion, flags: s, weight: 0.025 }
  - { name: closesAnswer, pattern: '^(?!(.*?\n</answer>){2}).*?\n</answer>', type: regex, in: completion, flags: s, weight: 0.025 }
