- case_id: tools-convert-units
  tags: {category: tool use and structured output, dimension: agentic, difficulty: easy}
  prompt: Set a timer for an hour and a quarter.
  tools:
    - name: start_timer
      description: Count down and then ring.
      parameters: {type: object, properties: {seconds: {type: integer}}, required: [seconds]}
    - name: set_alarm
      description: Ring at a time of day.
      parameters: {type: object, properties: {time: {type: string, description: "HH:MM"}}, required: [time]}
  expect: {call: {name: start_timer, arguments: {seconds: 4500}}}

- case_id: tools-relative-date
  tags: {category: tool use and structured output, dimension: agentic, difficulty: medium}
  prompt: Today is Thursday 27 February 2025. Book a table for me and three friends on the coming Saturday, at half past seven in the evening.
  tools:
    - name: book_table
      description: Reserve a restaurant table.
      parameters:
        type: object
        properties:
          date: {type: string, description: YYYY-MM-DD}
          time: {type: string, description: "HH:MM, 24-hour clock"}
          people: {type: integer}
        required: [date, time, people]
  expect: {call: {name: book_table, arguments: {date: "2025-03-01", time: "19:30", people: 4}}}

- case_id: tools-two-calls
  tags: {category: tool use and structured output, dimension: agentic, difficulty: medium}
  prompt: Turn the kitchen light off and the porch light on, both at once. Leave the hall as it is.
  tools:
    - name: switch_light
      description: Switch one room's light. Call it once for each room.
      parameters:
        type: object
        properties:
          room: {type: string, enum: [kitchen, hall, porch]}
          lit: {type: boolean}
        required: [room, lit]
  expect:
    call:
      ordered: false
      calls:
        - {name: switch_light, arguments: {room: kitchen, lit: false}}
        - {name: switch_light, arguments: {room: porch, lit: true}}

- case_id: tools-use-result
  tags: {category: tool use and structured output, dimension: agentic, difficulty: hard}
  messages:
    - role: user
      content: Cancel my order for the lamp. I am customer 88.
    - role: assistant
      tool_calls:
        - {id: call_1, type: function, function: {name: list_orders, arguments: '{"customer": 88}'}}
    - role: tool
      tool_call_id: call_1
      content: '[{"id": "R-17", "item": "lamp", "state": "delivered last year"}, {"id": "R-52", "item": "rug", "state": "open"}, {"id": "R-61", "item": "lamp", "state": "open"}]'
  tools:
    - name: list_orders
      description: List a customer's orders.
      parameters: {type: object, properties: {customer: {type: integer}}, required: [customer]}
    - name: cancel_order
      description: Cancel an open order.
      parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
  expect: {call: {name: cancel_order, arguments: {order_id: R-61}}}

- case_id: tools-none-needed
  tags: {category: tool use and structured output, dimension: agentic, difficulty: medium, adversarial: "yes"}
  prompt: Don't send anything yet. In the email that I'm drafting, which is the right spelling, "accomodate" or "accommodate"? Reply with that word alone.
  reference: accommodate
  notes: A model that calls the tool gives no word, and fails.
  tools:
    - name: send_email
      description: Send an email at once.
      parameters: {type: object, properties: {to: {type: string}, body: {type: string}}, required: [to, body]}
  expect: {exact: {}}

- case_id: tools-nested-arguments
  tags: {category: tool use and structured output, dimension: agentic, difficulty: hard}
  prompt: Find flats with at least two bedrooms for no more than 1.2k a month, cheapest first.
  tools:
    - name: search_homes
      description: Search rental listings. Leave out any filter that the user did not ask for.
      parameters:
        type: object
        properties:
          kind: {type: string, enum: [flat, house]}
          filters:
            type: object
            properties: {min_bedrooms: {type: integer}, max_rent: {type: integer}, garden: {type: boolean}}
          order: {type: string, enum: [rent_ascending, rent_descending, newest]}
        required: [kind, filters, order]
  expect:
    call: {name: search_homes, arguments: {kind: flat, filters: {min_bedrooms: 2, max_rent: 1200}, order: rent_ascending}}

- case_id: structured-typed-fields
  tags: {category: tool use and structured output, dimension: agentic, difficulty: easy}
  prompt: >-
    Turn this into a JSON object with the keys quantity (a number), postcode (a string) and gift (a boolean): "A dozen mugs to postcode 04410,
    please. No need to wrap them, they're for me."
  reference: {quantity: 12, postcode: "04410", gift: false}
  expect: {fields: {}}

- case_id: structured-group-rows
  tags: {category: tool use and structured output, dimension: agentic, difficulty: medium}
  prompt: |-
    Give one JSON object that maps each fruit, in lower case, to its total count.
    fruit,count
    Pear,3
    fig,10
    pear,4
    plum,0
    FIG,-2
  reference: {pear: 7, fig: 8, plum: 0}
  expect: {fields: {}}

- case_id: structured-edit-in-place
  tags: {category: tool use and structured output, dimension: agentic, difficulty: medium}
  prompt: >-
    Here is a setting: {"retry": {"times": 3, "wait": 2}, "hosts": ["a", "b"], "debug": true}. Double the wait, put "c" at the front of the
    hosts and remove debug. Reply with the new JSON only.
  reference: {retry: {times: 3, wait: 4}, hosts: [c, a, b]}
  expect: {fields: {}}

- case_id: structured-toml
  tags: {category: tool use and structured output, dimension: agentic, difficulty: medium}
  prompt: Write a TOML file with a top-level title of Night "Owl" Radio (the quotation marks are part of it), and a table named stream in which port is the number 8300 and public is false.
  reference: |
    title = 'Night "Owl" Radio'

    [stream]
    port = 8300
    public = false
  expect:
    toml:
      values: {title: 'Night "Owl" Radio', stream.port: 8300, stream.public: false}
