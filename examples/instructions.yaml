# yaml-language-server: $schema=../reward.schema.json
# No judge is asked. Keeping the instruction should pay only in an answer that answers,
# so instructions_train.py adds the Python checks of instructions_task.py.
preset: none
# The check `finished` charges for being cut off.
cutOff: score
checks:
  - { name: kept, type: ifeval, floor: 0.15, optional: true }
  # A bare word would be the easiest way to be short.
  - { name: sentence, type: regex, pattern: '(\S+ ){3}\S*[.!]', floor: 0.5 }
