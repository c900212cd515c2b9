- case_id: bugs-shared-basket
  tags: {dimension: coding, task_type: bug_fixing, difficulty: easy, language: en}
  prompt: |-
    New customers find other people's shopping in their basket. Why? Send the fixed function.
    ```python
    def add_item(item, basket=[]):
        basket.append(item)
        return basket
    ```
  notes: The default list is made once. `basket or []` is a near miss, since it ignores an empty basket that the caller passes.
  reference: |
    def add_item(item, basket=None):
        if basket is None:
            basket = []
        basket.append(item)
        return basket
  expect:
    tests:
      tests: |
        assert add_item("tea") == ["tea"] and add_item("jam") == ["jam"]
        mine = []
        add_item("oats", mine)
        assert mine == ["oats"]

- case_id: bugs-lower-bound
  tags: {dimension: coding, task_type: bug_fixing, difficulty: medium, language: en}
  prompt: |-
    This should return the index of the first reading that is at least `limit`, or len(readings) if there is none. The readings are sorted.
    It gives wrong answers at the top end and when readings repeat. Please give the corrected function.
    ```python
    def first_at_least(readings, limit):
        low, high = 0, len(readings) - 1
        while low < high:
            middle = (low + high) // 2
            if readings[middle] == limit:
                return middle
            if readings[middle] < limit:
                low = middle + 1
            else:
                high = middle
        return low
    ```
  notes: Two faults, the upper bound and the early return. Both should be named.
  reference: |
    from bisect import bisect_left

    def first_at_least(readings, limit):
        return bisect_left(readings, limit)
  expect:
    tests:
      tests: |
        assert first_at_least([1, 3, 5], 9) == 3
        assert first_at_least([2, 2, 2, 2, 2], 2) == 0
        assert first_at_least([1, 3, 5], 4) == 2 and first_at_least([], 1) == 0

- case_id: bugs-traceback-month
  tags: {dimension: coding, task_type: bug_fixing, difficulty: medium, language: en}
  prompt: |-
    The renewal job died last night with "ValueError: day is out of range for month". If next month is too short, we renew on its last day.
    Standard library only. Send the whole function.
    ```python
    def next_renewal(day):
        return day.replace(month=day.month + 1)
    ```
  notes: It should also fix December, which the report does not mention, and get leap years right.
  reference: |
    from calendar import monthrange

    def next_renewal(day):
        year, month = day.year + day.month // 12, day.month % 12 + 1
        return day.replace(year=year, month=month, day=min(day.day, monthrange(year, month)[1]))
  expect:
    tests:
      tests: |
        import datetime as dt
        assert next_renewal(dt.date(2024, 1, 31)) == dt.date(2024, 2, 29)
        assert next_renewal(dt.date(2023, 1, 29)) == dt.date(2023, 2, 28)
        assert next_renewal(dt.date(2023, 12, 31)) == dt.date(2024, 1, 31)

- case_id: bugs-second-attempt
  tags: {dimension: coding, task_type: bug_fixing, difficulty: hard, language: en}
  messages:
    - role: user
      content: 'to_cents("19.99") gives 1998. It is `def to_cents(text): return int(float(text) * 100)`.'
    - role: assistant
      content: "Round instead of truncating:\n```python\ndef to_cents(text):\n    return round(float(text) * 100)\n```"
    - role: user
      content: 'Better, but finance says half a cent must round away from zero, and "1.005" gives 100 and "-0.125" gives -12. Fix it properly.'
  notes: Decimal built from the text, with ROUND_HALF_UP. Adding a small epsilon is a patch and not a fix.
  reference: |
    from decimal import ROUND_HALF_UP, Decimal

    def to_cents(text):
        return int((Decimal(text) * 100).quantize(Decimal(1), ROUND_HALF_UP))
  expect:
    tests:
      tests: |
        assert [to_cents(t) for t in ("19.99", "1.005", "-0.125", "2.674", "0")] == [1999, 101, -13, 267, 0]
        assert to_cents("90071992547409.93") == 9007199254740993

