# yaml-language-server: $schema=../../reward.schema.json
# Each row has `language` and `tests`: a program, a list of assertions, or a list of { input, output }.
# Keep some tests out of the prompt: a program can look up those that it was shown.
# It needs bubblewrap, or a SandboxFusion service as `url`. Try it with: rollgrade check --config code.yaml
preset: none
checks:
  - { name: works, type: code, timeoutMs: 5000, weight: 9 }
  - { name: fenced, type: regex, pattern: '```\w+\s', weight: 1 }
