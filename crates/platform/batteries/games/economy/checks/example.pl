% A sword short of iron. Each goal is followed by what holds of its answer.

attribute(sword, iron_qty, 3).
attribute(sword, base_price, 100).
attribute(sword, demand_factor, 1.2).
attribute(iron, base_price, 10).
attribute(ana, iron_qty, 2).
relation(sword, requires, iron).

example(missing_materials(ana, sword, X),
        X == [material(iron, 3, 2)]).

example(craft_cost(sword, X),
        X == 30).

example(buy_price(sword, X),
        X == 120).

example(sell_price(sword, X),
        X == 60).
