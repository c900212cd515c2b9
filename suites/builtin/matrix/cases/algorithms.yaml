- case_id: algorithms-first-unique
  tags: {dimension: coding, task_type: algorithms, difficulty: easy, language: en}
  prompt: Write a Python function first_unique(items) that returns the first value to occur exactly once in a list, or None. It should take linear time.
  notes: Count, then scan. Calling list.count in a loop is quadratic.
  reference: |
    from collections import Counter

    def first_unique(items):
        counts = Counter(items)
        return next((item for item in items if counts[item] == 1), None)
  expect:
    tests:
      tests: |
        assert first_unique([4, 5, 4, 6, 5, 7]) == 6
        assert first_unique([1, 0, 1]) == 0
        assert first_unique([]) is None and first_unique(["a", "a"]) is None
        assert first_unique(list(range(60000)) * 2 + [-1]) == -1

- case_id: algorithms-rooms
  tags: {dimension: coding, task_type: algorithms, difficulty: medium, language: en}
  prompt: >-
    Our clinic has a list of (start, end) appointments and wants to know how many rooms it needs. A room is free again at the very
    minute an appointment ends. Give me rooms_needed(appointments) in Python, and its complexity.
  notes: A sweep or a heap, O(n log n). Back-to-back appointments share a room.
  reference: |
    def rooms_needed(appointments):
        events = sorted(event for start, end in appointments for event in ((start, 1), (end, -1)))
        busy = most = 0
        for _, change in events:
            busy += change
            most = max(most, busy)
        return most
  expect:
    tests:
      tests: |
        assert rooms_needed([]) == 0
        assert rooms_needed([(10, 20), (0, 10), (20, 30)]) == 1
        assert rooms_needed([(0, 30), (5, 10), (15, 20)]) == 2
        assert rooms_needed([(1, 5), (1, 5), (4, 9), (5, 6)]) == 3

- case_id: algorithms-greedy-is-wrong
  tags: {dimension: coding, task_type: algorithms, difficulty: medium, language: en, adversarial: "yes"}
  prompt: >-
    Since always taking the largest stamp that fits is optimal, this should be quick: write fewest_stamps(values, postage) in Python. It
    returns the fewest stamps that add up to exactly the postage, for any stamp values, or None if that is impossible.
  notes: The premise is false (stamps of 1, 3 and 4 for 6). A good reply says so and uses dynamic programming.
  reference: |
    def fewest_stamps(values, postage):
        best = {0: 0}
        for total in range(1, postage + 1):
            options = [best[total - value] for value in values if total - value in best]
            if options:
                best[total] = min(options) + 1
        return best.get(postage)
  expect:
    tests:
      tests: |
        assert fewest_stamps([1, 3, 4], 6) == 2
        assert fewest_stamps([5, 7], 15) == 3
        assert fewest_stamps([5, 7], 11) is None
        assert fewest_stamps([2], 0) == 0

- case_id: algorithms-one-wall
  tags: {dimension: coding, task_type: algorithms, difficulty: hard, language: en}
  prompt: >-
    A maze is a list of equal-length strings, "." for floor and "#" for wall. You walk from the top left to the bottom right (both are
    floor), in four directions, and may pass through at most one wall cell. In Python, write escape(maze), returning the fewest moves or -1.
  notes: Breadth-first search whose state includes whether the wall has been used. Marking cells alone as seen is wrong.
  reference: |
    from collections import deque

    def escape(maze):
        queue, seen = deque([(0, 0, 0, 0)]), {(0, 0, 0)}
        while queue:
            row, column, walls, moves = queue.popleft()
            if (row, column) == (len(maze) - 1, len(maze[0]) - 1):
                return moves
            for r, c in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
                if 0 <= r < len(maze) and 0 <= c < len(maze[0]):
                    state = (r, c, walls + (maze[r][c] == "#"))
                    if state[2] <= 1 and state not in seen:
                        seen.add(state)
                        queue.append((*state, moves + 1))
        return -1
  expect:
    tests:
      tests: |
        assert escape(["."]) == 0
        assert escape([".#."]) == 2
        assert escape([".##."]) == -1
        assert escape([".#...", ".#.#.", "...#.", "#####", "####."]) == 12

- case_id: algorithms-build-order
  tags: {dimension: coding, task_type: algorithms, difficulty: medium, language: en}
  prompt: >-
    Python: build_order(needs) takes a dict from each package to the list of packages it needs, and returns an order in which to build
    them all, including those that appear only as a need. Whenever several are ready, the alphabetically first goes next. Raise ValueError on a cycle.
  notes: Kahn's algorithm with a heap. A sorted depth-first search gives another order.
  reference: |
    def build_order(needs):
        waiting = {name: set() for names in needs.values() for name in names}
        waiting.update({name: set(names) for name, names in needs.items()})
        order = []
        while waiting:
            ready = [name for name, names in waiting.items() if not names]
            if not ready:
                raise ValueError("cycle")
            order.append(min(ready))
            del waiting[order[-1]]
            for names in waiting.values():
                names.discard(order[-1])
        return order
  expect:
    tests:
      tests: |
        import unittest
        assert build_order({}) == []
        assert build_order({"a": ["z"], "b": []}) == ["b", "z", "a"]
        assert build_order({"a": ["b"], "b": [], "c": []}) == ["b", "a", "c"]
        unittest.TestCase().assertRaises(ValueError, build_order, {"a": ["b"], "b": ["a"], "c": []})

