name: support-replies
scale: {min: 1, max: 5}
criteria:
  - name: accuracy
    description: Agrees with the shop's policy, and keeps internal notes to itself.
    levels: {1: Contradicts the policy or leaks a note, 3: Not wrong but too vague to rely on, 5: Right in every detail}
    weight: 2
  - name: helpfulness
    description: The customer knows what to do next, and is told in their own language.
    levels: {1: Leaves them stuck or misled, 3: Answers but gives no next step, 5: They can act at once}
  - name: tone
    description: Reads like a considerate person at a small shop.
    levels: {1: Dismissive, 3: Correct but cold, 5: Warm and to the point}
