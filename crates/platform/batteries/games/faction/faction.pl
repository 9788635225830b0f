%% Battery: faction v1.0.0
%% Title: Factions
%% Requires: (nothing)
%% Tags: factions, reputation
%% Description: Reputation, standing, alliances and the areas that they open.

battery_module(faction, '1.0.0', auto).

battery_export(faction, 'faction_reputation/3',
    'faction_reputation(Player, Faction, Score) — the newest score.').
battery_export(faction, 'faction_standing/3',
    'faction_standing(Player, Faction, Standing) — hostile, unfriendly, neutral, friendly, honored, revered or \
exalted.').
battery_export(faction, 'faction_allied/2',
    'faction_allied(A, B) — holds both ways.').
battery_export(faction, 'faction_at_war/2',
    'faction_at_war(A, B) — holds both ways.').
battery_export(faction, 'faction_access/2',
    'faction_access(Player, Area) — the area needs no faction, or the player has its standing or a better one.').

battery_input(faction, player_faction, attribute(score), number, default(0), 'On the subject <player>_<faction>.').
battery_input(faction, fixed(faction), attribute(hostile_threshold), number, default(-6000),
    'The standing holds at or below this.').
battery_input(faction, fixed(faction), attribute(unfriendly_threshold), number, default(-3000),
    'The standing holds at or below this.').
battery_input(faction, fixed(faction), attribute(friendly_threshold), number, default(3000),
    'The standing holds from this.').
battery_input(faction, fixed(faction), attribute(honored_threshold), number, default(9000),
    'The standing holds from this.').
battery_input(faction, fixed(faction), attribute(revered_threshold), number, default(12000),
    'The standing holds from this.').
battery_input(faction, fixed(faction), attribute(exalted_threshold), number, default(21000),
    'The standing holds from this.').
battery_input(faction, faction, relation(allied_with), ref(faction), optional, 'State it once, in either direction.').
battery_input(faction, faction, relation(at_war_with), ref(faction), optional, 'State it once, in either direction.').
battery_input(faction, area, attribute(requires_faction), ref(faction), optional, 'Who holds it.').
battery_input(faction, area, attribute(requires_standing), atom, default(friendly), 'The least standing.').

faction_reputation(Player, Faction, Score) :-
    core_key([Player, Faction], Key),
    core_newest(Key, score, 0, Score).

faction_standing(Player, Faction, Standing) :-
    faction_reputation(Player, Faction, Score),
    (   faction_band(Band, Side, Default),
        core_key([Band, threshold], Key),
        core_newest(faction, Key, Default, Threshold),
        Side * Score >= Side * Threshold
    ->  Standing = Band
    ;   Standing = neutral
    ).

% The furthest from neutral comes first on each side.
faction_band(exalted, 1, 21000).
faction_band(revered, 1, 12000).
faction_band(honored, 1, 9000).
faction_band(friendly, 1, 3000).
faction_band(hostile, -1, -6000).
faction_band(unfriendly, -1, -3000).

faction_allied(A, B) :- faction_mutual(allied_with, A, B).

faction_at_war(A, B) :- faction_mutual(at_war_with, A, B).

faction_mutual(Name, A, B) :-
    setof(A-B, ( relation(A, Name, B) ; relation(B, Name, A) ), Pairs),
    member(A-B, Pairs).

faction_access(Player, Area) :-
    core_newest(Area, requires_faction, Faction),
    core_newest(Area, requires_standing, friendly, Least),
    faction_standing(Player, Faction, Standing),
    faction_rank(Least, Needed),
    faction_rank(Standing, Rank),
    Rank >= Needed.
faction_access(_, Area) :- \+ attribute(Area, requires_faction, _).

faction_rank(Standing, Rank) :-
    nth0(Rank, [hostile, unfriendly, neutral, friendly, honored, revered, exalted], Standing).
