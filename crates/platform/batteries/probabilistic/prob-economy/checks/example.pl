% Market uncertainty: a worked example. Each goal is followed by what holds of its answer.

attribute(sabre, base_price, 200).
attribute(sabre, category, weapon).
attribute(sabre, import_dependent, true).
attribute(world, trade_route_blocked, true).
attribute(world, threat_rising, true).

example(market_volatility(sabre, Shortage, Rush),
        Shortage-Rush == 0.8-0.7).

example(expected_price(sabre, Price),
        abs(Price - 329) < 1.0e-9).
