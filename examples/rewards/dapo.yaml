# yaml-language-server: $schema=../../reward.schema.json
# DAPO: 1 for the right answer and -1 for a wrong one, less up to 1 over the last 4,096 of 20,480 tokens.
# Each row has `reference` and `completionTokens`. To drop the groups that are all right or all wrong,
# give toTrainingBatch `dropUninformative: "accuracy"`.
preset: none
combine: sum
cutOff: least # or unscored, for the paper's overlong filtering
checks:
  - { name: accuracy, type: answer, scale: { min: -1, max: 1 }, weight: 1 }
  - name: overlong
    type: length
    unit: tokens
    max: 16384
    tolerance: 4096
    scale: { min: -1, max: 0 }
    weight: 1
