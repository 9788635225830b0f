% Market uncertainty: tests of every export.

attribute(fish, base_price, 100).
attribute(fish, category, food).
attribute(fish, perishable, true).
attribute(fish, import_dependent, true).
attribute(salve, base_price, 40).
attribute(salve, category, healing).

near(X, Y) :- abs(X - Y) < 1.0e-9.

test('a calm market has a small chance of each') :-
    all(I-S-R, market_volatility(I, S, R), [fish-0.05-0.05, salve-0.05-0.05]).

test('the strongest trigger alone counts') :-
    with([attribute(world, weather, storm), attribute(world, season, winter)],
        ( all(P, supply_disruption(fish, P), [0.5]), psuccess(supply_disruption(fish), 0.5) )),
    with([attribute(world, recent_conflict, true), attribute(world, threat_rising, true)],
        all(P, demand_spike(salve, P), [0.75])).

test('a trigger touches only its kind of item') :-
    with([attribute(world, season, winter)],
        all(I-S-R, market_volatility(I, S, R), [fish-0.4-0.5, salve-0.05-0.05])).

test('a route that is open again is no trigger') :-
    with([attribute(world, trade_route_blocked, true), attribute(world, trade_route_blocked, false)],
        supply_disruption(fish, 0.05)).

test('the expected price is the mean over the four cases') :-
    with([attribute(world, season, winter)], expected_price(fish, Price)),
    near(Price, 0.3 * 100 + 0.3 * 125 + 0.2 * 150 + 0.2 * 187.5).

test('the range is a standard deviation either side') :-
    with([attribute(world, season, winter)], price_range(fish, Base, Low, High)),
    Deviation is sqrt(0.3 * 35 ** 2 + 0.3 * 10 ** 2 + 0.2 * 15 ** 2 + 0.2 * 52.5 ** 2),
    near(Base, 100), near(Low, 135 - Deviation), near(High, 135 + Deviation).

test('the range never falls below the base') :-
    price_range(fish, _, Low, _),
    near(Low, 100).

test('an item with no price has no range') :-
    \+ price_range(air, _, _, _),
    \+ expected_price(air, _).

test('the weighted forms are independent, and refuse a plain call') :-
    probability(( supply_disruption(fish), demand_spike(fish) ), P), near(P, 0.0025),
    throws(supply_disruption(fish), permission_error(call, weighted_predicate, _)),
    throws(demand_spike(fish), permission_error(call, weighted_predicate, _)).
