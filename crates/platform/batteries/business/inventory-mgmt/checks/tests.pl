% Inventory management: tests of every export.

attribute(nut, stock, 500).
attribute(nut, stock, 10).
attribute(nut, reorder_threshold, 10).
attribute(nut, max_stock, 100).
attribute(nut, daily_usage, 4).
attribute(pin, stock, 3).
relation(nut, supplied_by, a).
relation(nut, supplied_by, b).
relation(pin, supplied_by, c).
relation(pin, supplied_by, a).
attribute(b, preferred, true).

test('levels include their thresholds') :-
    all(L, ( member(S, [-1, 0, 5, 6, 10, 11]), with([attribute(nut, stock, S)], stock_level(nut, L)) ),
        [stockout, stockout, critical, low, low, adequate]).

test('the critical threshold can be set') :-
    with([attribute(nut, critical_threshold, 10)], stock_level(nut, critical)).

test('the newest stock decides') :-
    all(I, needs_reorder(I), [nut]),
    \+ needs_reorder(typo).

test('an order fills up, unless its size is fixed') :-
    reorder_quantity(nut, 90),
    with([attribute(nut, reorder_quantity, 7)], all(Q, reorder_quantity(nut, Q), [7])),
    \+ reorder_quantity(pin, _).

test('an order is never negative') :-
    with([attribute(nut, stock, 150)], reorder_quantity(nut, 0)).

test('the preferred supplier, or the first') :-
    all(I-S, preferred_supplier(I, S), [nut-b, pin-c]),
    \+ preferred_supplier(nut, a).

test('days of stock need a usage') :-
    days_of_stock(nut, 2.5),
    days_of_stock(pin, unknown),
    with([attribute(nut, daily_usage, 0)], days_of_stock(nut, unknown)).
