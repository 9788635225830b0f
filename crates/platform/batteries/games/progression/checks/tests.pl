% Progression: tests of every export.

test('a curve is exponential or stated and ends at max_level') :-
    with([attribute(xp_curve, type, exponential), attribute(xp_curve, multiplier, 2),
          attribute(xp_curve, max_level, 4), attribute(level_4, xp_required, 1000), attribute(p, xp, 5000)],
         ( all(X, level_for_xp(0, X), [1]),
           all(X, level_for_xp(299, X), [2]),
           all(X, level_for_xp(999, X), [3]),
           all(X, xp_to_next_level(p, X), [0]),
           can_prestige(p),
           \+ can_prestige(novice) )).

test('stats grow or are stated') :-
    with([attribute(s, base_value, 10), attribute(s, scale, exponential), attribute(s, multiplier, 2),
          attribute(s, level_2, 11)],
         ( all(X, stat_at_level(s, 2, X), [11]),
           all(X, stat_at_level(s, 3, X), [40]),
           \+ stat_at_level(typo, 1, _) )).

test('every requirement must be met') :-
    with([attribute(p, level, 9), attribute(q, level, 9), attribute(prestige, requires_level, 9),
          attribute(prestige, requires_quest, end), relation(p, completed_quest, end),
          attribute(u, requires_class, monk)],
         ( can_prestige(p),
           \+ can_prestige(q),
           \+ unlock_available(p, _) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(xp_to_next_level(_, _), instantiation_error),
    throws(stat_at_level(_, x, _), instantiation_error),
    throws(unlock_available(_, _), instantiation_error),
    throws(can_prestige(_), instantiation_error).

test('a mage reaches level three') :-
    with([attribute(ana, xp, 300), attribute(ana, class, mage), attribute(fireball, unlock_at_level, 3),
          attribute(fireball, requires_class, mage), attribute(mana, base_value, 20), attribute(mana, per_level, 5)],
         ( all(X, level_for_xp(300, X), [3]),
           all(X, xp_to_next_level(ana, X), [150]),
           all(X, stat_at_level(mana, 3, X), [30]),
           all(X, unlock_available(ana, X), [fireball]) )).
