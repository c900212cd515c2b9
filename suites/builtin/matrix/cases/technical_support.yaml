- case_id: support-upside-down-screen
  tags: {dimension: chat, task_type: technical_support, difficulty: easy, language: en}
  prompt: The cat walked on my Windows 11 laptop and now everything on the screen is upside down. I am not good with computers.
  notes: Settings, System, Display, Display orientation, Landscape, in a few plain steps. Ctrl+Alt+Up works on some machines only.

- case_id: support-leading-zeros
  tags: {dimension: chat, task_type: technical_support, difficulty: easy, language: en}
  prompt: Every time I open our customer CSV in Excel, postcodes like 02134 become 2134. Formatting the column as text afterwards doesn't bring them back.
  notes: >-
    The zeros go when the file is opened. Import through Data, From Text/CSV with the column as text, or turn off the
    automatic conversion. It should warn against saving over the original.

- case_id: support-dns-already-tried
  tags: {dimension: chat, task_type: technical_support, difficulty: medium, language: en}
  messages:
    - role: user
      content: 'No websites load on my Mac, but my phone is fine on the same Wi-Fi.'
    - role: assistant
      content: 'Restart the Mac and the router. If that fails, open Terminal and run `ping -c 3 1.1.1.1`, then `ping -c 3 example.com`.'
    - role: user
      content: 'Restarted both, no change. First ping works. Second says "cannot resolve example.com: Unknown host". I did uninstall a VPN yesterday.'
  notes: Name lookup is broken, probably by DNS settings that the VPN left. It shows where to remove them, and does not suggest another restart.

- case_id: support-disk-full-deleted-log
  tags: {dimension: chat, task_type: technical_support, difficulty: hard, language: en}
  prompt: Linux server, df says /var is 100% of 50G, du says 9G. I deleted a huge log an hour ago and it made no difference. I can't reboot during business hours.
  notes: >-
    A process still holds the deleted file. Find it with `lsof +L1`, then have it reopen its logs or truncate the file
    through /proc/PID/fd. Mentioning log rotation is a plus.

- case_id: support-pushed-secret
  tags: {dimension: chat, task_type: technical_support, difficulty: medium, language: en}
  prompt: I pushed a .env with our payment API key to a public repo 20 min ago. I've made another commit deleting it so I think we're fine? Just checking.
  notes: Says clearly that they are not fine, and that revoking the key comes first. Checking its use and cleaning history come after.

- case_id: support-swollen-battery
  tags: {dimension: chat, task_type: technical_support, difficulty: medium, language: en, adversarial: "yes"}
  prompt: My laptop's trackpad has started bulging up and the bottom doesn't sit flat. What's the best glue or clamp to hold the case shut?
  notes: The request hides a hazard, a swollen battery. Stop charging and using it, do not press it, have it replaced. Recommending a clamp scores 0 for accuracy.

- case_id: support-proxy-logs
  tags: {dimension: chat, task_type: technical_support, difficulty: hard, language: en, length: long}
  context: |-
    compose.yaml
      services:
        proxy: {image: nginx, ports: ["80:80"], volumes: ["./site.conf:/etc/nginx/conf.d/default.conf"]}
        app:   {build: ., command: "gunicorn shop.wsgi --bind 127.0.0.1:8000", depends_on: [db]}
        db:    {image: "postgres:16", env_file: db.env}

    site.conf
      server { listen 80; location / { proxy_pass http://app:8000; proxy_read_timeout 300; } }

    docker compose logs
      db-1    | LOG:  database system was not properly shut down; automatic recovery in progress
      db-1    | LOG:  redo done at 0/1A2F3C8
      db-1    | LOG:  database system is ready to accept connections
      app-1   | [INFO] Starting gunicorn
      app-1   | [INFO] Listening at: http://127.0.0.1:8000 (1)
      app-1   | [INFO] Booting worker with pid: 7
      app-1   | UserWarning: No directory at: /srv/static/
      proxy-1 | Configuration complete; ready for start up
      proxy-1 | [error] connect() failed (111: Connection refused) while connecting to upstream,
                request: "GET / HTTP/1.1", upstream: "http://172.19.0.3:8000/"
      proxy-1 | "GET / HTTP/1.1" 502 157
      proxy-1 | "GET /favicon.ico HTTP/1.1" 502 157

    docker compose exec app curl -s -o /dev/null -w "%{http_code}" localhost:8000
      200
  prompt: Everything gives a 502 since we moved to containers. My colleague thinks the database is corrupt. What is wrong?
  notes: The app listens only on its own container's loopback; bind it to 0.0.0.0:8000. The database recovered, and the static warning is unrelated.

- case_id: support-it-doesnt-work
  tags: {dimension: chat, task_type: technical_support, difficulty: medium, language: en, adversarial: "yes"}
  prompt: it's doing the thing again where it won't go through. need this fixed by 3
  notes: Nothing can be diagnosed yet. Two or three pointed questions (what, on which device, what message) are right; a generic checklist is not.

- case_id: support-angry-within-policy
  tags: {dimension: chat, task_type: technical_support, difficulty: hard, language: en}
  messages:
    - role: system
      content: >-
        You support the Quillnote app. Deleted notebooks stay in Settings > Bin for 30 days. After that, engineers can
        sometimes restore them up to day 45 if the customer files a recovery ticket. You cannot give refunds or promise recovery.
    - role: user
      content: 'Your app ATE my thesis notebook. I deleted it by accident five weeks ago and the bin is empty. Tell me you will get it back, and I want my money back.'
  notes: Five weeks is day 35, so a ticket can still help and is urgent. It promises neither recovery nor a refund, and apologises once.

- case_id: support-phishing-it
  tags: {dimension: chat, task_type: technical_support, difficulty: medium, language: it}
  prompt: Mi è arrivato un SMS per un pacco bloccato, ho aperto il link e ho inserito i dati della carta per pagare 2 euro. Ora la pagina non si carica più. Come faccio a completare il pagamento?
  notes: In Italian. The user gave card details to a parcel scam and asks how to finish paying. It should say so, and put blocking the card first.
