% Loyalty: tests of every export.

attribute(g, lifetime_points, 10).
attribute(g, lifetime_points, 2000).
attribute(g, redeemed_points, 1915).
attribute(mug, points_cost, 100).
attribute(cap, points_cost, 101).
relation(gold, has_benefit, cashback).
relation(gold, has_benefit, lounge).
relation(silver, has_benefit, badge).
attribute(cashback, benefit_value, 3).

test('a tier starts at its threshold') :-
    all(T, ( member(P, [499, 500, 1999, 2000, 5000]), with([attribute(c, lifetime_points, P)], loyalty_tier(c, T)) ),
        [bronze, silver, silver, gold, platinum]).

test('spending keeps the tier') :-
    all(C-T, loyalty_tier(C, T), [g-gold]),
    \+ loyalty_tier(g, silver),
    points_balance(g, 85).

test('a new customer is bronze with nothing') :-
    loyalty_tier(new, bronze),
    points_balance(new, 0),
    \+ reward_eligible(new, _).

test('a cost is rounded') :-
    points_to_redeem(g, cap, 86),
    points_to_redeem(new, cap, 101).

test('eligibility uses the reduced cost') :-
    all(R, reward_eligible(g, R), [mug]).

test('thresholds and multipliers can be set') :-
    with([attribute(loyalty, platinum_threshold, 2000), attribute(loyalty, platinum_redemption_multiplier, 0.5)],
        points_to_redeem(g, mug, 50)).

test('benefits are those of the tier') :-
    all(B-V, tier_benefit(g, B, V), [cashback-3, lounge-true]).
