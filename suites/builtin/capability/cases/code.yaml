- case_id: code-initials
  tags: {category: code, dimension: coding, difficulty: easy}
  prompt: Write a Python function initials(name) that turns "mary-jane van dyke" into "M.J.V.D.". Spaces and hyphens both separate parts, and there may be several in a row.
  reference: |
    def initials(name):
        return "".join(part[0].upper() + "." for part in name.replace("-", " ").split())
  expect:
    tests:
      tests: |
        assert initials("mary-jane van dyke") == "M.J.V.D."
        assert initials("  the  - cook ") == "T.C." and initials("") == ""

- case_id: code-running-total
  tags: {category: code, dimension: coding, difficulty: easy}
  prompt: An account starts at 0. In Python, write first_overdraft(changes), which returns the index of the first change that takes the balance below zero, or -1 if none does.
  reference: |
    from itertools import accumulate

    def first_overdraft(changes):
        return next((i for i, balance in enumerate(accumulate(changes)) if balance < 0), -1)
  expect:
    tests:
      tests: |
        assert first_overdraft([5, -5, 2, -3, -9]) == 3
        assert first_overdraft([-1]) == 0 and first_overdraft([]) == -1 and first_overdraft([4, -4]) == -1

- case_id: code-deal-cards
  tags: {category: code, dimension: coding, difficulty: easy}
  prompt: Write deal(cards, players) in Python. It hands out a list of cards one at a time to each player in turn, and returns one list per player, even if some get nothing.
  reference: |
    def deal(cards, players):
        return [cards[seat::players] for seat in range(players)]
  expect:
    tests:
      tests: |
        assert deal([1, 2, 3, 4, 5], 2) == [[1, 3, 5], [2, 4]]
        assert deal(["a"], 3) == [["a"], [], []]

- case_id: code-duration
  tags: {category: code, dimension: coding, difficulty: medium}
  prompt: Write a Python function seconds(text) that reads durations such as "2h5m", "90s" or "1h30s". The units h, m and s are each optional but must come in that order. Raise ValueError for anything else, including an empty string.
  reference: |
    import re

    def seconds(text):
        match = re.fullmatch(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text)
        if not text or not match:
            raise ValueError(text)
        return sum(int(count or 0) * size for count, size in zip(match.groups(), (3600, 60, 1)))
  expect:
    tests:
      tests: |
        import unittest
        assert [seconds(t) for t in ("2h5m", "90s", "1h30s", "0m")] == [7500, 90, 3630, 0]
        for bad in ("", "5", "5m2h", "1h1h", "2h later"):
            unittest.TestCase().assertRaises(ValueError, seconds, bad)

- case_id: code-flatten-settings
  tags: {category: code, dimension: coding, difficulty: medium}
  prompt: 'In Python, write flatten(settings) so that {"db": {"port": 1}} becomes {"db.port": 1}, at any depth. Lists and empty dicts are kept as values.'
  reference: |
    def flatten(settings):
        flat = {}
        for key, value in settings.items():
            if isinstance(value, dict) and value:
                flat.update({f"{key}.{inner}": leaf for inner, leaf in flatten(value).items()})
            else:
                flat[key] = value
        return flat
  expect:
    tests:
      tests: |
        assert flatten({"a": {"b": {"c": 0}, "d": [{"e": 1}]}, "f": {}}) == {"a.b.c": 0, "a.d": [{"e": 1}], "f": {}}
        assert flatten({}) == {}

- case_id: code-league-places
  tags: {category: code, dimension: coding, difficulty: medium}
  prompt: Write places(scores) in Python. It returns each score's place, in the order given. The highest is 1, equal scores share a place, and the places after a tie are skipped (1, 2, 2, 4).
  reference: |
    def places(scores):
        return [1 + sum(other > score for other in scores) for score in scores]
  expect:
    tests:
      tests: |
        assert places([7, 9, 7, 3]) == [2, 1, 2, 4]
        assert places([0, 0]) == [1, 1] and places([]) == []

- case_id: code-column-letters
  tags: {category: code, dimension: coding, difficulty: medium}
  prompt: Spreadsheet columns run A to Z, then AA, AB and so on. Write a Python function column_after(label, steps) that gives the column so many steps to the right. steps is zero or more.
  reference: |
    def column_after(label, steps):
        number = 0
        for letter in label:
            number = number * 26 + ord(letter) - 64
        number, label = number + steps, ""
        while number:
            number, rest = divmod(number - 1, 26)
            label = chr(65 + rest) + label
        return label
  expect:
    tests:
      tests: |
        assert column_after("A", 25) == "Z" and column_after("Z", 1) == "AA"
        assert column_after("AY", 1) == "AZ" and column_after("ZZ", 1) == "AAA" and column_after("BC", 0) == "BC"

