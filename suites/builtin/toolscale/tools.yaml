# Sixteen families of eight tools. A tool is `name(argument, ...)`, and every argument is a string.
families:
  cards:
    freeze_card(card): Block a bank card for now, in a way that can be undone.
    cancel_card(card): Close a bank card for good.
    unfreeze_card(card): Lift a temporary block from a bank card.
    replace_card(card): Post a new bank card in place of a damaged one.
    set_card_limit(card, amount): Change a bank card's daily spending limit.
    reset_card_pin(card): Send a new PIN for a bank card.
    list_card_payments(card): List recent payments made with a bank card.
    dispute_card_payment(payment): Challenge a card payment that the holder did not make.
  calendar:
    move_event(event, time): Give an existing calendar event a new time.
    create_event(title, time): Put a new event in the calendar.
    cancel_event(event): Call off an event that the user organises, for everyone.
    decline_event(event): Tell an event's organiser that the user will not attend.
    rename_event(event, title): Change a calendar event's title.
    invite_to_event(event, person): Add a guest to a calendar event.
    list_events(day): List the calendar's events on a day.
    find_free_time(day): Find the gaps in the calendar on a day.
  mail:
    forward_email(message, recipient): Pass a received email on to someone else.
    reply_to_email(message, text): Answer the sender of an email.
    send_email(recipient, text): Send a new email at once.
    draft_email(recipient, text): Save a new email without sending it.
    archive_email(message): Move an email out of the inbox and keep it.
    delete_email(message): Move an email to the bin.
    snooze_email(message, until): Hide an email and bring it back to the inbox later.
    report_spam(message): Mark an email as junk and block its sender.
  files:
    restore_file_version(path, date): Put a file's contents back as they were on a date.
    undelete_file(path): Bring a deleted file back from the bin.
    list_file_versions(path): List a file's saved versions without changing it.
    copy_file(path, folder): Copy a file into another folder.
    move_file(path, folder): Move a file into another folder.
    share_file(path, person): Give someone access to a file.
    unshare_file(path, person): Take away someone's access to a file.
    lock_file(path): Stop everyone from editing a file.
  parcels:
    redirect_parcel(parcel, address): Send a parcel that is on its way to a different address.
    track_parcel(parcel): Say where a parcel is.
    reschedule_parcel(parcel, day): Deliver a parcel on a different day.
    return_parcel(parcel): Make a label for sending a delivered parcel back.
    report_damaged_parcel(parcel): Open a claim for a parcel that arrived broken.
    quote_postage(weight, address): Price the sending of a new parcel.
    book_parcel_collection(address, day): Have a courier collect an outgoing parcel.
    set_default_address(address): Change the delivery address for future orders.
  home:
    schedule_heating(time, temperature): Have the home reach a temperature at a later time.
    set_heating(temperature): Change the home's target temperature now.
    read_temperature(room): Report how warm a room is.
    boost_hot_water(minutes): Heat the water tank for a while.
    set_away_mode(until): Keep the home just above freezing until a date.
    read_energy_use(period): Report the gas and electricity used in a period.
    switch_lights(room, state): Turn a room's lights on or off.
    schedule_lights(room, time): Have a room's lights come on at a later time.
  music:
    queue_track(track): Play a track after the current one ends.
    play_track(track): Stop what is playing and play a track now.
    add_to_playlist(track, playlist): Save a track in a playlist.
    like_track(track): Mark a track as a favourite.
    download_track(track): Keep a track on the device for use offline.
    show_lyrics(track): Show the words of a track.
    find_similar_tracks(track): Suggest music like a track.
    block_track(track): Never play a track again.
  flights:
    change_seat(booking, seat): Pick another seat in the same cabin of a booked flight.
    upgrade_cabin(booking, cabin): Move a flight booking to a higher class.
    change_flight(booking, date): Move a booking to another flight.
    cancel_flight(booking): Give up a flight booking.
    check_in(booking): Check in for a flight and issue the boarding pass.
    add_baggage(booking, bags): Pay for hold luggage on a flight.
    request_meal(booking, meal): Order a special meal on a flight.
    flight_status(flight): Say whether a flight is on time.
  deployments:
    roll_back_service(service): Return a service to its previous release.
    restart_service(service): Stop and start a service on the same release.
    deploy_service(service, release): Put a new release of a service live.
    scale_service(service, copies): Change how many copies of a service run.
    stop_service(service): Take a service offline.
    read_service_logs(service): Show a service's recent log lines.
    list_releases(service): List a service's past releases.
    silence_alerts(service, duration): Mute a service's alerts for a while.
  invoices:
    issue_credit_note(invoice, amount): Reduce what is owed on an unpaid invoice.
    refund_invoice(invoice, amount): Send back money that was paid on an invoice.
    void_invoice(invoice): Annul the whole of an invoice.
    create_invoice(customer, amount): Bill a customer.
    send_payment_reminder(invoice): Chase an overdue invoice.
    mark_invoice_paid(invoice): Record that an invoice was paid in full.
    extend_due_date(invoice, date): Give a customer longer to pay.
    download_invoice(invoice): Get an invoice as a PDF.
  leave:
    read_leave_balance(year): Say how many days of holiday the user has left.
    request_leave(start, end): Ask for holiday.
    withdraw_leave(request): Take back the user's own holiday request.
    approve_leave(request): Grant a team member's holiday request.
    report_sickness(day): Record that the user is off ill.
    list_team_absences(week): Show who in the team is away.
    list_public_holidays(year): List the days on which the office is closed.
    carry_over_leave(days): Move unused holiday into next year.
  library:
    renew_loan(book): Keep a borrowed library book for longer.
    reserve_book(book): Join the waiting list for a library book.
    cancel_reservation(book): Leave the waiting list for a library book.
    search_catalogue(words): Find books in the library's catalogue.
    read_due_date(book): Say when a borrowed book must go back.
    report_lost_book(book): Declare a borrowed book lost.
    pay_library_fine(amount): Pay what is owed for late books.
    renew_membership(years): Extend the user's library card.
  accounts:
    end_all_sessions(user): Sign an account out on every device, changing nothing else.
    reset_password(user): Make an account choose a new password.
    suspend_account(user): Stop an account from signing in.
    unlock_account(user): Let an account sign in again after too many wrong passwords.
    delete_account(user): Erase an account and its data.
    list_sessions(user): Show the devices on which an account is signed in.
    grant_role(user, role): Give an account more rights.
    reset_second_factor(user): Remove an account's authenticator so that a new one can be set up.
  photos:
    blur_faces(photo): Make the people in a photo unrecognisable.
    blur_background(photo): Soften everything behind a photo's subject.
    remove_background(photo): Cut a photo's subject out.
    crop_photo(photo, shape): Trim the edges of a photo.
    resize_photo(photo, width): Scale a photo without trimming it.
    strip_photo_metadata(photo): Remove the hidden location, date and camera data from a photo.
    tag_faces(photo): Label the people in a photo by name.
    sharpen_photo(photo): Make a blurred photo crisper.
  tickets:
    merge_tickets(ticket, other): Fold two support tickets into one.
    link_tickets(ticket, other): Mark two support tickets as related, keeping both.
    close_ticket(ticket): Mark a support ticket as solved.
    reopen_ticket(ticket): Make a solved support ticket active again.
    assign_ticket(ticket, agent): Hand a support ticket to an agent.
    escalate_ticket(ticket): Raise a support ticket's priority.
    add_private_note(ticket, text): Write on a support ticket where only staff can read it.
    reply_to_ticket(ticket, text): Write to the customer on a support ticket.
  subscriptions:
    skip_next_box(subscription): Miss one delivery of a food box and then carry on.
    pause_subscription(subscription): Stop food boxes until further notice.
    cancel_subscription(subscription): End a food box subscription.
    resume_subscription(subscription): Start paused food boxes again.
    change_box_size(subscription, size): Get a larger or smaller food box.
    change_box_day(subscription, day): Have every food box come on another weekday.
    exclude_ingredient(subscription, ingredient): Leave one food out of every box.
    order_extra_box(subscription): Add a single extra food box.
