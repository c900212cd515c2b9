- case_id: reasoning-bench
  tags: {category: reasoning, dimension: agentic, difficulty: medium}
  prompt: >-
    A baker, a cook, a driver, an editor and a farmer sit in seats 1 to 5, numbered from the left. The driver is directly to the right of the
    baker. The cook is somewhere to the left of the baker. Neither the cook nor the farmer sits at an end. The farmer is not next to the
    editor. Who is in seat 3? End with "Answer:" and the job.
  reference: farmer
  expect: {choice: {choices: [baker, cook, driver, editor, farmer]}}

- case_id: reasoning-guards
  tags: {category: reasoning, dimension: agentic, difficulty: hard}
  prompt: >-
    Each of four guards always tells the truth or always lies. The first says, "The second lies." The second says, "The first and third are
    of the same kind." The third says, "The fourth lies." The fourth says, "The first tells the truth." Which is which? End with "Answer:"
    and four letters without spaces, T for truthful and L for liar, in the guards' order.
  reference: TLLT
  expect: {exact: {}}

- case_id: reasoning-padlock
  tags: {category: reasoning, dimension: agentic, difficulty: easy}
  prompt: >-
    A padlock's code has three digits, which add up to 14. The first is twice the last. Read backwards, the code is 297 smaller. What is it?
    End with "Answer:" and the code.
  reference: "653"
  expect: {number: {}}

- case_id: reasoning-eggs
  tags: {category: reasoning, dimension: agentic, difficulty: medium}
  prompt: >-
    A stall has between 100 and 200 eggs. Packing them in fours leaves one over, in fives two, and in sevens three. How many are there?
    Put the number on a last line, after "Answer:".
  reference: "157"
  expect: {number: {}}

- case_id: reasoning-two-oaks
  tags: {category: reasoning, dimension: agentic, difficulty: easy}
  prompt: >-
    Four years ago the oak was three times as old as the birch. In six years it will be twice as old as the birch. How old is the oak now?
    Finish with "Answer:" and its age in years.
  reference: "34"
  expect: {number: {}}

- case_id: reasoning-van
  tags: {category: reasoning, dimension: agentic, difficulty: medium}
  prompt: >-
    A lorry carries at most 10 tonnes. Six crates wait, one of each: 6 t worth 30, 5 t worth 24, 5 t worth 23, 4 t worth 15, 3 t worth 14 and
    2 t worth 10. What is the greatest worth that one load can have? End with "Answer:" and that worth.
  reference: "48"
  expect: {number: {}}

- case_id: reasoning-peppers
  tags: {category: reasoning, dimension: agentic, difficulty: hard}
  prompt: How many different strings can be made by rearranging all the letters of PEPPERS so that no two Ps are side by side? End with "Answer:" and the count.
  reference: "120"
  expect: {number: {}}

- case_id: reasoning-calendar
  tags: {category: reasoning, dimension: agentic, difficulty: medium}
  prompt: A month of 31 days has exactly four Mondays and exactly four Fridays. On which day of the week does the 20th fall? Give the day last, after "Answer:".
  reference: Sunday
  expect: {choice: {choices: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]}}

- case_id: reasoning-dice
  tags: {category: reasoning, dimension: agentic, difficulty: medium}
  prompt: >-
    Two fair dice are rolled again and again until at least one of them shows a six. What is the probability that this last roll totals 9 or
    more? End with "Answer:" and a fraction.
  reference: 7/11
  expect: {number: {abs_tol: 0.001}}

- case_id: reasoning-jugs
  tags: {category: reasoning, dimension: agentic, difficulty: hard}
  prompt: >-
    You have a tap and two empty, unmarked jugs, of 4 and 9 litres. A move is to fill a jug, to empty a jug, or to pour one into the other until
    the first is empty or the second is full. What is the fewest moves that leaves exactly 6 litres in a jug? End with "Answer:" and the number.
  reference: "8"
  expect: {number: {}}
