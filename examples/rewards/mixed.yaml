# yaml-language-server: $schema=../../reward.schema.json
# After Tülu: each row's `dataset` chooses its check. A row that none chooses is unscored.
preset: none
checks:
  - { name: maths, type: answer, when: { dataset: [gsm8k, math] }, weight: 1 }
  - { name: works, type: code, language: python, when: { dataset: code }, weight: 1 }
  - { name: overlap, type: match, measure: f1, when: { dataset: qa }, weight: 1 }
  # Nonsense can keep every instruction, so its sense is left to the reward model.
  - { name: kept, type: ifeval, when: { dataset: ifeval }, weight: 1 }
  - name: liked
    type: rewardModel
    baseURL: http://localhost:8002 # your own server
    model: rm
    when: { dataset: [chat, ifeval] }
    weight: 1
