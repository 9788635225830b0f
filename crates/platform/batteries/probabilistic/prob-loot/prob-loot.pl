%% Battery: prob-loot v1.0.0
%% Title: Loot odds
%% Requires: prob-core-iso, loot-tables
%% Tags: games, probability, loot
%% Description: The chance of each drop, and the yield to expect from many kills.

battery_module('prob-loot', '1.0.0', auto).

battery_export('prob-loot', 'drop_occurs/2',
    'drop_occurs(Source, Item) — weighted by drop_probability/3; drops are independent. Ask with probability/2.').
battery_export('prob-loot', 'drop_probability/3',
    'drop_probability(Source, Item, P) — loot_chance/3 as a fraction from 0 to 1, or 0.0 while the item''s conditions \
are not met. Fails if the source never drops the item.').
battery_export('prob-loot', 'guaranteed_drop/2',
    'guaranteed_drop(Source, Item) — the drop is certain now.').
battery_export('prob-loot', 'expected_drops/4',
    'expected_drops(Source, Item, Kills, Count) — the mean number of drops from that many kills.').

battery_input('prob-loot', source, relation(can_drop), ref(item), key, 'One fact for each item.').
battery_input('prob-loot', item, attribute(rarity), enum([common, uncommon, rare, epic, legendary]), default(common),
    'A chance of 0.70, 0.30, 0.10, 0.03 or 0.01.').
battery_input('prob-loot', item, attribute(drop_chance), number, optional,
    'A percentage, in place of the rarity''s. 100 or more is guaranteed.').

prob_rule(drop_occurs(Source, Item), P) :- drop_probability(Source, Item, P).

drop_occurs(Source, Item) :- prob_plain_call(drop_occurs(Source, Item)).

drop_probability(Source, Item, P) :-
    drops(Source, Item),
    (   eligible_loot(Source, Item), loot_chance(Source, Item, Percent)
    ->  P is Percent / 100.0
    ;   P = 0.0
    ).

guaranteed_drop(Source, Item) :-
    drop_probability(Source, Item, P),
    P >= 1.

expected_drops(Source, Item, Kills, Count) :-
    ( Kills >= 0 -> true ; throw(error(domain_error(not_less_than_zero, Kills), expected_drops/4)) ),
    drop_probability(Source, Item, P),
    Count is Kills * P.
