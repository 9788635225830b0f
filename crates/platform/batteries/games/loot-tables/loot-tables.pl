%% Battery: loot-tables v1.0.0
%% Title: Loot tables
%% Requires: world
%% Tags: loot, drops, rarity
%% Description: What a source can drop, under which conditions and how often.

battery_module('loot-tables', '1.0.0', auto).

battery_export('loot-tables', 'drops/2',
    'drops(Source, Item) — the item is on the source''s table.').
battery_export('loot-tables', 'drops_at/3',
    'drops_at(Source, Item, Conditions) — with its list of conditions, empty if it has none.').
battery_export('loot-tables', 'eligible_loot/2',
    'eligible_loot(Source, Item) — all its conditions hold; those about a player do not.').
battery_export('loot-tables', 'eligible_loot/3',
    'eligible_loot(Source, Player, Item) — all its conditions hold for this player.').
battery_export('loot-tables', 'rarity_tier/2',
    'rarity_tier(Item, Tier) — common, uncommon, rare, epic or legendary.').
battery_export('loot-tables', 'condition_met/2',
    'condition_met(Condition, Player) — for always, time(T), weather(W), moon(M), player_level_gte(L) and \
player_has(I); any other never holds.').
battery_export('loot-tables', 'loot_chance/3',
    'loot_chance(Source, Item, Percent) — its drop_chance, else 70, 30, 10, 3 or 1 by rarity.').

battery_input('loot-tables', source, relation(can_drop), ref(item), required, 'An entry of its table.').
battery_input('loot-tables', item, attribute(rarity), enum([common, uncommon, rare, epic, legendary]), default(common),
    'Sets the chance.').
battery_input('loot-tables', item, attribute(drop_chance), number, optional,
    'A percentage that replaces that of the rarity.').
battery_input('loot-tables', item, attribute(loot_conditions), list, default([]), 'All must hold.').
battery_input('loot-tables', player, attribute(level), integer, default(1), 'For player_level_gte.').
battery_input('loot-tables', player, relation(has_item), ref(item), optional, 'For player_has.').

drops(Source, Item) :- core_related(Source, can_drop, Item).

drops_at(Source, Item, Conditions) :-
    drops(Source, Item),
    core_newest(Item, loot_conditions, [], Conditions).

eligible_loot(Source, Item) :-
    drops_at(Source, Item, Conditions),
    maplist(loot_world_allows, Conditions).

eligible_loot(Source, Player, Item) :-
    core_given([Player], eligible_loot/3),
    drops_at(Source, Item, Conditions),
    \+ ( member(Condition, Conditions), \+ condition_met(Condition, Player) ).

rarity_tier(Item, Tier) :-
    (   var(Item)
    ->  core_newest(Item, rarity, Tier)
    ;   core_newest(Item, rarity, common, Tier)
    ).

condition_met(player_level_gte(Least), Player) :-
    core_newest(Player, level, 1, Level),
    Level >= Least.
condition_met(player_has(Item), Player) :- core_related(Player, has_item, Item).
condition_met(Condition, _) :- loot_world_allows(Condition).

loot_world_allows(always).
loot_world_allows(time(Time)) :- world_time(Time).
loot_world_allows(weather(Weather)) :- world_weather(Weather).
loot_world_allows(moon(Phase)) :- world_moon(Phase).

loot_chance(Source, Item, Percent) :-
    drops(Source, Item),
    (   core_newest(Item, drop_chance, Stated)
    ->  core_clamp(Stated, 0, 100, Percent)
    ;   rarity_tier(Item, Tier),
        memberchk(Tier-Percent, [common-70, uncommon-30, rare-10, epic-3, legendary-1])
    ).
