% Economy: tests of every export.

test('repeated facts count as materials') :-
    with([relation(bow, requires, wood), attribute(bow, wood_qty, 2), attribute(bow, recipe_gold_cost, 5),
          relation(p, has_material, wood), relation(p, has_material, wood)],
         ( all(X, can_craft(p, X), [bow]),
           \+ can_craft(q, bow),
           \+ can_craft(p, moon),
           all(X, craft_cost(bow, X), [5]) )).

test('the newest price counts') :-
    with([attribute(i, base_price, 10), attribute(i, base_price, 40), attribute(economy, sell_ratio, 0.25)],
         ( all(X-Y, sell_price(X, Y), [i-10]),
           \+ buy_price(other, _) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(missing_materials(_, x, _), instantiation_error).

test('a sword short of iron') :-
    with([relation(sword, requires, iron), attribute(sword, iron_qty, 3), attribute(sword, base_price, 100),
          attribute(sword, demand_factor, 1.2), attribute(iron, base_price, 10), attribute(ana, iron_qty, 2)],
         ( all(X, missing_materials(ana, sword, X), [[material(iron, 3, 2)]]),
           all(X, craft_cost(sword, X), [30]),
           all(X, buy_price(sword, X), [120]),
           all(X, sell_price(sword, X), [60]) )).
