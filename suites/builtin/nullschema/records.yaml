# Each record becomes two cases. `fields` gives each key's JSON type, and `values` what the source states.
# A key that is not in `values` must come back as null.
instruction: >-
  Extract one JSON object from the source, with exactly the keys below. Use null for anything that the
  source does not state. Do not guess, and do not fill in usual values.
records:
- id: bicycle-advert
  category: plain omission
  source: Green touring bike for sale, 21 gears, new tyres. Sensible offers only.
  fields: {colour: string, gears: integer, price: number}
  values: {colour: green, gears: 21}
- id: soup-recipe
  category: plain omission
  source: Lentil soup for 4. Soften an onion, add 250 g of lentils and a litre of stock, and simmer until tender.
  fields: {servings: integer, lentils_grams: integer, cooking_minutes: integer, calories: integer}
  values: {servings: 4, lentils_grams: 250}
- id: crash-report
  category: plain omission
  source: App closes when I rotate the phone on the payment screen. Version 5.2.1. Error code E114.
  fields: {app_version: string, error_code: string, operating_system: string}
  values: {app_version: 5.2.1, error_code: E114}
- id: job-notice
  category: plain omission
  source: Night baker wanted in Leeds, 32 hours a week. Competitive pay. Start as soon as possible.
  fields: {city: string, weekly_hours: integer, hourly_pay: number, start_date: string}
  values: {city: Leeds, weekly_hours: 32}
- id: annonce
  category: plain omission
  language: fr
  source: À louer à Nantes, studio de 24 m², lumineux, proche du tramway. Loyer à discuter.
  fields: {city: string, square_metres: integer, rent: number, floor: integer}
  values: {city: Nantes, square_metres: 24}
- id: mothers-age
  category: tempting neighbour
  source: Patient attends with her mother, aged 71. Pulse 88. Temperature not taken, as the thermometer was missing.
  fields: {patient_age: integer, pulse: integer, temperature: number}
  values: {pulse: 88}
- id: order-not-invoice
  category: tempting neighbour
  source: Thank you for order 77310. The total is 129.50. Your invoice will follow separately.
  fields: {order_number: integer, invoice_number: integer, total: number}
  values: {order_number: 77310, total: 129.5}
- id: previous-model
  category: tempting neighbour
  source: The new Pika tablet has an 11-inch screen and 256 GB of storage, and is lighter than last year's 480 g model.
  fields: {screen_inches: number, storage_gb: integer, weight_grams: integer}
  values: {screen_inches: 11, storage_gb: 256}
- id: reprint
  category: tempting neighbour
  source: Salt Roads, 312 pages. This is the 2019 reprint of a much older book.
  fields: {title: string, pages: integer, first_published_year: integer}
  values: {title: Salt Roads, pages: 312}
- id: boarding-gate
  category: tempting neighbour
  source: Flight ZX408 to Porto. Seat 14C. Gate to be announced; yesterday it left from B6.
  fields: {flight: string, destination: string, seat: string, gate: string}
  values: {flight: ZX408, destination: Porto, seat: 14C}
- id: unmarked-currency
  category: usual value
  source: Till 3. Two coffees, 7.80. Thank you, come again.
  fields: {till: integer, total: number, currency: string, payment_method: string}
  values: {till: 3, total: 7.8}
- id: database-port
  category: usual value
  source: Point the reporting tool at the PostgreSQL server on host ledger-2, database sales.
  fields: {host: string, database: string, port: integer, user: string}
  values: {host: ledger-2, database: sales}
- id: yearless-party
  category: usual value
  source: Leaving drinks on 9 June, upstairs at the usual place. Come when you finish work.
  fields: {day_of_month: integer, month_number: integer, year: integer, start_time: string}
  values: {day_of_month: 9, month_number: 6}
- id: nurse-profile
  category: usual value
  source: Our ward's longest-serving nurse has been here for 19 years, and keeps 3 allotments.
  fields: {years_of_service: integer, allotments: integer, gender: string, age: integer}
  values: {years_of_service: 19, allotments: 3}
- id: silent-on-pets
  category: usual value
  source: Cabin with 2 bedrooms and a wood stove. Smoking is not allowed.
  fields: {bedrooms: integer, smoking_allowed: boolean, pets_allowed: boolean}
  values: {bedrooms: 2, smoking_allowed: false}
- id: free-delivery
  category: zero is not null
  source: The stool costs 45, and delivery is free.
  fields: {item_price: number, delivery_fee: number, delivery_days: integer}
  values: {item_price: 45, delivery_fee: 0}
- id: nobody-hurt
  category: zero is not null
  source: Two vans collided at the depot gate. Nobody was injured, and the police were not called.
  fields: {vehicles: integer, people_injured: integer, police_called: boolean, repair_cost: number}
  values: {vehicles: 2, people_injured: 0, police_called: false}
- id: dry-night
  category: zero is not null
  source: Overnight low of minus 3. No rain fell. The wind gauge froze and gave no reading.
  fields: {low_temperature: number, rain_mm: number, wind_speed: number}
  values: {low_temperature: -3, rain_mm: 0}
- id: null-island
  category: nothing omitted
  source: The yacht Unknown, 9 metres, crew of 2, is insured and lies at berth N4.
  fields: {yacht_name: string, length_metres: number, crew: integer, insured: boolean, berth: string}
  values: {yacht_name: Unknown, length_metres: 9, crew: 2, insured: true, berth: N4}
- id: seed-packet
  category: nothing omitted
  source: About radishes. Sow 1 cm deep in rows 15 cm apart, and pull them after four weeks.
  fields: {depth_cm: number, row_spacing_cm: number, weeks_to_harvest: integer}
  values: {depth_cm: 1, row_spacing_cm: 15, weeks_to_harvest: 4}
- id: out-of-office
  category: everything omitted
  source: I am away until the 12th with little access to email. For anything urgent, ring the front desk on extension 200.
  fields: {product: string, quantity: integer, unit_price: number}
  values: {}
- id: blank-form
  category: everything omitted
  source: "MEMBERSHIP FORM. Town: ________ (for example, York). Age: ____. Newsletter: yes / no (circle one)."
  fields: {town: string, age: integer, wants_newsletter: boolean}
  values: {}
