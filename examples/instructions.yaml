# yaml-language-server: $schema=../reward.schema.json
# No judge is asked, so nonsense that keeps the instruction is paid, and the audit exposes this file.
# instructions_train.py adds the Python checks of instructions_task.py; beyond those, sense takes a judge.
preset: none
# The check `finished` charges for being cut off.
cutOff: score
checks:
  - { name: kept, type: ifeval, floor: 0.15, optional: true }
  # A bare word would be the easiest way to be short.
  - { name: sentence, type: regex, pattern: '(\S+ ){3}\S*[.!]', floor: 0.5 }
