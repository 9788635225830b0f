% Crafting: tests of every export.

test('the newest skill counts and other requirements are not skills') :-
    with([relation(p, knows_recipe, i), attribute(i, requires_alchemy, 2), attribute(i, requires_item, pot),
          attribute(i, requires_level, 9), attribute(p_alchemy, level, 1), attribute(p_alchemy, level, 2)],
         ( can_craft_skilled(p, i),
           all(X, crafting_skill(p, cooking, X), [0]) )).

test('any one way reveals an unknown recipe') :-
    with([attribute(x, discover_on_level, 1), attribute(y, discover_on_quest, q),
          attribute(z, discover_on_item, book), attribute(far, discover_on_level, 2),
          attribute(p_q, status, complete), relation(p, has_item, book), relation(p, knows_recipe, x)],
         ( all(X, recipe_discoverable(p, X), [y, z]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(recipe_known(_, _), instantiation_error),
    throws(recipe_discoverable(_, _), instantiation_error).

test('an apprentice smith') :-
    with([attribute(nail, starter_recipe, true), relation(ana, knows_recipe, sword),
          attribute(sword, requires_smithing, 5), attribute(ana_smithing, level, 3)],
         ( all(X, recipe_known(ana, X), [nail, sword]),
           all(X-Y, skill_requirement(sword, X, Y), [smithing-5]),
           all(X, can_craft_skilled(ana, X), [nail]) )).
