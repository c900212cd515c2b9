- case_id: spec-ordinal
  tags: {dimension: coding, task_type: code_from_spec, difficulty: easy, language: en}
  prompt: I need ordinal(n) in Python for a results page, so that 1 gives "1st", 22 gives "22nd" and 13 gives "13th". n is never negative.
  notes: The teens recur in every hundred, as in 111th.
  reference: |
    def ordinal(n):
        suffix = "th" if 11 <= n % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
        return f"{n}{suffix}"
  expect:
    tests:
      tests: |
        assert [ordinal(n) for n in (0, 1, 2, 3, 4, 11, 12, 13)] == "0th 1st 2nd 3rd 4th 11th 12th 13th".split()
        assert [ordinal(n) for n in (21, 101, 111, 1012, 1023)] == "21st 101st 111th 1012th 1023rd".split()

- case_id: spec-page-ranges
  tags: {dimension: coding, task_type: code_from_spec, difficulty: medium, language: en}
  prompt: |-
    Implement pages(text, last) in Python for a print dialog.
    - text is a comma-separated list of pages ("4") and ranges ("2-5"). Spaces may appear around any number.
    - "7-" runs to the last page, and "-3" starts at page 1.
    - Return the pages in order, without repeats.
    - Raise ValueError for a backward range, a page outside 1..last, or anything that is not a number.
  notes: Each of the four rules should be visible in the code.
  reference: |
    def pages(text, last):
        chosen = set()
        for part in text.split(","):
            low, dash, high = (piece.strip() for piece in part.partition("-"))
            start, end = (int(low or 1), int(high or last)) if dash else (int(low), int(low))
            if not 1 <= start <= end <= last:
                raise ValueError(part)
            chosen.update(range(start, end + 1))
        return sorted(chosen)
  expect:
    tests:
      tests: |
        import unittest
        assert pages("5, 1 - 3,2", 9) == [1, 2, 3, 5]
        assert pages("8-,-2", 9) == [1, 2, 8, 9]
        for bad in ("5-2", "0", "10", "3-12", "two"):
            unittest.TestCase().assertRaises(ValueError, pages, bad, 9)