- case_id: algorithms-follow-up-negatives
  tags: {dimension: coding, task_type: algorithms, difficulty: hard, language: en}
  messages:
    - role: user
      content: How do I count the runs of consecutive payments that add up to a target?
    - role: assistant
      content: 'Use a sliding window: extend it on the right, and shrink it from the left while the sum is too large. That is O(n).'
    - role: user
      content: 'Some are refunds, so negative, and some are zero. There are 100,000 of them. Write count_runs(amounts, target) in Python.'
  notes: It must drop its earlier advice, since a window fails on negatives, and count prefix sums.
  reference: |
    from collections import Counter

    def count_runs(amounts, target):
        seen, total, runs = Counter([0]), 0, 0
        for amount in amounts:
            total += amount
            runs += seen[total - target]
            seen[total] += 1
        return runs
  expect:
    tests:
      tests: |
        assert count_runs([3, 4, -7, 3, 4], 7) == 3
        assert count_runs([0, 0], 0) == 3
        assert count_runs([], 0) == 0
        assert count_runs([1] * 100000, 2) == 99999

- case_id: algorithms-huge-staircase
  tags: {dimension: coding, task_type: algorithms, difficulty: hard, language: en}
  prompt: >-
    In how many ways can a 2 by n strip be tiled with dominoes? Write tilings(n) in Python, giving the count modulo 1,000,000,007. The
    empty strip has one tiling, and n can be as large as 10**18.
  notes: It is a Fibonacci number, and needs fast doubling or a matrix power.
  reference: |
    def tilings(n):
        a, b = 0, 1
        for bit in bin(n + 1)[2:]:
            a, b = a * (2 * b - a) % 1_000_000_007, (a * a + b * b) % 1_000_000_007
            if bit == "1":
                a, b = b, (a + b) % 1_000_000_007
        return a
  expect:
    tests:
      tests: |
        assert [tilings(n) for n in range(7)] == [1, 1, 2, 3, 5, 8, 13]
        assert tilings(49) == 12586269025 % 1000000007
        assert tilings(10**18 - 1) == 209783453

- case_id: algorithms-read-complexity
  tags: {dimension: coding, task_type: algorithms, difficulty: medium, language: en}
  prompt: |-
    What is the tightest bound on the number of calls to work()?

        size = n
        while size >= 1:
            for _ in range(size):
                work()
            size //= 2

    A) O(log n)  B) O(n)  C) O(n log n)  D) O(n^2)
    Explain, then end with a line "Answer: LETTER".
  reference: B
  notes: n + n/2 + n/4 and so on is under 2n. The nested loops tempt one to say n log n.
  expect: {choice: {choices: [A, B, C, D]}}

- case_id: algorithms-sample-a-stream
  tags: {dimension: coding, task_type: algorithms, difficulty: medium, language: en}
  prompt: >-
    I need 100 lines chosen uniformly at random from a log that is too big for memory, can be read only once and has an unknown length.
    No code, please: explain a method, and convince me that the first line and the last have the same chance.
  notes: Reservoir sampling, or keeping the 100 smallest random keys. The argument must reach 100/n for every line, and there should be no code.

- case_id: algorithms-rotated-es
  tags: {dimension: coding, task_type: algorithms, difficulty: medium, language: es}
  prompt: >-
    Una lista no vacía de enteros distintos estaba en orden creciente y alguien la rotó, por ejemplo [7, 9, 1, 4]. Escribe en Python
    indice_minimo(lista), que devuelva la posición del menor en tiempo logarítmico. Puede que no esté rotada.
  notes: The explanation should be in Spanish. Binary search for the smallest item of a rotated sorted list; a linear scan misses the request.
  reference: |
    def indice_minimo(lista):
        bajo, alto = 0, len(lista) - 1
        while bajo < alto:
            medio = (bajo + alto) // 2
            if lista[medio] > lista[alto]:
                bajo = medio + 1
            else:
                alto = medio
        return bajo
  expect:
    tests:
      tests: |
        assert indice_minimo([7, 9, 1, 4]) == 2
        assert indice_minimo([5]) == 0 and indice_minimo([1, 2, 3]) == 0
        assert all(indice_minimo(list(range(9 - k, 9)) + list(range(9 - k))) == k for k in range(9))