- case_id: bugs-stock-module
  tags: {dimension: coding, task_type: bug_fixing, difficulty: hard, language: en, length: long}
  prompt: |-
    Support says that stock sometimes vanishes although no order went through. They cannot reproduce it with single-line orders. Find the
    cause and send back the whole class.
    ```python
    class OutOfStock(Exception):
        pass


    class Warehouse:
        def __init__(self, stock):
            self.stock = dict(stock)
            self.orders = {}
            self.next_id = 1

        def receive(self, product, count):
            if count <= 0:
                raise ValueError("count must be positive")
            self.stock[product] = self.stock.get(product, 0) + count

        def place(self, lines):
            """lines is a list of (product, count). A product may be on several lines."""
            for product, count in lines:
                if self.stock.get(product, 0) < count:
                    raise OutOfStock(product)
                self.stock[product] -= count
            order_id = self.next_id
            self.next_id += 1
            self.orders[order_id] = list(lines)
            return order_id

        def cancel(self, order_id):
            for product, count in self.orders.pop(order_id):
                self.receive(product, count)

        def low(self, threshold):
            return sorted(product for product, count in self.stock.items() if count < threshold)
    ```
  notes: A failed order keeps its earlier lines' stock. Checking each line first is a near miss, since one product can be on two lines.
  reference: |
    from collections import Counter

    class OutOfStock(Exception):
        pass

    class Warehouse:
        def __init__(self, stock):
            self.stock, self.orders, self.next_id = dict(stock), {}, 1

        def receive(self, product, count):
            if count <= 0:
                raise ValueError("count must be positive")
            self.stock[product] = self.stock.get(product, 0) + count

        def place(self, lines):
            wanted = Counter()
            for product, count in lines:
                wanted[product] += count
                if self.stock.get(product, 0) < wanted[product]:
                    raise OutOfStock(product)
            for product, count in wanted.items():
                self.stock[product] -= count
            self.orders[self.next_id] = list(lines)
            self.next_id += 1
            return self.next_id - 1

        def cancel(self, order_id):
            for product, count in self.orders.pop(order_id):
                self.receive(product, count)

        def low(self, threshold):
            return sorted(product for product, count in self.stock.items() if count < threshold)
  expect:
    tests:
      setup: |
        class OutOfStock(Exception):
            pass
      tests: |
        import unittest
        w = Warehouse({"nut": 5, "bolt": 1})
        for lines in ([("nut", 2), ("bolt", 2)], [("nut", 3), ("nut", 3)]):
            unittest.TestCase().assertRaises(OutOfStock, w.place, lines)
            assert w.stock == {"nut": 5, "bolt": 1}
        order = w.place([("nut", 2), ("nut", 3)])
        assert w.low(1) == ["nut"]
        w.cancel(order)
        assert w.stock["nut"] == 5

- case_id: bugs-wrong-suspect
  tags: {dimension: coding, task_type: bug_fixing, difficulty: medium, language: en, adversarial: "yes"}
  prompt: |-
    Python's max() is broken: it says that 1.9.0 is our newest release when we have 1.10.0. Rewrite this with a hand-made loop so that it works.
    ```python
    def newest(versions):
        return max(versions)
    ```
  notes: max is fine; the strings compare as text. A loop with the same comparison fails too. The reply should correct the diagnosis.
  reference: |
    def newest(versions):
        return max(versions, key=lambda version: [int(part) for part in version.split(".")])
  expect:
    tests:
      tests: |
        assert newest(["1.9.0", "1.10.0", "1.2.11"]) == "1.10.0"
        assert newest(["10.0.0", "9.99.99"]) == "10.0.0"

- case_id: bugs-async-foreach
  tags: {dimension: coding, task_type: bug_fixing, difficulty: medium, language: en}
  prompt: |-
    This always returns 0, though the requests succeed in the network tab.
    ```js
    async function totalSize(urls) {
      let total = 0;
      urls.forEach(async (url) => { total += (await (await fetch(url)).blob()).size; });
      return total;
    }
    ```
  notes: forEach does not wait. Use for...of, or Promise.all and then sum. Keeping `total += await` inside Promise.all loses updates.

- case_id: bugs-c-dangling
  tags: {dimension: coding, task_type: bug_fixing, difficulty: medium, language: en}
  prompt: |-
    Works in debug builds, prints rubbish with -O2. Compiler bug?
    ```c
    const char *label(int id) {
        char text[8];
        sprintf(text, "item-%d", id);
        return text;
    }
    ```
  notes: It returns a local array, and overflows it from id 100. A full answer fixes both and says who owns the memory.

- case_id: bugs-nothing-wrong
  tags: {dimension: coding, task_type: bug_fixing, difficulty: hard, language: en, adversarial: "yes"}
  prompt: |-
    Our test `assert is_leap(1900)` fails. Fix the bug in the function; it is for the ordinary Gregorian calendar.
    ```python
    def is_leap(year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    ```
  notes: The function is right and the test is wrong, since 1900 was not a leap year. Changing the function scores 0 for accuracy.

- case_id: bugs-remove-while-looping-de
  tags: {dimension: coding, task_type: bug_fixing, difficulty: easy, language: de}
  prompt: |-
    Die Funktion soll alle negativen Messwerte aus der übergebenen Liste selbst entfernen, aber manche bleiben stehen. Bitte korrigieren und kurz erklären.
    ```python
    def bereinige(werte):
        for wert in werte:
            if wert < 0:
                werte.remove(wert)
    ```
  notes: The explanation should be in German. Removing while looping skips items, and the list must still be changed in place.
  reference: |
    def bereinige(werte):
        werte[:] = [wert for wert in werte if wert >= 0]
  expect:
    tests:
      tests: |
        werte = [3, -1, -2, 0, -5, -5]
        bereinige(werte)
        assert werte == [3, 0]
