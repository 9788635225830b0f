% Pricing rules: tests of every export.

attribute(pen, base_price, 1).
attribute(pen, base_price, 100).
attribute(m, pricing_tier, member).
attribute(v, pricing_tier, vip).
attribute(odd, pricing_tier, gold).
attribute(ink, base_price, 100).
relation(ink, has_discount, coupon).
relation(ink, has_discount, half).
relation(ink, has_discount, coupon).
attribute(coupon, flat_off, 10).
attribute(half, pct_off, 50).
attribute(half, requires_tier, member).
attribute(pen, bulk_qty_1, 100).
attribute(pen, bulk_pct_1, 20).
attribute(pen, bulk_qty_5, 10).
attribute(pen, bulk_pct_5, 5).

test('any other tier is standard') :-
    all(T, ( member(C, [m, v, odd, guest]), price_tier(pen, C, T) ), [member, vip, standard, standard]).

test('tiers multiply the newest price') :-
    all(P, effective_price(pen, guest, P), [100]),
    effective_price(pen, m, 90.0),
    with([attribute(pricing, vip_multiplier, 0.5)], effective_price(pen, v, 50.0)).

test('a discount is listed once') :-
    all(D, discount_applicable(ink, D), [coupon, half]),
    \+ discount_applicable(pen, _).

test('percentages come first, from their tier up') :-
    effective_price(ink, guest, 90),
    effective_price(ink, m, 35.0),
    effective_price(ink, v, 30.0).

test('a price is never negative') :-
    with([attribute(coupon, flat_off, 500)], effective_price(ink, v, 0)).

test('floor and ceiling') :-
    price_capped(pen, guest, 100),
    with([attribute(pen, price_ceil, 80)], price_capped(pen, guest, 80)),
    with([attribute(pen, price_ceil, 80), attribute(pen, price_floor, 85)], price_capped(pen, guest, 85)).

test('the highest bulk step reached applies') :-
    all(P, ( member(Q, [9, 10, 99, 100]), bulk_discount(pen, Q, P) ), [0, 5, 5, 20]).