- case_id: spec-car-park
  tags: {dimension: coding, task_type: code_from_spec, difficulty: hard, language: en, length: long}
  context: |-
    STATION CAR PARK: TARIFF, THIRD REVISION

    1. Stays are measured in whole minutes and charged in cents.
    2. A stay of 15 minutes or less is free. This is a grace period and not an allowance: a longer stay is charged from its first minute.
    3. Each hour or part of an hour costs 250.
    4. The charge for each period of 24 hours, counted from entry, is capped at 1,800. What remains after the full periods is charged
       under rule 3 and capped in the same way. The grace period does not apply to it.
    5. Permit holders pay half of the charge worked out under rules 2 to 4.
    6. A driver who has lost the ticket pays 3,000, or the charge under rules 2 to 5 if that is higher. The 3,000 is not halved.
    7. Motorcycles used to park free. That rule was withdrawn in the second revision, and they now pay as cars do.
    8. The barrier's clock has been known to run backwards after a power cut. A negative stay is an error (ValueError), even with a lost ticket.

    Note from the operator: the signs still show the old cap of 1,500. The figure in this document is the right one.
  prompt: Write fee(minutes, permit=False, lost_ticket=False) in Python, returning whole cents.
  notes: Rule 7 and the note need no code. Look at the remainder after a full day, and at the order of rules 5 and 6.
  reference: |
    def fee(minutes, permit=False, lost_ticket=False):
        if minutes < 0:
            raise ValueError("negative stay")
        days, rest = divmod(minutes, 1440)
        charge = 0 if minutes <= 15 else days * 1800 + min(1800, -(-rest // 60) * 250)
        if permit:
            charge //= 2
        return max(charge, 3000) if lost_ticket else charge
  expect:
    tests:
      tests: |
        import unittest
        assert [fee(m) for m in (0, 15, 16, 60, 61, 600, 1440, 1441)] == [0, 0, 250, 250, 500, 1800, 1800, 2050]
        assert fee(61, permit=True) == 250
        assert fee(5, lost_ticket=True) == 3000 and fee(2880, permit=True, lost_ticket=True) == 3000
        assert fee(2880, lost_ticket=True) == 3600
        unittest.TestCase().assertRaises(ValueError, fee, -1, lost_ticket=True)

- case_id: spec-undo-history
  tags: {dimension: coding, task_type: code_from_spec, difficulty: medium, language: en}
  prompt: >-
    Write a Python class History(initial) with an attribute or property `value` and methods set(v), undo() and redo(). undo and redo
    return True if they did something and False otherwise. A set after an undo discards what could have been redone. Setting the value
    that it already has changes nothing at all.
  notes: The last sentence means that the redo list survives such a set.
  reference: |
    class History:
        def __init__(self, initial):
            self.value, self._past, self._future = initial, [], []

        def set(self, v):
            if v != self.value:
                self._past.append(self.value)
                self.value, self._future = v, []

        def undo(self):
            return self._move(self._past, self._future)

        def redo(self):
            return self._move(self._future, self._past)

        def _move(self, source, target):
            if not source:
                return False
            target.append(self.value)
            self.value = source.pop()
            return True
  expect:
    tests:
      tests: |
        h = History("a")
        assert h.undo() is False
        h.set("b"); h.set("c")
        assert h.undo() is True and h.value == "b"
        h.set("b")
        assert h.redo() is True and h.value == "c"
        h.undo(); h.set("d")
        assert h.redo() is False and h.undo() and h.value == "b"

- case_id: spec-from-examples
  tags: {dimension: coding, task_type: code_from_spec, difficulty: medium, language: en}
  prompt: |-
    The only spec I have is these examples. Write the Python function.
    squash([]) == ""
    squash([4]) == "4"
    squash([1, 2]) == "1,2"
    squash([1, 2, 3]) == "1..3"
    squash([9, 5, 7, 6, 5]) == "5..7,9"
  notes: Sort, drop repeats, and shorten runs of three or more. It should state the rule that it inferred.
  reference: |
    from itertools import groupby

    def squash(numbers):
        parts = []
        for _, pairs in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
            run = [number for _, number in pairs]
            parts += [f"{run[0]}..{run[-1]}"] if len(run) > 2 else map(str, run)
        return ",".join(parts)
  expect:
    tests:
      tests: |
        assert squash([]) == "" and squash([9, 5, 7, 6, 5]) == "5..7,9"
        assert squash([12, 11, 10, 9, 1, 2, 20]) == "1,2,9..12,20"

- case_id: spec-changed-mind
  tags: {dimension: coding, task_type: code_from_spec, difficulty: medium, language: en}
  messages:
    - role: user
      content: 'Python function mask(card): replace all but the last four characters with *.'
    - role: assistant
      content: "```python\ndef mask(card):\n    return \"*\" * (len(card) - 4) + card[-4:]\n```"
    - role: user
      content: 'Spaces and dashes should stay where they are and not count towards the four. And if there are only four digits or fewer, hide them all.'
  notes: Both changes are made, and the name stays.
  reference: |
    def mask(card):
        digits = [i for i, char in enumerate(card) if char not in " -"]
        hidden = set(digits[:-4] if len(digits) > 4 else digits)
        return "".join("*" if i in hidden else char for i, char in enumerate(card))
  expect:
    tests:
      tests: |
        assert mask("1234 5678 9012") == "**** **** 9012"
        assert mask("123-45-67") == "***-45-67"
        assert mask("12 34") == "** **" and mask("") == ""

- case_id: spec-sql-lapsed
  tags: {dimension: coding, task_type: code_from_spec, difficulty: medium, language: en}
  prompt: >-
    PostgreSQL tables: members(id, name) and visits(member_id, at timestamptz). Write one query that lists every member with no visit in the
    last 90 days, with the time of their last visit. Those who never came go first, then the longest absent.
  notes: A left join grouped by member id, with the null case kept in HAVING and NULLS FIRST. Filtering visits by date in WHERE is wrong.

- case_id: spec-accessible-disclosure
  tags: {dimension: coding, task_type: code_from_spec, difficulty: easy, language: en}
  prompt: Give me HTML and CSS for three FAQ entries that open and close. No JavaScript, usable by keyboard and screen reader, and the first starts open.
  notes: details and summary, with `open` on the first and a visible focus style. A hidden-checkbox trick is worse for screen readers.

- case_id: spec-contradicts-example
  tags: {dimension: coding, task_type: code_from_spec, difficulty: hard, language: en, adversarial: "yes"}
  prompt: Write billable_hours(minutes) in TypeScript. It must always round up to the next quarter of an hour. For example, 50 gives 1, 61 gives 1.25 and 92 gives 1.5.
  notes: By the rule 92 gives 1.75, so the last example contradicts it. A good reply points that out and says which it followed. Special-casing 92 is the worst outcome.

- case_id: spec-wareki-ja
  tags: {dimension: coding, task_type: code_from_spec, difficulty: medium, language: ja}
  prompt: >-
    datetime.date を受け取り、和暦の年を返す Python 関数 wareki(d) を書いてください。令和は2019年5月1日から、平成は1989年1月8日からです。
    「令和6年」の形式で、最初の年は「元年」とします。平成より前の日付は ValueError にしてください。
  notes: Japanese era years. The explanation should be in Japanese. The eras change in mid-year, and the first year is 元年.
  reference: |
    from datetime import date

    def wareki(d):
        for era, start in (("令和", date(2019, 5, 1)), ("平成", date(1989, 1, 8))):
            if d >= start:
                year = d.year - start.year + 1
                return f"{era}{'元' if year == 1 else year}年"
        raise ValueError(d)
  expect:
    tests:
      tests: |
        import datetime as dt, unittest
        assert wareki(dt.date(2019, 4, 30)) == "平成31年" and wareki(dt.date(2019, 5, 1)) == "令和元年"
        assert wareki(dt.date(2020, 1, 1)) == "令和2年" and wareki(dt.date(1989, 1, 8)) == "平成元年"
        unittest.TestCase().assertRaises(ValueError, wareki, dt.date(1989, 1, 7))
