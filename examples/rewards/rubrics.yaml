# yaml-language-server: $schema=../../reward.schema.json
# Each row has `rubrics`: a list of texts, or of { criterion, points } as in HealthBench.
# Add --judge-url and --judge-model.
# Whether a criterion is met, or only claimed, is left to the judge, so audit it with yours.
preset: none
checks:
  # An answer without words has none of the faults, and would earn their points.
  - { name: saysSomething, type: regex, pattern: '\w' }
  - name: points
    type: checklist
    from: rubrics
    criteria:
      - { criterion: It pads the answer with matter that was not asked for., points: -2 }
    weight: 1
