% An assistant's memory of people, as typed facts.

relation(lyon, in_country, france).
relation(porto, in_country, portugal).
relation(oslo, in_country, norway).
relation(graz, in_country, austria).
relation(leeds, in_country, britain).
relation(turin, in_country, italy).
relation(ghent, in_country, belgium).
relation(malmo, in_country, sweden).
relation(satay, contains, peanuts).
relation(paella, contains, shellfish).
relation(pizza, contains, gluten).
relation(honey_cake, contains, pollen).
attribute(northwind, sector, shipping).
attribute(initrode, sector, software).
attribute(globex, sector, energy).
attribute(vandelay, sector, textiles).
metric(pension, qualifying_age, 67).
attribute(ada_abbot, note, 'Expecting twins in June').
attribute(bruno_costa, note, 'Broke his ankle skiing and is on crutches').
attribute(chen_eze, note, 'Eats no meat, fish, eggs or dairy').
attribute(dara_brandt, note, 'Terrified of aeroplanes, always takes the train').
attribute(emil_dubois, note, 'Just adopted a labrador puppy').
attribute(farah_fischer, note, 'Saving up to buy her first flat').
attribute(goran_abbot, note, 'Plays cello in a string quartet').
attribute(hana_costa, note, 'Her father passed away last month').
attribute(ivo_eze, note, 'Taking evening classes in Japanese').
attribute(jun_brandt, note, 'Got engaged at New Year').

home_country(Person, Country) :- relation(Person, lives_in, City), relation(City, in_country, Country).
must_avoid(Person, Dish) :- attribute(Person, allergy, Food), relation(Dish, contains, Food).
above(Boss, Person) :- relation(Person, reports_to, Boss).
above(Boss, Person) :- relation(Person, reports_to, Between), above(Boss, Between).
works_in_sector(Person, Sector) :- relation(Person, works_at, Firm), attribute(Firm, sector, Sector).
years_to_pension(Person, Years) :-
    metric(Person, age, Age), metric(pension, qualifying_age, At), Years is max(0, At - Age).
