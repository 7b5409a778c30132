import { ask, flag, type Group, group, integer, list, number, object, oneOf, text, tool } from "./group.ts";

/** Textbook functions with short descriptions, and requests in plain sentences. */
export const TIDY: Group[] = [
  group(
    "pendulum",
    [
      tool(
        "pendulum_period",
        "Compute the period of a simple pendulum.",
        { length: number("Length of the string in metres.") },
        { gravity: number("Gravitational acceleration in m/s^2. Default is 9.81.") },
      ),
    ],
    [
      ask("How long does one full swing of a 2.5 metre pendulum take?", {
        pendulum_period: { length: [2.5], gravity: ["", 9.81] },
      }),
      ask("Find the period of an 80 cm pendulum on the Moon, where gravity is 1.62 m/s^2.", {
        pendulum_period: { length: [0.8], gravity: [1.62] },
      }),
      ask(
        "I have pendulums of 0.5 m, 1.2 m and 3 m. What is the period of each?",
        ...[0.5, 1.2, 3].map((length) => ({ pendulum_period: { length: [length], gravity: ["", 9.81] } })),
      ),
      ask("How far does a spring with a stiffness of 200 N/m stretch under a load of 3 kg?"),
    ],
  ),
  group(
    "smoothing",
    [
      tool(
        "series_moving_average",
        "Smooth a series of numbers with a moving average.",
        {
          values: list("The series, oldest first.", "number"),
          window: integer("How many points each average covers."),
        },
        { weighting: oneOf("How points are weighted.", ["simple", "linear", "exponential"], "simple") },
      ),
    ],
    [
      ask("Give me the 3-point moving average of 4, 8, 6.5, 10, 12 and 9.", {
        series_moving_average: { values: [[4, 8, 6.5, 10, 12, 9]], window: [3], weighting: ["", "simple"] },
      }),
      ask("Smooth the readings -2, 0, 3, -1, 5 exponentially, with a window of two.", {
        series_moving_average: { values: [[-2, 0, 3, -1, 5]], window: [2], weighting: ["exponential"] },
      }),
      ask(
        "For the series 11, 14, 13, 18, 21, 19, 25, compute moving averages with a window of 2 and also with a window of 4.",
        ...[2, 4].map((window) => ({
          series_moving_average: {
            values: [[11, 14, 13, 18, 21, 19, 25]],
            window: [window],
            weighting: ["", "simple"],
          },
        })),
      ),
      ask("Which prime numbers lie between 40 and 70?"),
    ],
  ),
  group(
    "depreciation",
    [
      tool(
        "asset_depreciation",
        "Work out the yearly depreciation of an asset.",
        { cost: number("Purchase price."), life_years: integer("Useful life in years.") },
        {
          salvage: number("Value at the end of its life. Default 0."),
          method: oneOf("Depreciation method. Default is straight_line.", ["straight_line", "declining_balance"]),
        },
      ),
    ],
    [
      ask("A bakery buys an oven for $18,000 and expects to use it for 12 years. What is the yearly depreciation?", {
        asset_depreciation: { cost: [18000], life_years: [12], salvage: ["", 0], method: ["", "straight_line"] },
      }),
      ask("Depreciate a $1.2 million crane over two decades by declining balance. It will sell for $90k as scrap.", {
        asset_depreciation: { cost: [1200000], life_years: [20], salvage: [90000], method: ["declining_balance"] },
      }),
      ask(
        "Work out depreciation for a van that cost 32000 and lasts 8 years, and for a laptop that cost 1500 and lasts 3. The van will still be worth 4000 at the end.",
        { asset_depreciation: { cost: [32000], life_years: [8], salvage: [4000], method: ["", "straight_line"] } },
        { asset_depreciation: { cost: [1500], life_years: [3], salvage: ["", 0], method: ["", "straight_line"] } },
      ),
      ask("How much sales tax do I owe on a $2,400 printer at a rate of 7%?"),
    ],
  ),
  group(
    "rowing",
    [
      tool(
        "regatta_results",
        "Get the results of a rowing regatta.",
        { regatta: text("Name of the regatta."), year: integer("The year it was held.") },
        {
          boat_class: oneOf("Limit the results to one class. Default is all.", [
            "single",
            "pair",
            "four",
            "eight",
            "all",
          ]),
          include_splits: flag("Whether to include split times.", false),
        },
      ),
    ],
    [
      ask("Who won at the Lucerne Regatta in 2019?", {
        regatta_results: {
          regatta: ["Lucerne Regatta", "Lucerne", "the Lucerne Regatta"],
          year: [2019],
          boat_class: ["", "all"],
          include_splits: ["", false],
        },
      }),
      ask("Show how the eights finished at the 2022 Holland Beker, with their split times.", {
        regatta_results: {
          regatta: ["Holland Beker", "Holland Beker Regatta"],
          year: [2022],
          boat_class: ["eight"],
          include_splits: [true],
        },
      }),
      ask(
        "Fetch the results of the Marlow Regatta and the Ghent Regatta, each for both 2017 and 2018.",
        ...["Marlow", "Ghent"].flatMap((place) =>
          [2017, 2018].map((year) => ({
            regatta_results: {
              regatta: [`${place} Regatta`, place],
              year: [year],
              boat_class: ["", "all"],
              include_splits: ["", false],
            },
          })),
        ),
      ),
      ask("Who won the men's marathon in Rotterdam in 2021?"),
    ],
  ),
  group(
    "chords",
    [
      tool(
        "transpose_chords",
        "Transpose a chord progression.",
        {
          chords: list("Chord symbols in order.", "string"),
          semitones: integer("Semitones to move: positive is up, negative is down."),
        },
        { prefer_flats: flag("Spell accidentals as flats. Default is false.") },
      ),
    ],
    [
      ask("Move the chords G, Em, C and D up by three semitones.", {
        transpose_chords: { chords: [["G", "Em", "C", "D"]], semitones: [3], prefer_flats: ["", false] },
      }),
      ask("Take Am7, Dm7, E7 down four semitones, and write flats rather than sharps.", {
        transpose_chords: { chords: [["Am7", "Dm7", "E7"]], semitones: [-4], prefer_flats: [true] },
      }),
      ask(
        "The verse goes C, F, G and the chorus goes Am, F, C, G. Raise the verse by 2 semitones and the chorus by 5.",
        { transpose_chords: { chords: [["C", "F", "G"]], semitones: [2], prefer_flats: ["", false] } },
        { transpose_chords: { chords: [["Am", "F", "C", "G"]], semitones: [5], prefer_flats: ["", false] } },
      ),
      ask("Good morning! I hope your day is going well."),
    ],
  ),
  group(
    "limitation",
    [
      tool(
        "limitation_period",
        "Look up the time limit for bringing a civil claim.",
        {
          claim: oneOf("The kind of claim.", ["contract", "personal_injury", "defamation", "property_damage"]),
          jurisdiction: text("The state or country."),
        },
        { claimant_is_minor: flag("Whether the claimant is under 18.", false) },
      ),
    ],
    [
      ask("How long do I have to sue for breach of contract in Oregon?", {
        limitation_period: { claim: ["contract"], jurisdiction: ["Oregon", "OR"], claimant_is_minor: ["", false] },
      }),
      ask("A nine-year-old broke her arm on a faulty swing in Ireland. What is the deadline for her claim?", {
        limitation_period: {
          claim: ["personal_injury"],
          jurisdiction: ["Ireland", "Republic of Ireland"],
          claimant_is_minor: [true],
        },
      }),
      ask(
        "Compare the time limits for a libel suit in Vermont, Nevada and Ohio.",
        ...["Vermont", "Nevada", "Ohio"].map((state) => ({
          limitation_period: { claim: ["defamation"], jurisdiction: [state], claimant_is_minor: ["", false] },
        })),
      ),
      ask("What is the filing fee for registering a trademark in Canada?"),
    ],
  ),
  group(
    "primers",
    [
      tool(
        "primer_melting_point",
        "Estimate the melting temperature of a DNA primer.",
        { sequence: text("The bases, from 5' to 3'.") },
        {
          salt_mm: number("Sodium concentration in millimolar.", 50),
          unit: oneOf("Unit of the result.", ["celsius", "kelvin"], "celsius"),
        },
      ),
    ],
    [
      ask("At what temperature does the primer ATGCGTACCTGAAGTC melt?", {
        primer_melting_point: { sequence: ["ATGCGTACCTGAAGTC"], salt_mm: ["", 50], unit: ["", "celsius"] },
      }),
      ask("Estimate the Tm of GGCATTCAGGTCAA in 75 mM sodium, in kelvin.", {
        primer_melting_point: { sequence: ["GGCATTCAGGTCAA"], salt_mm: [75], unit: ["kelvin"] },
      }),
      ask(
        "My forward primer is TTGACCGATGCA and my reverse primer is CAGGTTACGGAT. Get the melting point of both at 100 mM salt.",
        ...["TTGACCGATGCA", "CAGGTTACGGAT"].map((sequence) => ({
          primer_melting_point: { sequence: [sequence], salt_mm: [100], unit: ["", "celsius"] },
        })),
      ),
      ask("What is the melting temperature of my primer?"),
    ],
  ),
  group(
    "mazes",
    [
      tool(
        "generate_maze",
        "Generate a maze for a puzzle game.",
        {
          size: {
            ...object({ rows: integer("Number of rows."), columns: integer("Number of columns.") }),
            description: "The size of the grid.",
          },
        },
        {
          difficulty: oneOf("Default is normal.", ["easy", "normal", "hard"]),
          seed: integer("Seed for a repeatable maze."),
        },
      ),
    ],
    [
      ask("Make a maze with 15 rows and 25 columns.", {
        generate_maze: { size: [{ rows: [15], columns: [25] }], difficulty: ["", "normal"] },
      }),
      ask("I want a square maze, 40 cells on a side, as tough as you can make it. Use seed 7.", {
        generate_maze: { size: [{ rows: [40], columns: [40] }], difficulty: ["hard"], seed: [7] },
      }),
      ask(
        "Create an easy 8 by 8 maze for my son and a hard 30 by 30 one for me.",
        { generate_maze: { size: [{ rows: [8], columns: [8] }], difficulty: ["easy"] } },
        { generate_maze: { size: [{ rows: [30], columns: [30] }], difficulty: ["hard"] } },
      ),
      ask("Generate a hard 9 by 9 sudoku."),
    ],
  ),
  group(
    "tides",
    [
      tool(
        "tide_table",
        "Get the times of high and low tide at a harbour.",
        { harbour: text("Name of the harbour.") },
        {
          days: integer("How many days ahead to list, starting today. Default is 1."),
          height_unit: oneOf("Unit for heights.", ["metres", "feet"], "metres"),
        },
      ),
    ],
    [
      ask("When is high tide in Whitby today?", {
        tide_table: { harbour: ["Whitby", "Whitby Harbour"], days: ["", 1], height_unit: ["", "metres"] },
      }),
      ask("List a week of tides for Falmouth, with heights in feet.", {
        tide_table: { harbour: ["Falmouth", "Falmouth Harbour"], days: [7], height_unit: ["feet"] },
      }),
      ask("What are the mooring fees in Oban harbour for 3 days?"),
      ask("Write a two-line birthday greeting for my aunt."),
    ],
  ),
  group(
    "solids",
    [
      tool("cone_volume", "Volume of a right circular cone.", {
        radius: number("Radius of the base."),
        height: number("Height of the cone."),
      }),
      tool(
        "cone_surface",
        "Surface area of a right circular cone.",
        { radius: number("Radius of the base."), height: number("Height of the cone.") },
        { include_base: flag("Whether to count the base. Default is true.") },
      ),
      tool("torus_volume", "Volume of a torus.", {
        major_radius: number("Distance from the centre to the middle of the tube."),
        minor_radius: number("Radius of the tube."),
      }),
    ],
    [
      ask("How much sand fits in a cone that is 9 units tall and 8 units in diameter?", {
        cone_volume: { radius: [4], height: [9] },
      }),
      ask("A party hat is a cone with radius 7 and height 20, open at the bottom. What area of paper does it take?", {
        cone_surface: { radius: [7], height: [20], include_base: [false] },
      }),
      ask(
        "Find the volume of a torus with major radius 10 and tube radius 2.5, and the total surface area of a cone of radius 3 and height 6.",
        { torus_volume: { major_radius: [10], minor_radius: [2.5] } },
        { cone_surface: { radius: [3], height: [6], include_base: ["", true] } },
      ),
      ask("What is the sum of the interior angles of a polygon with 11 sides?"),
    ],
  ),
  group(
    "optics",
    [
      tool(
        "refraction_angle",
        "Angle of a light ray after it crosses into another medium.",
        {
          incidence: number("Angle of incidence in degrees."),
          to_index: number("Refractive index of the second medium."),
        },
        { from_index: number("Refractive index of the first medium. Default is 1.0, for air.") },
      ),
      tool("lens_image_distance", "Where a thin lens forms an image.", {
        focal_length: number("Focal length in centimetres."),
        object_distance: number("Distance of the object in centimetres."),
      }),
      tool(
        "photon_energy",
        "Energy of one photon.",
        { wavelength: number("Wavelength in nanometres.") },
        { unit: oneOf("Unit of the result.", ["eV", "J"], "eV") },
      ),
    ],
    [
      ask("A ray in air hits glass of index 1.52 at 35 degrees. At what angle does it go on?", {
        refraction_angle: { incidence: [35], to_index: [1.52], from_index: ["", 1] },
      }),
      ask("How many joules does a photon of 532 nm light carry?", {
        photon_energy: { wavelength: [532], unit: ["J"] },
      }),
      ask(
        "A candle stands 45 cm from a lens of focal length 15 cm. Where is its image? Also give the energy of photons at 450 nm and at 650 nm.",
        { lens_image_distance: { focal_length: [15], object_distance: [45] } },
        { photon_energy: { wavelength: [450], unit: ["", "eV"] } },
        { photon_energy: { wavelength: [650], unit: ["", "eV"] } },
      ),
      ask("How loud is a 90 dB siren from 200 metres away?"),
    ],
  ),
  group(
    "business",
    [
      tool("break_even_units", "Number of units to sell to cover fixed costs.", {
        fixed_costs: number("Total fixed costs."),
        price: number("Selling price of a unit."),
        unit_cost: number("Variable cost of a unit."),
      }),
      tool(
        "payback_period",
        "Years until an investment has paid for itself.",
        { outlay: number("The initial investment."), cash_flows: list("Cash received in each year.", "number") },
        { discount_rate: number("Yearly discount rate as a fraction, such as 0.04.", 0) },
      ),
      tool("markup_price", "Selling price from a cost and a markup.", {
        cost: number("Cost of the item."),
        markup_percent: number("Markup in percent, such as 25."),
      }),
    ],
    [
      ask(
        "Each candle costs me 3.20 to make and sells for 11. With 5,400 in fixed costs, how many must I sell before I stop losing money?",
        { break_even_units: { fixed_costs: [5400], price: [11], unit_cost: [3.2] } },
      ),
      ask(
        "A 20,000 kiln brings in 6,000, then 8,000, then 9,000 and then 9,000 a year. When has it paid for itself, discounting at 6%?",
        { payback_period: { outlay: [20000], cash_flows: [[6000, 8000, 9000, 9000]], discount_rate: [0.06] } },
      ),
      ask(
        "Price a lamp that costs 48 with a 35% markup. Separately, find the break-even point for mugs sold at 14 that cost 5 each, with fixed costs of 2700.",
        { markup_price: { cost: [48], markup_percent: [35] } },
        { break_even_units: { fixed_costs: [2700], price: [14], unit_cost: [5] } },
      ),
      ask("How many scarves do I need to sell to break even?"),
    ],
  ),
  group(
    "cycling",
    [
      tool("rider_profile", "Get the biography and team of a professional cyclist.", {
        name: text("The rider's full name."),
      }),
      tool("stage_winner", "Get the winner of one stage of a cycling race.", {
        race: text("Name of the race."),
        year: integer("Year of the race."),
        stage: integer("Number of the stage."),
      }),
      tool(
        "race_standings",
        "Get the final standings of a cycling race.",
        { race: text("Name of the race."), year: integer("Year of the race.") },
        {
          classification: oneOf("Which ranking.", ["general", "points", "mountains", "youth"], "general"),
          top: integer("How many riders to list.", 10),
        },
      ),
      tool("gear_ratio", "Compute the gear ratio of a bicycle.", {
        chainring: integer("Teeth on the front ring."),
        sprocket: integer("Teeth on the rear sprocket."),
      }),
    ],
    [
      ask("Who took the fourth stage of the 2016 Tour of Britain?", {
        stage_winner: { race: ["Tour of Britain"], year: [2016], stage: [4] },
      }),
      ask("List the best three in the mountains ranking of the Tour de Suisse in 2018.", {
        race_standings: { race: ["Tour de Suisse"], year: [2018], classification: ["mountains"], top: [3] },
      }),
      ask(
        "Tell me about the cyclist Marianne Vos, and work out the ratio of an 11-tooth sprocket with a 52-tooth chainring.",
        { rider_profile: { name: ["Marianne Vos"] } },
        { gear_ratio: { chainring: [52], sprocket: [11] } },
      ),
      ask("Order two inner tubes for my road bike."),
    ],
  ),
  group(
    "scores",
    [
      tool(
        "find_sheet_music",
        "Search a library of sheet music.",
        { composer: text("The composer."), instrument: text("The instrument it is written for.") },
        {
          level: oneOf("Playing level. Default is any.", ["beginner", "intermediate", "advanced", "any"]),
          free_only: flag("Only scores that cost nothing. Default is false."),
        },
      ),
      tool(
        "find_recordings",
        "Search for recordings of a classical work.",
        { work: text("Title of the work.") },
        { performer: text("A soloist or an orchestra."), since: integer("Earliest year of recording.") },
      ),
    ],
    [
      ask("I have only just started the cello. Find me scores by Telemann that I don't have to pay for.", {
        find_sheet_music: {
          composer: ["Telemann", "Georg Philipp Telemann"],
          instrument: ["cello"],
          level: ["beginner"],
          free_only: [true],
        },
      }),
      ask("Which recordings of The Lark Ascending are there?", {
        find_recordings: { work: ["The Lark Ascending", "Lark Ascending"] },
      }),
      ask(
        "Find piano scores by Satie, and recordings of Finlandia made from 2010 onwards.",
        {
          find_sheet_music: {
            composer: ["Satie", "Erik Satie"],
            instrument: ["piano"],
            level: ["", "any"],
            free_only: ["", false],
          },
        },
        { find_recordings: { work: ["Finlandia"], since: [2010] } },
      ),
      ask("How long should I boil an egg for a runny yolk?"),
    ],
  ),
  group(
    "borders",
    [
      tool(
        "visa_rules",
        "Check whether a traveller needs a visa.",
        { passport: text("Country that issued the passport."), destination: text("Country to visit.") },
        { purpose: oneOf("Reason for the trip.", ["tourism", "business", "study"], "tourism") },
      ),
      tool("plug_types", "Get the power sockets and voltage of a country.", { country: text("Name of the country.") }),
      tool(
        "ferry_times",
        "List ferry crossings between two ports.",
        { origin: text("Port of departure."), destination: text("Port of arrival.") },
        { with_vehicle: flag("Only ferries that carry vehicles.", false) },
      ),
      tool("public_holidays", "List the public holidays of a country.", {
        country: text("Name of the country."),
        year: integer("The year."),
      }),
      tool("tipping_customs", "Describe how much people tip in a country.", { country: text("Name of the country.") }),
    ],
    [
      ask("I hold a passport from Chile and will do a master's degree in Norway. Do I need a visa?", {
        visa_rules: { passport: ["Chile"], destination: ["Norway"], purpose: ["study"] },
      }),
      ask("When can I get to Tallinn from Helsinki by boat? I'm bringing my car.", {
        ferry_times: { origin: ["Helsinki"], destination: ["Tallinn"], with_vehicle: [true] },
      }),
      ask(
        "I'm off to Vietnam. Which plug adapter do I need, how much should I tip, and what are the public holidays there in 2027?",
        { plug_types: { country: ["Vietnam"] } },
        { tipping_customs: { country: ["Vietnam"] } },
        { public_holidays: { country: ["Vietnam"], year: [2027] } },
      ),
      ask("Which vaccinations do I need for a trip to Ghana?"),
    ],
  ),
  group(
    "patents",
    [
      tool(
        "patent_search",
        "Search patents by subject.",
        { keyword: text("What the invention is about.") },
        {
          status: oneOf("Legal status. Default is any.", ["pending", "granted", "expired", "any"]),
          limit: integer("Most results to return. Default is 20."),
        },
      ),
      tool(
        "patent_details",
        "Get the record of one patent.",
        { number: text("The patent number.") },
        { include_claims: flag("Add the full text of the claims.", false) },
      ),
      tool("trademark_search", "Check whether a name is a registered trademark.", {
        mark: text("The name."),
        country: text("Country of registration."),
      }),
    ],
    [
      ask("Show five expired patents on heat pumps.", {
        patent_search: { keyword: ["heat pumps", "heat pump"], status: ["expired"], limit: [5] },
      }),
      ask("Who owns patent EP2841907?", { patent_details: { number: ["EP2841907"], include_claims: ["", false] } }),
      ask(
        "Is Fernleaf a trademark in Australia? And pull up patent US7712045 with its claims.",
        { trademark_search: { mark: ["Fernleaf"], country: ["Australia"] } },
        { patent_details: { number: ["US7712045"], include_claims: [true] } },
      ),
      ask("Thanks, that is all I needed."),
    ],
  ),
  group(
    "fieldwork",
    [
      tool("mark_recapture", "Estimate the size of an animal population from two catches.", {
        marked: integer("Animals marked in the first catch."),
        caught: integer("Animals in the second catch."),
        recaptured: integer("Marked animals in the second catch."),
      }),
      tool(
        "diversity_index",
        "Compute the species diversity of a site.",
        { counts: list("Individuals of each species.", "integer") },
        { index: oneOf("Which index. Default is shannon.", ["shannon", "simpson"]) },
      ),
      tool(
        "migration_route",
        "Describe the migration route of a bird.",
        { species: text("Common name of the bird.") },
        { season: oneOf("Which journey.", ["spring", "autumn", "both"], "both") },
      ),
    ],
    [
      ask("We tagged 60 newts in April. In May we netted 45, and 9 of those had tags. How many live in the pond?", {
        mark_recapture: { marked: [60], caught: [45], recaptured: [9] },
      }),
      ask("A meadow has 34 daisies, 12 poppies, 7 orchids and 51 buttercups. How diverse is it?", {
        diversity_index: { counts: [[34, 12, 7, 51]], index: ["", "shannon"] },
      }),
      ask(
        "Compute Simpson's index for the counts 5, 19 and 22, then describe the route that the osprey flies in the fall.",
        { diversity_index: { counts: [[5, 19, 22]], index: ["simpson"] } },
        { migration_route: { species: ["osprey"], season: ["autumn"] } },
      ),
      ask("How many eggs does a barn owl lay in spring?"),
    ],
  ),
  group(
    "tabletop",
    [
      tool(
        "find_board_games",
        "Suggest board games for a group.",
        { players: integer("Number of players.") },
        {
          max_minutes: integer("Longest playing time in minutes."),
          cooperative: flag("Only games in which the players work together. Default is false."),
        },
      ),
      tool(
        "elo_update",
        "Compute a player's new rating after a game.",
        {
          rating: integer("The player's rating."),
          opponent_rating: integer("The opponent's rating."),
          result: oneOf("The result for the player.", ["win", "draw", "loss"]),
        },
        { k_factor: integer("Largest possible change.", 32) },
      ),
      tool(
        "tournament_bracket",
        "Draw up a knockout bracket.",
        { entrants: list("Names of the entrants.", "string") },
        { double_elimination: flag("Whether an entrant is out only after two losses.", false) },
      ),
    ],
    [
      ask("Five of us want a board game in which we all play on the same side, an hour and a half at most.", {
        find_board_games: { players: [5], max_minutes: [90], cooperative: [true] },
      }),
      ask("I am rated 1540 and was just beaten by someone rated 1710. What is my rating now?", {
        elo_update: { rating: [1540], opponent_rating: [1710], result: ["loss"], k_factor: ["", 32] },
      }),
      ask(
        "Set up a bracket for Ines, Tomas, Wei and Farah, and suggest some board games for four players.",
        { tournament_bracket: { entrants: [["Ines", "Tomas", "Wei", "Farah"]], double_elimination: ["", false] } },
        { find_board_games: { players: [4], cooperative: ["", false] } },
      ),
      ask("Can you sort that thing out for me?"),
    ],
  ),
];