# The right tool, and a request that gives all of its arguments without using its name.
requests:
  freeze_card: My card ending 4410 is probably somewhere in the house. Make sure that nobody can use it while I look.
  move_event: The event "Budget review" needs to be at 15:00 today and not at 11:00.
  decline_event: I can't make the director's "Town hall" event. It goes ahead without me, but let her know.
  snooze_email: I can't deal with email M-208 now. Get it out of my sight and show it to me again on Monday.
  draft_email: Write "The keys are under the pot" as an email to cleaner@example.com, but I want to look it over before it goes.
  restore_file_version: Someone has mangled /plans/menu.docx. I want it the way it was on 3 May.
  redirect_parcel: Parcel PX-771 is already in the van, but I'm at the office. Have it brought to 5 Mill Yard.
  schedule_heating: I'd like the house to be at 20 degrees when I get in at 18:30. No point in warming it yet.
  queue_track: Let this song finish, then I want to hear "Harbour Lights".
  change_seat: On booking QW81 I'm stuck in a middle seat. 22A is free in the same section, so put me there.
  roll_back_service: The checkout service has been failing ever since this morning's release. Get us back to what we had before.
  issue_credit_note: We overcharged by 40 on invoice 1182. They haven't paid yet, so just take it off what they owe.
  read_leave_balance: How much more time off can I still take in 2025?
  renew_loan: I'm only halfway through the library's copy of "Salt Roads" and it's due tomorrow. I need more time.
  end_all_sessions: The user frontdesk stayed logged in on some hotel computer. Kick them off everywhere, but leave their password and access alone.
  strip_photo_metadata: Before I post garden.jpg, make sure that nobody can get my GPS position from the file. The picture should look the same.
  blur_faces: The children in fair.jpg mustn't be identifiable when we print it.
  merge_tickets: T-90 and T-94 are the same customer with the same problem. I only want one thread.
  add_private_note: Put "third refund this month" on ticket T-12 for my colleagues. The customer must not see it.
  skip_next_box: We're away next week only, so no vegetables then on subscription V-30. As normal after that.