- case_id: code-free-slots
  tags: {category: code, dimension: coding, difficulty: medium}
  prompt: Write free_slots(busy, opens, closes) in Python. busy is an unsorted list of (start, end) tuples, which may overlap or reach outside opening hours. Return the free stretches within opening hours as sorted tuples, none of zero length.
  reference: |
    def free_slots(busy, opens, closes):
        free, now = [], opens
        for start, end in sorted(busy) + [(closes, closes)]:
            if min(start, closes) > now:
                free.append((now, min(start, closes)))
            now = max(now, end)
        return free
  expect:
    tests:
      tests: |
        assert free_slots([(13, 14), (8, 10), (12, 16), (18, 20)], 9, 17) == [(10, 12), (16, 17)]
        assert free_slots([], 9, 17) == [(9, 17)] and free_slots([(9, 12), (12, 17)], 9, 17) == []

- case_id: code-fix-late-binding
  tags: {category: code, dimension: coding, difficulty: medium}
  prompt: |-
    Every function that this returns applies the last rate. Send a fixed version.
    ```python
    def converters(rates):
        return {name: lambda amount: amount * rate for name, rate in rates.items()}
    ```
  reference: |
    def converters(rates):
        return {name: lambda amount, rate=rate: amount * rate for name, rate in rates.items()}
  expect:
    tests:
      tests: |
        made = converters({"double": 2, "triple": 3})
        assert made["double"](5) == 10 and made["triple"](5) == 15

- case_id: code-split-bill
  tags: {category: code, dimension: coding, difficulty: hard}
  prompt: Write share_out(cents, weights) in Python. Each person gets their proportional share, rounded down. The cents left over go one each to those with the largest fractional parts, and the earlier person wins a tie. All inputs are whole numbers and may be very large.
  reference: |
    def share_out(cents, weights):
        parts = [divmod(cents * weight, sum(weights)) for weight in weights]
        shares = [whole for whole, _ in parts]
        for i in sorted(range(len(parts)), key=lambda i: -parts[i][1])[: cents - sum(shares)]:
            shares[i] += 1
        return shares
  expect:
    tests:
      tests: |
        assert share_out(100, [1, 1, 1]) == [34, 33, 33]
        assert share_out(10, [1, 0, 2, 4]) == [1, 0, 3, 6]
        assert share_out(10**20 + 1, [1, 1]) == [5 * 10**19 + 1, 5 * 10**19]

- case_id: code-rate-limiter
  tags: {category: code, dimension: coding, difficulty: hard}
  prompt: Write a Python class Limiter(limit, window) with a method allow(now). It returns True if fewer than `limit` calls were allowed at times t with now - window < t <= now. Refused calls do not count. Times never go backwards.
  reference: |
    class Limiter:
        def __init__(self, limit, window):
            self.limit, self.window, self.times = limit, window, []

        def allow(self, now):
            self.times = [t for t in self.times if t > now - self.window]
            if len(self.times) >= self.limit:
                return False
            self.times.append(now)
            return True
  expect:
    tests:
      tests: |
        gate = Limiter(2, 10)
        assert [gate.allow(t) for t in (0, 5, 9, 10, 11, 15, 15)] == [True, True, False, True, False, True, False]

- case_id: code-nested-repeats
  tags: {category: code, dimension: coding, difficulty: hard}
  prompt: A knitting pattern writes repeats as a bracket followed by a count, and they can nest, so "k(pk)2" means "kpkpk" and "((k)2p)2" means "kkpkkp". Counts can have several digits, or be 0. Write expand(pattern) in Python.
  reference: |
    import re

    def expand(pattern):
        while "(" in pattern:
            pattern = re.sub(r"\(([^()]*)\)(\d+)", lambda m: m[1] * int(m[2]), pattern)
        return pattern
  expect:
    tests:
      tests: |
        assert expand("k(pk)2") == "kpkpk" and expand("((k)2p)2") == "kkpkkp"
        assert expand("(p)12k") == "p" * 12 + "k" and expand("k(p(k)3)0p") == "kp" and expand("") == ""
