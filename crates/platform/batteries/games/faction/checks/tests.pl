% Factions: tests of every export.

test('standings start at their thresholds') :-
    with([attribute(p_f, score, 0), attribute(p_f, score, -6000), attribute(q_f, score, -3000),
          attribute(s_f, score, 50), attribute(faction, friendly_threshold, 50)],
         ( all(X, faction_reputation(p, f, X), [-6000]),
           all(X, faction_standing(p, f, X), [hostile]),
           all(X, faction_standing(q, f, X), [unfriendly]),
           all(X, faction_standing(s, f, X), [friendly]),
           all(X, faction_standing(new, f, X), [neutral]),
           faction_access(p, road) )).

test('a war stated twice is one war') :-
    with([relation(x, at_war_with, y), relation(y, at_war_with, x)],
         ( all(X, faction_at_war(y, X), [x]),
           \+ faction_allied(x, y) )).

test('honored by the guild') :-
    with([attribute(ana_guild, score, 9500), attribute(vault, requires_faction, guild),
          attribute(vault, requires_standing, revered), attribute(hall, requires_faction, guild),
          relation(crown, allied_with, guild)],
         ( all(X, faction_standing(ana, guild, X), [honored]),
           all(X, faction_access(ana, X), [hall]),
           all(X, faction_allied(guild, X), [crown]) )).
