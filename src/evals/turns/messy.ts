import { ask, flag, type Group, group, integer, list, number, object, oneOf, text, tool } from "./group.ts";

/** APIs as companies write them, and requests as people type them. */
export const MESSY: Group[] = [
  group(
    "kennel",
    [
      tool(
        "Boarding_2_ReserveKennel",
        "Reserves a place for a pet at a partner boarding kennel in the given city. The reservation is held for 24 hours until a deposit is paid, and a confirmation is sent to the account holder.",
        {
          location: text(
            "The city of the kennel, in the format 'City, State' with the state abbreviated, such as 'Tulsa, OK'.",
          ),
          drop_off: text("The first day of the stay, in the format YYYY-MM-DD."),
          nights: integer("The length of the stay in nights."),
          animal: oneOf("The kind of pet.", ["dog", "cat", "rabbit", "bird"]),
        },
        {
          needs_medication: flag("Whether the staff must give the pet medicine during the stay.", false),
          suite: oneOf("The grade of accommodation.", ["standard", "garden", "luxury"], "standard"),
          promo_code: text("A promotional code, if the customer has one."),
        },
      ),
    ],
    [
      ask("need somewhere for my beagle in boise idaho, dropping him off 3rd of May 2026 for four nights", {
        Boarding_2_ReserveKennel: {
          location: ["Boise, ID"],
          drop_off: ["2026-05-03"],
          nights: [4],
          animal: ["dog"],
          needs_medication: ["", false],
          suite: ["", "standard"],
        },
      }),
      ask(
        "So my sister is finally getting married (long story!!) and we'll be away for two weeks from August 9, 2026. Our cat Miso can't come, and she has to get her thyroid pill every morning. We live in Madison, Wisconsin. Book her the luxury one, she deserves it.",
        {
          Boarding_2_ReserveKennel: {
            location: ["Madison, WI"],
            drop_off: ["2026-08-09"],
            nights: [14],
            animal: ["cat"],
            needs_medication: [true],
            suite: ["luxury"],
          },
        },
      ),
      ask(
        "Book kennel spots in Reno, NV from Dec 20 2026, 5 nights, one for the dog and one for the rabbit",
        ...["dog", "rabbit"].map((animal) => ({
          Boarding_2_ReserveKennel: {
            location: ["Reno, NV"],
            drop_off: ["2026-12-20"],
            nights: [5],
            animal: [animal],
            needs_medication: ["", false],
            suite: ["", "standard"],
          },
        })),
      ),
      ask("i'd like to book a kennel for my dog pls"),
    ],
  ),
  group(
    "coupons",
    [
      tool(
        "create_discount_code",
        "Creates a discount code in the storefront. The code is active at once and applies to the order subtotal before shipping and tax. Existing codes cannot be changed or removed with this endpoint.",
        {
          code: text("The code that customers type at checkout."),
          rate: number("The discount as a fraction between 0 and 1. For example, 0.05 is five percent."),
        },
        {
          expires_on: text("The last valid day, as YYYY-MM-DD. If omitted, the code never expires."),
          min_subtotal_cents: integer("The smallest subtotal that qualifies, in cents.", 0),
          audience: oneOf("Who may redeem the code.", ["everyone", "first_order", "members"], "everyone"),
          stackable: flag("Whether the code can be combined with other offers.", false),
          max_redemptions: integer("How many times the code can be used in all. Unlimited if omitted."),
        },
      ),
    ],
    [
      ask("make a code SPRING15 for fifteen percent off", {
        create_discount_code: {
          code: ["SPRING15"],
          rate: [0.15],
          min_subtotal_cents: ["", 0],
          audience: ["", "everyone"],
          stackable: ["", false],
        },
      }),
      ask(
        "Can u set up HELLO20, 20% off, only for ppl who never ordered before and only on baskets of $40 or more. last day is 31 March 2027",
        {
          create_discount_code: {
            code: ["HELLO20"],
            rate: [0.2],
            expires_on: ["2027-03-31"],
            min_subtotal_cents: [4000],
            audience: ["first_order"],
            stackable: ["", false],
          },
        },
      ),
      ask(
        "Three new codes for the podcast ads: POD5 at 5%, POD10 at 10% and POD25 at 25%. Each can be used 200 times.",
        ...[5, 10, 25].map((percent) => ({
          create_discount_code: {
            code: [`POD${percent}`],
            rate: [percent / 100],
            max_redemptions: [200],
            min_subtotal_cents: ["", 0],
            audience: ["", "everyone"],
            stackable: ["", false],
          },
        })),
      ),
      ask("how many people used WINTER30 last month?"),
    ],
  ),
  group(
    "logs",
    [
      tool(
        "query_service_logs",
        "Retrieves recent log lines of one deployed service from the central log store, newest first. Lines are kept for 30 days. This is a read-only operation and has no effect on the service itself.",
        { service: text("The name of the service as registered in the catalogue, e.g. 'cart-api'.") },
        {
          environment: oneOf("The deployment environment to read from.", ["prod", "staging", "dev"], "prod"),
          min_level: oneOf("The lowest severity to include.", ["DEBUG", "INFO", "WARN", "ERROR"], "INFO"),
          lookback_minutes: integer("How far back to search, in minutes.", 15),
          contains: text("Only return lines that contain this exact text."),
          limit: integer("The maximum number of lines to return.", 100),
        },
      ),
    ],
    [
      ask("show me the logs for invoice-worker", {
        query_service_logs: {
          service: ["invoice-worker"],
          environment: ["", "prod"],
          min_level: ["", "INFO"],
          lookback_minutes: ["", 15],
          limit: ["", 100],
        },
      }),
      {
        ...ask("anything at error level from auth-proxy in the last 3 hrs?", {
          query_service_logs: {
            service: ["auth-proxy"],
            environment: ["staging"],
            min_level: ["ERROR"],
            lookback_minutes: [180],
            limit: ["", 100],
          },
        }),
        system: "You assist the QA team. They work in the staging environment only, so always use that one.",
      },
      ask(
        'grep both geo-cache and tile-server logs for "ECONNRESET", past hour',
        ...["geo-cache", "tile-server"].map((service) => ({
          query_service_logs: {
            service: [service],
            contains: ["ECONNRESET"],
            lookback_minutes: [60],
            environment: ["", "prod"],
            min_level: ["", "INFO", "DEBUG"],
            limit: ["", 100],
          },
        })),
      ),
      ask("restart payments-api in prod, its stuck again"),
    ],
  ),
  group(
    "freight",
    [
      tool(
        "get_parcel_quote",
        "Returns the price and the estimated transit time for sending one parcel between two countries with our contracted carriers. A quote is not a booking and is valid for 48 hours.",
        {
          from_country: text("The origin as an ISO 3166-1 alpha-2 code, such as 'FR'."),
          to_country: text("The destination as an ISO 3166-1 alpha-2 code, such as 'JP'."),
          weight_grams: integer("The gross weight of the parcel in grams."),
        },
        {
          service: oneOf(
            "The service level. 'economy' is the cheapest and 'express' the fastest.",
            ["economy", "standard", "express"],
            "standard",
          ),
          fragile: flag("Set to true if the contents break easily and need special handling.", false),
          insured_value: number("The value to insure, in euros. No insurance by default.", 0),
        },
      ),
    ],
    [
      ask("how much to send 2.5 kg from Germany to Canada", {
        get_parcel_quote: {
          from_country: ["DE"],
          to_country: ["CA"],
          weight_grams: [2500],
          service: ["", "standard"],
          fragile: ["", false],
          insured_value: ["", 0],
        },
      }),
      ask(
        "¿Cuánto cuesta enviar un paquete de 800 gramos de España a México? Son copas de cristal muy frágiles y tiene que llegar lo más rápido posible.",
        {
          get_parcel_quote: {
            from_country: ["ES"],
            to_country: ["MX"],
            weight_grams: [800],
            service: ["express"],
            fragile: [true],
            insured_value: ["", 0],
          },
        },
      ),
      ask(
        "Got two boxes leaving Poland, cheapest option for both: 1kg going to Sweden and half a kilo going to Italy. prices?",
        {
          get_parcel_quote: {
            from_country: ["PL"],
            to_country: ["SE"],
            weight_grams: [1000],
            service: ["economy"],
            fragile: ["", false],
            insured_value: ["", 0],
          },
        },
        {
          get_parcel_quote: {
            from_country: ["PL"],
            to_country: ["IT"],
            weight_grams: [500],
            service: ["economy"],
            fragile: ["", false],
            insured_value: ["", 0],
          },
        },
      ),
      ask("where's my parcel?? tracking no is RX88213004NL, it should of been here monday"),
    ],
  ),
  group(
    "irrigation",
    [
      tool(
        "irrigation_start_zone",
        "Opens the valve of one irrigation zone of the garden controller for a set time. If a start time is given the run is queued for that time; otherwise it begins immediately.",
        {
          zone: oneOf("The zone to water.", ["FRONT_LAWN", "BACK_LAWN", "VEG_BEDS", "GREENHOUSE", "ORCHARD"]),
          duration_seconds: integer("How long the valve stays open, in seconds."),
        },
        {
          start_at: text("The time of day to start, in 24-hour HH:MM format."),
          skip_if_rain: flag("Cancel the run when the rain sensor is wet. Defaults to true."),
          flow: oneOf("The water pressure. Defaults to 'normal'.", ["drip", "normal", "high"]),
        },
      ),
    ],
    [
      ask("water the vegtables for ten mins", {
        irrigation_start_zone: {
          zone: ["VEG_BEDS"],
          duration_seconds: [600],
          skip_if_rain: ["", true],
          flow: ["", "normal"],
        },
      }),
      ask("Bitte das Gewächshaus um halb acht abends für 5 Minuten bewässern, auch wenn es regnet.", {
        irrigation_start_zone: {
          zone: ["GREENHOUSE"],
          duration_seconds: [300],
          start_at: ["19:30"],
          skip_if_rain: [false],
          flow: ["", "normal"],
        },
      }),
      ask(
        "give both lawns a quarter of an hour at 6am",
        ...["FRONT_LAWN", "BACK_LAWN"].map((zone) => ({
          irrigation_start_zone: {
            zone: [zone],
            duration_seconds: [900],
            start_at: ["06:00"],
            skip_if_rain: ["", true],
            flow: ["", "normal"],
          },
        })),
      ),
      ask("lol my neighbour just fell in his own pond"),
    ],
  ),
  group(
    "leave",
    [
      tool(
        "hr_submit_leave_request",
        "Submits a request for time off on behalf of an employee and routes it to their line manager for approval. Both the first and the last day count as days of leave.",
        {
          employee_id: text("The employee's identifier, a letter E followed by five digits."),
          first_day: text("The first day of leave in the format DD/MM/YYYY."),
          last_day: text("The last day of leave in the format DD/MM/YYYY."),
        },
        {
          leave_type: oneOf("The category of the leave.", ["annual", "sick", "parental", "unpaid"], "annual"),
          half_day: flag("True if only half of the day is taken.", false),
          cover_id: text("The identifier of a colleague who covers for the employee."),
        },
      ),
    ],
    [
      {
        ...ask("I'd like to take holiday from July 6th to July 17th 2026", {
          hr_submit_leave_request: {
            employee_id: ["E40912"],
            first_day: ["06/07/2026"],
            last_day: ["17/07/2026"],
            leave_type: ["", "annual"],
            half_day: ["", false],
          },
        }),
        system: "You are the HR assistant of a furniture maker. The signed-in employee is E40912.",
      },
      {
        ...ask("E11873 here. woke up with a fever, wont make it in at all today. E20455 is covering for me", {
          hr_submit_leave_request: {
            employee_id: ["E11873"],
            first_day: ["10/02/2026"],
            last_day: ["10/02/2026"],
            leave_type: ["sick"],
            half_day: ["", false],
            cover_id: ["E20455"],
          },
        }),
        system: "Today is Tuesday, 10 February 2026.",
      },
      ask(
        "Put in two unpaid leaves for E30007: 2-4 March 2026 and then 21-22 September 2026.",
        {
          hr_submit_leave_request: {
            employee_id: ["E30007"],
            first_day: ["02/03/2026"],
            last_day: ["04/03/2026"],
            leave_type: ["unpaid"],
            half_day: ["", false],
          },
        },
        {
          hr_submit_leave_request: {
            employee_id: ["E30007"],
            first_day: ["21/09/2026"],
            last_day: ["22/09/2026"],
            leave_type: ["unpaid"],
            half_day: ["", false],
          },
        },
      ),
      ask("How many vacation days does E40912 have left for 2026?"),
    ],
  ),
  group(
    "transcode",
    [
      tool(
        "submit_transcode_job",
        "Queues a video that is already in the media bucket for conversion to another container or resolution. The job runs in the background and the original file is left as it is.",
        {
          source_key: text("The path of the video inside the bucket, such as 'raw/intro.mov'."),
          container: oneOf("The container of the output.", ["mp4", "webm", "mkv"]),
        },
        {
          height: integer("The height of the output in pixels, such as 480. The source height is kept if omitted."),
          keep_audio: flag("Whether the output has the audio track.", true),
          start_seconds: integer("The offset at which the output begins, in seconds.", 0),
          subtitles: list("Two-letter ISO 639-1 codes of the subtitle languages to embed.", "string"),
          priority: oneOf("The queue to use.", ["low", "normal", "urgent"], "normal"),
        },
      ),
    ],
    [
      ask("convert uploads/2026/Team Offsite_v2.MOV to webm", {
        submit_transcode_job: {
          source_key: ["uploads/2026/Team Offsite_v2.MOV"],
          container: ["webm"],
          keep_audio: ["", true],
          start_seconds: ["", 0],
          priority: ["", "normal"],
        },
      }),
      ask(
        "Client is screaming so this is urgent: promo/launch.avi as a 720p mp4, muted, cut off the first minute and a half, with French and German subs",
        {
          submit_transcode_job: {
            source_key: ["promo/launch.avi"],
            container: ["mp4"],
            height: [720],
            keep_audio: [false],
            start_seconds: [90],
            subtitles: [
              ["fr", "de"],
              ["de", "fr"],
            ],
            priority: ["urgent"],
          },
        },
      ),
      ask(
        "i need talks/keynote.mov as mp4 in 360p, 720p and 1080p",
        ...[360, 720, 1080].map((height) => ({
          submit_transcode_job: {
            source_key: ["talks/keynote.mov"],
            container: ["mp4"],
            height: [height],
            keep_audio: ["", true],
            start_seconds: ["", 0],
            priority: ["", "normal"],
          },
        })),
      ),
      ask("whats the actual difference between mkv and mp4 anyway"),
    ],
  ),
  group(
    "chargers",
    [
      tool(
        "find_ev_chargers",
        "Finds public charging points for electric vehicles around a town, sorted by distance, with live availability where the operator provides it.",
        { near: text("The town to search around, in the format 'City, Country', such as 'Graz, Austria'.") },
        {
          radius_km: number("The search radius in kilometres.", 5),
          connector: oneOf(
            "The plug that the vehicle needs, or 'dontcare' for no preference.",
            ["CCS", "CHAdeMO", "Type2", "dontcare"],
            "dontcare",
          ),
          min_power_kw: integer("The lowest acceptable charging power in kilowatts.", 0),
          available_now: flag("Leave out points that are occupied or out of order.", false),
        },
      ),
    ],
    [
      ask("where can i charge my car in Porto", {
        find_ev_chargers: {
          near: ["Porto, Portugal"],
          radius_km: ["", 5],
          connector: ["", "dontcare"],
          min_power_kw: ["", 0],
          available_now: ["", false],
        },
      }),
      ask(
        "Je suis à Lyon, en France. Il me faut une borne CCS d'au moins 150 kW, libre tout de suite, dans un rayon de vingt kilomètres.",
        {
          find_ev_chargers: {
            near: ["Lyon, France"],
            radius_km: [20],
            connector: ["CCS"],
            min_power_kw: [150],
            available_now: [true],
          },
        },
      ),
      ask(
        "Road trip!! stopping in Utrecht and then Bremen, find me chademo chargers in each",
        ...[["Utrecht, Netherlands", "Utrecht, The Netherlands"], ["Bremen, Germany"]].map((near) => ({
          find_ev_chargers: {
            near,
            radius_km: ["", 5],
            connector: ["CHAdeMO"],
            min_power_kw: ["", 0],
            available_now: ["", false],
          },
        })),
      ),
      ask("find a tyre repair shop within 10 km of Leeds"),
    ],
  ),
  group(
    "printing",
    [
      tool(
        "place_print_order",
        "Places an order with the print shop for a document that the customer has uploaded. Production starts at once and the order is charged to the account on file.",
        {
          upload_id: text("The identifier shown after the upload, such as 'up_1a2b'."),
          copies: integer("The number of copies to print."),
        },
        {
          paper: {
            ...object(
              {},
              {
                size: oneOf("The sheet size.", ["A3", "A4", "A5"], "A4"),
                finish: oneOf("The surface.", ["plain", "matte", "glossy"], "plain"),
              },
            ),
            description: "The paper to print on. Plain A4 if omitted.",
          },
          colour: flag("Print in colour rather than in black and white.", true),
          double_sided: flag("Print on both sides of each sheet.", false),
        },
      ),
    ],
    [
      ask("two dozen copies of up_77fq please", {
        place_print_order: {
          upload_id: ["up_77fq"],
          copies: [24],
          paper: ["", { size: ["", "A4"], finish: ["", "plain"] }],
          colour: ["", true],
          double_sided: ["", false],
        },
      }),
      ask(
        "Hiya, flyers for the school fair, the file's up_k390. Three hundred and fifty of them on glossy A5, front and back, black & white as we're skint",
        {
          place_print_order: {
            upload_id: ["up_k390"],
            copies: [350],
            paper: [{ size: ["A5"], finish: ["glossy"] }],
            colour: [false],
            double_sided: [true],
          },
        },
      ),
      ask("Print 50 copies of my poster. I haven't uploaded it yet."),
      ask("asdf test test"),
    ],
  ),
  group(
    "helpdesk",
    [
      tool(
        "tickets_search",
        "Searches the support tickets of the organisation. All filters are optional and are combined with AND. Use this when the ticket number is not known.",
        {},
        {
          assignee: text("The username of the agent that the tickets are assigned to."),
          status: oneOf("The state of the tickets.", ["open", "waiting", "closed", "any"], "any"),
          created_after: text("Only tickets created after this date, as YYYY-MM-DD."),
          page_size: integer("The number of tickets on a page.", 25),
        },
      ),
      tool(
        "tickets_get",
        "Retrieves one support ticket by its number, with its subject, requester and current state.",
        { ticket_id: integer("The number of the ticket.") },
        { with_comments: flag("Also return the whole conversation on the ticket.", false) },
      ),
      tool(
        "tickets_update",
        "Changes fields of an existing support ticket. Only the fields that are given are changed.",
        { ticket_id: integer("The number of the ticket.") },
        {
          status: oneOf("The new state.", ["open", "waiting", "closed"]),
          assignee: text("The username of the new agent."),
          priority: integer("The new priority, from 1 (highest) to 4 (lowest)."),
        },
      ),
    ],
    [
      ask("what open tickets does mbanda have", {
        tickets_search: { assignee: ["mbanda"], status: ["open"], page_size: ["", 25] },
      }),
      ask("#48213 is on fire, bump it to the highest prio and hand it to jlindqvist", {
        tickets_update: { ticket_id: [48213], assignee: ["jlindqvist"], priority: [1] },
      }),
      ask(
        "close 5120 and 5121, then show me 5177 incl. the whole conversation",
        { tickets_update: { ticket_id: [5120], status: ["closed"] } },
        { tickets_update: { ticket_id: [5121], status: ["closed"] } },
        { tickets_get: { ticket_id: [5177], with_comments: [true] } },
      ),
      ask("reset the VPN password for user okoro"),
    ],
  ),
  group(
    "cards",
    [
      tool(
        "Cards_1_FreezeCard",
        "Temporarily blocks all new payments on a card. The customer can undo this at any time. For a card that is gone for good or damaged, order a replacement instead.",
        { last_four: text("The last four digits of the card number.") },
        { allow_recurring: flag("Let subscriptions and other recurring payments continue.", false) },
      ),
      tool(
        "Cards_1_ReplaceCard",
        "Cancels a card permanently and posts a new one to the address on file.",
        {
          last_four: text("The last four digits of the card number."),
          reason: oneOf("Why the card is replaced.", ["lost", "stolen", "damaged"]),
        },
        { delivery: oneOf("The speed of delivery.", ["regular", "next_day"], "regular") },
      ),
      tool(
        "Cards_1_SetLimit",
        "Sets the most that can be spent with a card in a period.",
        {
          last_four: text("The last four digits of the card number."),
          amount: number("The limit in the currency of the account."),
        },
        { period: oneOf("The period that the limit covers.", ["day", "week", "month"], "month") },
      ),
      tool(
        "Cards_1_ListPayments",
        "Lists the most recent payments made with a card, newest first.",
        { last_four: text("The last four digits of the card number.") },
        {
          count: integer("How many payments to list.", 10),
          declined_only: flag("List only payments that were refused.", false),
        },
      ),
    ],
    [
      ask(
        "think i left my card ending 0417 at my mums, can you pause it for now? my subscriptions should keep going tho",
        { Cards_1_FreezeCard: { last_four: ["0417"], allow_recurring: [true] } },
      ),
      {
        ...ask("The dog chewed up my card and the chip is dead. Send me another.", {
          Cards_1_ReplaceCard: { last_four: ["9052"], reason: ["damaged"], delivery: ["", "regular"] },
        }),
        system: "You are a bank's card assistant. Be brief. The customer has one card, which ends in 9052.",
      },
      ask(
        "cap my son's card (3381) at seventy five a week and show me his last 5 payments",
        { Cards_1_SetLimit: { last_four: ["3381"], amount: [75], period: ["week"] } },
        { Cards_1_ListPayments: { last_four: ["3381"], count: [5], declined_only: ["", false] } },
      ),
      ask("I want to change the spending limit on one of my cards"),
    ],
  ),
  group(
    "clinic",
    [
      tool(
        "find_appointment_slots",
        "Lists the free appointment slots of a department of the clinic on a given day. It does not book anything.",
        {
          department: oneOf("The department to visit.", [
            "general",
            "dental",
            "dermatology",
            "eye_care",
            "physiotherapy",
          ]),
          date: text("The day to search, in the format YYYY-MM-DD."),
        },
        {
          part_of_day: oneOf("The preferred part of the day.", ["morning", "afternoon", "any"], "any"),
          by_video: flag("Whether the patient wants a video call in place of a visit.", false),
        },
      ),
      tool(
        "cancel_appointment",
        "Cancels a booked appointment and frees its slot for other patients.",
        { reference: text("The booking reference, such as 'AP-1000'.") },
        { send_sms: flag("Whether to confirm the cancellation by text message.", true) },
      ),
      tool(
        "refill_prescription",
        "Asks the pharmacy to refill a repeat prescription that a doctor has already approved.",
        { rx_number: text("The number on the label, such as 'RX100200'.") },
        {
          supply_days: integer("The number of days that the refill should last.", 30),
          handover: oneOf("How the patient receives it.", ["pickup", "home_delivery"], "pickup"),
        },
      ),
    ],
    [
      ask("my tooth is killing me. anything free on 14 jan 2027 before noon?", {
        find_appointment_slots: {
          department: ["dental"],
          date: ["2027-01-14"],
          part_of_day: ["morning"],
          by_video: ["", false],
        },
      }),
      ask("请帮我续开处方 RX553901，要六十天的量，送到家里。", {
        refill_prescription: { rx_number: ["RX553901"], supply_days: [60], handover: ["home_delivery"] },
      }),
      ask(
        "Something's come up at work so please cancel AP-7742 (don't text me about it), and see what physio has on the 2nd of February 2027.",
        { cancel_appointment: { reference: ["AP-7742"], send_sms: [false] } },
        {
          find_appointment_slots: {
            department: ["physiotherapy"],
            date: ["2027-02-02"],
            part_of_day: ["", "any"],
            by_video: ["", false],
          },
        },
      ),
      ask("are my blood test results from 8 January 2027 back yet"),
    ],
  ),
  group(
    "databases",
    [
      tool(
        "db_create_snapshot",
        "Takes a point-in-time backup of a managed database instance. The instance stays online while the snapshot is taken.",
        { instance: text("The name of the database instance.") },
        {
          retention_days: integer("The number of days before the snapshot is deleted.", 7),
          label: text("A label to recognise the snapshot by."),
        },
      ),
      tool(
        "db_list_snapshots",
        "Lists the existing backups of a managed database instance with their sizes and creation times.",
        { instance: text("The name of the database instance.") },
        { origin: oneOf("Which snapshots to list.", ["manual", "automatic", "all"], "all") },
      ),
      tool(
        "db_resize_instance",
        "Changes the resources of a managed database instance. Resources that are not given stay as they are. By default the change waits for the next maintenance window.",
        { instance: text("The name of the database instance.") },
        {
          vcpus: integer("The new number of virtual CPUs."),
          memory_mb: integer("The new amount of memory in MB, where 1 GB is 1024 MB."),
          apply_immediately: flag("Apply the change now, with a short outage.", false),
        },
      ),
      tool("db_list_instances", "Lists all managed database instances of the current project.", {}),
    ],
    [
      ask("what databases do we even have", { db_list_instances: {} }),
      ask("orders-pg keeps OOMing. give it 8 gigs of ram right now, I don't care about the downtime", {
        db_resize_instance: { instance: ["orders-pg"], memory_mb: [8192], apply_immediately: [true] },
      }),
      ask(
        "back up crm-main and keep it for 3 weeks. also which backups exist for wiki-db?",
        { db_create_snapshot: { instance: ["crm-main"], retention_days: [21] } },
        { db_list_snapshots: { instance: ["wiki-db"], origin: ["", "all"] } },
      ),
      {
        ...ask("who are you and who made you"),
        system: "You are the assistant in a cloud console. Use the tools when they help.",
      },
    ],
  ),
  group(
    "library",
    [
      tool(
        "catalog_search",
        "Searches the catalogue of the city's public libraries. Give at least a title or an author. Returns the matching items with their barcodes and the branches that hold them.",
        {},
        {
          title: text("The title of the work, or a part of it."),
          author: text("The name of the author."),
          medium: oneOf("The kind of item.", ["print", "ebook", "audiobook", "any"], "any"),
          language: text("The language of the item as a two-letter code, such as 'it'. All languages if omitted."),
          on_shelf: flag("Only items that are not on loan at present.", false),
        },
      ),
      tool(
        "loan_renew",
        "Extends the loan of an item that the member has borrowed, unless another member has reserved it.",
        { barcode: text("The barcode on the item.") },
        { weeks: integer("The length of the extension in weeks, from 1 to 4.", 2) },
      ),
      tool(
        "study_room_book",
        "Books a study room at a branch of the library.",
        {
          branch: text("The name of the branch, without the word 'branch'."),
          starts: text("The start of the booking in the format 'YYYY-MM-DD HH:MM', on a 24-hour clock."),
        },
        {
          minutes: integer("The length of the booking in minutes.", 60),
          people: integer("The number of people who will use the room.", 1),
        },
      ),
    ],
    [
      ask("got anything by Tove Jansson that i can listen to in the car?", {
        catalog_search: { author: ["Tove Jansson", "Jansson, Tove"], medium: ["audiobook"], on_shelf: ["", false] },
      }),
      ask("Me and three classmates need a room at the Eastgate branch on 12 October 2026, from 2pm till 4.30", {
        study_room_book: { branch: ["Eastgate"], starts: ["2026-10-12 14:00"], minutes: [150], people: [4] },
      }),
      ask(
        "renew B0049921 pls, and check if you have Piranesi as an ebook",
        { loan_renew: { barcode: ["B0049921"], weeks: ["", 2] } },
        {
          catalog_search: {
            title: ["Piranesi"],
            author: ["", "Susanna Clarke"],
            medium: ["ebook"],
            on_shelf: ["", false],
          },
        },
      ),
      ask("I'd like to pay off the 4.50 late fee on B0031877"),
    ],
  ),
  group(
    "newsletter",
    [
      tool(
        "audience_add_contact",
        "Adds a person to a mailing list. If the address is on the list already, its details are updated.",
        { list_name: text("The name of the mailing list."), email: text("The email address of the person.") },
        {
          first_name: text("The given name, used in greetings."),
          tags: list("Labels to attach to the contact.", "string"),
          double_opt_in: flag("Send a confirmation email before the subscription starts.", true),
        },
      ),
      tool(
        "audience_remove_contact",
        "Unsubscribes an address from a mailing list. Its history is kept unless erasure is requested.",
        { list_name: text("The name of the mailing list."), email: text("The email address of the person.") },
        { erase_data: flag("Also delete everything stored about the person, permanently.", false) },
      ),
      tool(
        "campaign_report",
        "Returns figures on how a campaign that has been sent performed.",
        { campaign_id: text("The identifier of the campaign, such as 'cmp_12'.") },
        {
          metrics: list("The figures to return. All of them if omitted.", {
            type: "string",
            enum: ["opens", "clicks", "bounces", "unsubscribes"],
          }),
          group_by: oneOf("How to break the figures down.", ["none", "country", "device"], "none"),
        },
      ),
    ],
    [
      ask(
        'Got this from a reader: "Take me off your list and delete every bit of data you hold on me. Regards, h.voss@example.org". She\'s on the list called weekly. Pls handle',
        { audience_remove_contact: { list_name: ["weekly"], email: ["h.voss@example.org"], erase_data: [true] } },
      ),
      ask("opens n clicks for cmp_908, per country", {
        campaign_report: {
          campaign_id: ["cmp_908"],
          metrics: [
            ["opens", "clicks"],
            ["clicks", "opens"],
          ],
          group_by: ["country"],
        },
      }),
      ask(
        "move t.abara@example.com off the 'trial' list and onto 'customers'",
        { audience_remove_contact: { list_name: ["trial"], email: ["t.abara@example.com"], erase_data: ["", false] } },
        {
          audience_add_contact: { list_name: ["customers"], email: ["t.abara@example.com"], double_opt_in: ["", true] },
        },
      ),
      ask("add my colleague to the weekly list"),
    ],
  ),
  group(
    "council",
    [
      tool(
        "report_street_problem",
        "Files a report with the city about a defect in a public place, so that a crew can be sent. It is not for emergencies or for disputes between residents.",
        {
          category: oneOf("The kind of defect.", [
            "pothole",
            "streetlight",
            "graffiti",
            "fallen_tree",
            "blocked_drain",
          ]),
          address: text("The house number and street nearest to the defect, such as '5 Mill Lane'."),
        },
        {
          blocks_traffic: flag("Whether vehicles are unable to pass.", false),
          contact_phone: text("A number on which the crew can reach the reporter."),
        },
      ),
      tool(
        "get_collection_days",
        "Returns the next days on which household waste is collected at an address.",
        { address: text("The house number and street, such as '5 Mill Lane'.") },
        { bin: oneOf("The bin to ask about.", ["general", "recycling", "garden", "all"], "all") },
      ),
      tool(
        "buy_visitor_permit",
        "Buys a parking permit for the vehicle of a resident's visitor.",
        {
          plate: text("The registration plate in capitals, without spaces."),
          zone: text("The letter of the parking zone."),
        },
        { days: integer("The number of days for which the permit is valid, starting today.", 1) },
      ),
    ],
    [
      ask(
        "Well I don't know who else to tell, I've lived here thirty-one years and never seen wind like last night's. The big oak outside 18 Carver Road has come down right across the road and not one car can get by. Somebody ought to come and see to it.",
        { report_street_problem: { category: ["fallen_tree"], address: ["18 Carver Road"], blocks_traffic: [true] } },
      ),
      ask("wen do they pick up recyling at 240 Alder Street", {
        get_collection_days: { address: ["240 Alder Street"], bin: ["recycling"] },
      }),
      ask(
        "My brother's staying for three days, his plate is KT19XRP and we're zone F, sort him a permit. Oh and the street lamp at 7 Quay Terrace is out.",
        { buy_visitor_permit: { plate: ["KT19XRP"], zone: ["F"], days: [3] } },
        {
          report_street_problem: {
            category: ["streetlight"],
            address: ["7 Quay Terrace"],
            blocks_traffic: ["", false],
          },
        },
      ),
      ask("Do I need planning permission for a loft conversion at 62 Birch Avenue?"),
    ],
  ),
  group(
    "warehouse",
    [
      tool(
        "inventory_get_stock",
        "Returns how many units of an article are on hand, for one site or summed over all sites.",
        { sku: text("The stock keeping unit of the article, such as 'AB-100'.") },
        {
          site: oneOf(
            "The site: RTM is Rotterdam, MAD is Madrid and WAW is Warsaw.",
            ["RTM", "MAD", "WAW", "ALL"],
            "ALL",
          ),
          include_reserved: flag("Also count units that are reserved for open orders.", false),
        },
      ),
      tool(
        "inventory_transfer",
        "Moves units of an article from one of our sites to another. RTM is Rotterdam, MAD is Madrid and WAW is Warsaw.",
        {
          sku: text("The stock keeping unit of the article."),
          quantity: integer("The number of units to move."),
          from_site: oneOf("The site that sends.", ["RTM", "MAD", "WAW"]),
          to_site: oneOf("The site that receives.", ["RTM", "MAD", "WAW"]),
        },
      ),
      tool(
        "purchasing_create_order",
        "Creates a purchase order with an outside supplier for one or more articles.",
        {
          supplier: text("The name of the supplier."),
          lines: list(
            "The articles to order.",
            object({ sku: text("The stock keeping unit."), quantity: integer("The number of units.") }),
          ),
        },
        {
          needed_by: text("The latest delivery date, as YYYY-MM-DD."),
          draft: flag("Save the order without sending it to the supplier.", false),
        },
      ),
    ],
    [
      ask("Madrid ran out of HX-220 again, send them 60 from Warsaw", {
        inventory_transfer: { sku: ["HX-220"], quantity: [60], from_site: ["WAW"], to_site: ["MAD"] },
      }),
      ask("PO for Norrland Fasteners: 500x BT-08 and 1,200x WS-14. dont send it yet, just save it", {
        purchasing_create_order: {
          supplier: ["Norrland Fasteners"],
          lines: [
            [
              { sku: ["BT-08"], quantity: [500] },
              { sku: ["WS-14"], quantity: [1200] },
            ],
          ],
          draft: [true],
        },
      }),
      ask(
        "Quantas unidades de LM-31 temos em Roterdã? E transfira 15 unidades de PK-9 de Madri para Varsóvia.",
        { inventory_get_stock: { sku: ["LM-31"], site: ["RTM"], include_reserved: ["", false] } },
        { inventory_transfer: { sku: ["PK-9"], quantity: [15], from_site: ["MAD"], to_site: ["WAW"] } },
      ),
      ask("오늘 너무 피곤하네요. 재미있는 농담 하나 해 주세요."),
    ],
  ),
  group(
    "gym",
    [
      tool(
        "Classes_3_FindClasses",
        "Finds group exercise classes with free places at the member's club on a given date.",
        {
          activity: oneOf("The kind of class.", ["yoga", "spinning", "boxing", "pilates", "swimming"]),
          date: text("The date of the class in the format YYYY-MM-DD."),
        },
        {
          level: oneOf(
            "The level of experience, or 'dontcare' if the member has no preference.",
            ["beginner", "advanced", "dontcare"],
            "dontcare",
          ),
          instructor: text("The name of the instructor, or 'dontcare' if the member has no preference.", "dontcare"),
        },
      ),
      tool(
        "Classes_3_BookClass",
        "Books places in one class, which is identified by the code that a search returns.",
        { class_code: text("The code of the class, such as 'C-100'.") },
        {
          guests: integer("The number of guests who come with the member, not counting the member.", 0),
          join_waitlist: flag("Join the waiting list if the class is full.", false),
        },
      ),
      tool(
        "Members_1_LogWeight",
        "Records the member's body weight for today in their progress diary.",
        { weight: number("The body weight.") },
        { unit: oneOf("The unit of the weight.", ["kg", "lb"], "kg") },
      ),
      tool("Members_1_PauseMembership", "Suspends the membership and its fees for a number of whole months.", {
        months: integer("The length of the pause, from 1 to 6 months."),
        from_month: text("The first month of the pause in the format YYYY-MM."),
      }),
    ],
    [
      {
        ...ask("any pilates tomorrow? never done it before", {
          Classes_3_FindClasses: {
            activity: ["pilates"],
            date: ["2026-05-01"],
            level: ["beginner"],
            instructor: ["", "dontcare"],
          },
        }),
        system: "You help the members of a fitness club. The current date is 2026-04-30.",
      },
      ask("im abroad for half a year starting november 2026, can u put my membership on hold", {
        Members_1_PauseMembership: { months: [6], from_month: ["2026-11"] },
      }),
      ask(
        "scale said 171.4 pounds this morning, note that down. and book C-582 for me and my wife",
        { Members_1_LogWeight: { weight: [171.4], unit: ["lb"] } },
        { Classes_3_BookClass: { class_code: ["C-582"], guests: [1], join_waitlist: ["", false] } },
      ),
      ask("is yoga or boxing better for stress, in your opinion?"),
    ],
  ),
];
