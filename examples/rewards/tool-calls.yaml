# yaml-language-server: $schema=../../reward.schema.json
# After ToolRL: from -3 to 3 for the right tools and arguments, and 1 for the form.
# Each row lists its calls in `expected`; for ToolRL's own data, add `from: reference` to both checks.
# Where no call is expected, any reply earns the 3. What it says is left to a judge.
preset: none
combine: sum
toolFormat: hermes
checks:
  - { name: calls, type: toolCalls, order: any, scale: { min: -2.5, max: 2.5 }, weight: 1 }
  # ToolRL pays all six points in shares, by which calling each tool with dummy arguments beats wrong answers.
  - { name: close, type: toolCalls, order: any, partial: true, scale: { min: -0.5, max: 0.5 }, weight: 1 }
  - name: format
    type: regex
    in: completion
    pattern: '^<think>.+</think>\s*(<tool_call>.+</tool_call>|(<tool_call>.+</tool_call>\s*)?<response>.+</response>)\s*$'
    flags: s
    weight: 1
