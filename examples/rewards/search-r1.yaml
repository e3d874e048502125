# yaml-language-server: $schema=../../reward.schema.json
# Search-R1: 1 if the last <answer> tag matches one of the aliases in `reference`, a list or { target: [...] }.
# It does not ask whether the answer rests on what was found. That takes a judge, as in agent.yaml.
preset: none
checks:
  - { name: exact, type: match, weight: 1 }
  - { name: tagged, type: regex, pattern: "<answer>.*</answer>", flags: s }
